# How the doctest programs, the recipes and the manual's snippets are built and registered as tests.

set(SLOTH_TEST_OPTIONS "" CACHE STRING "Compiler options for the tests, the recipes and the snippets alone")

# Registers the test `name`, which runs the doctest program `target` with the arguments that follow.
# doctest succeeds when a filter matches nothing, so its summary is read too.
function(sloth_add_doctest name target)
  add_test(NAME ${name} COMMAND ${target} ${ARGN})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "(test cases|assertions): +0 \\|" TIMEOUT 600)
endfunction()

# Builds a one-file program with asserts on. Parsing headers is most of the cost of these, so they share a
# precompiled header. It hides a missing #include, which the matrix finds by building without it.
function(sloth_add_small_program target source)
  set(options -UNDEBUG ${SLOTH_TEST_OPTIONS})
  find_package(Threads REQUIRED)
  if(NOT TARGET sloth_precompiled)
    file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
    add_library(sloth_precompiled OBJECT "${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp")
    sloth_own_target(sloth_precompiled)
    target_link_libraries(sloth_precompiled PRIVATE Threads::Threads)
    target_compile_options(sloth_precompiled PRIVATE ${options})
    target_precompile_headers(sloth_precompiled PRIVATE <cstdio> <string> <vector> <sloth/sloth.hpp>)
  endif()
  add_executable(${target} "${source}")
  target_link_libraries(${target} PRIVATE sloth::sloth Threads::Threads)
  target_compile_options(${target} PRIVATE ${options})
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)

  # A macro may configure sloth or GLM, and so must come before their headers.
  file(STRINGS "${source}" macros REGEX "^#define (SLOTH|GLM)_")
  if(NOT macros)
    target_precompile_headers(${target} REUSE_FROM sloth_precompiled)
  endif()
endfunction()
