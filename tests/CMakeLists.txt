# The tests that follow the examples. Those of the library, in sloth/, are added before them.

if(SLOTH_BUILD_EXAMPLES)
  add_subdirectory(examples)
  include(snippets.cmake)
endif()
