find_package(doctest CONFIG QUIET)
if(NOT doctest_FOUND)
  sloth_skip("the tests" "doctest")
  return()
endif()

# clang 22 calls __COUNTER__ an extension. doctest 2.5 then names cases by line, which clashes in a unity build.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
  target_compile_definitions(doctest::doctest INTERFACE DOCTEST_COUNTER=__COUNTER__)
  target_compile_options(doctest::doctest INTERFACE -Wno-c2y-extensions)
endif()
