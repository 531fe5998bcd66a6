if(NOT TARGET sloth_rig)
  return()
endif()

option(SLOTH_BUILD_FUZZER "Build the libFuzzer target for the glTF loader (clang)" OFF)
if(SLOTH_BUILD_FUZZER)
  add_executable(sloth_fuzz_loader fuzz_loader.cpp)
  sloth_own_target(sloth_fuzz_loader)
  target_link_libraries(sloth_fuzz_loader PRIVATE sloth_counting_rig)
  target_link_options(sloth_fuzz_loader PRIVATE -fsanitize=fuzzer)
endif()

add_compile_options(${SLOTH_TEST_OPTIONS})

add_library(sloth_examples_test_main OBJECT main.cpp)
sloth_own_target(sloth_examples_test_main)
target_link_libraries(sloth_examples_test_main PUBLIC doctest::doctest)
target_compile_definitions(sloth_examples_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# Needs no Vulkan, so it also runs under the sanitisers.
add_executable(sloth_rig_tests test_bad_files.cpp test_clip_files.cpp test_clips.cpp test_rig.cpp)
sloth_own_target(sloth_rig_tests)
target_link_libraries(sloth_rig_tests PRIVATE sloth_counting_rig sloth_examples_test_main)
sloth_add_doctest(rig sloth_rig_tests)

if(NOT TARGET sloth_shadows)
  return()
endif()
if(NOT UNIX)
  sloth_skip("the renderer's tests" "POSIX processes")
  return()
endif()

add_executable(sloth_shadows_tests test_lesson.cpp test_pictures.cpp test_program.cpp test_scene.cpp)
sloth_own_target(sloth_shadows_tests)
target_link_libraries(sloth_shadows_tests PRIVATE sloth_shadows_parts sloth_examples_test_main)
target_compile_definitions(sloth_shadows_tests PRIVATE
  SLOTH_LESSON="$<TARGET_FILE:sloth_minimal_shadows>" SLOTH_SHADOWS="$<TARGET_FILE:sloth_shadows>" SLOTH_MODELS_DIR="${SLOTH_MODELS_DIR}")
add_dependencies(sloth_shadows_tests sloth_minimal_shadows sloth_shadows)

set(suites lesson scene pictures program)
if(SLOTH_MODELS_DIR)
  list(APPEND suites poses models)
endif()
foreach(suite IN LISTS suites)
  sloth_add_doctest(renderer.${suite} sloth_shadows_tests --test-suite=${suite})
endforeach()

find_program(SLOTH_XVFB_RUN xvfb-run)
find_program(SLOTH_XDOTOOL xdotool)
if(SLOTH_XVFB_RUN AND SLOTH_XDOTOOL)
  # Without -noreset the server restarts whenever xdotool leaves as its last client, and drops whoever is connecting.
  add_test(NAME renderer.window
    COMMAND "${SLOTH_XVFB_RUN}" -a -s "-screen 0 1280x1024x24 -noreset"
            "${CMAKE_CURRENT_SOURCE_DIR}/drive_window.sh" $<TARGET_FILE:sloth_shadows> $<TARGET_FILE:sloth_minimal_shadows>)
  set_tests_properties(renderer.window PROPERTIES TIMEOUT 120)
else()
  sloth_skip("the window test" "xvfb xauth xdotool")
endif()
