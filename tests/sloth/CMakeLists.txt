if(NOT (UNIX OR MINGW))
  sloth_skip("the library's tests" "POSIX threads")
  return()
endif()

find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../support/*.cpp)
add_executable(sloth_tests ${sources})
sloth_own_target(sloth_tests)
target_include_directories(sloth_tests PRIVATE ..)
target_link_libraries(sloth_tests PRIVATE doctest::doctest Threads::Threads)
target_compile_definitions(sloth_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(sloth_tests PRIVATE ${SLOTH_TEST_OPTIONS})
# The files instantiate the same templates, so compiling them together takes a third of the time.
set_target_properties(sloth_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(../support/main.cpp ../support/allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(../support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

sloth_add_doctest(library sloth_tests --test-suite-exclude=million,threads)
sloth_add_doctest(library.million sloth_tests --test-suite=million)
sloth_add_doctest(library.threads sloth_tests --test-suite=threads)
# These take under a minute without optimisation, and hours if an operation turns quadratic.
set_tests_properties(library.million PROPERTIES TIMEOUT 480)
# The longest tests start first.
set_tests_properties(library library.million PROPERTIES COST 100)
