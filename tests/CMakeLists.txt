# All but the library's own tests in sloth/, which the top level adds earlier.

add_test(NAME same_members
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/same_members.cmake")

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(plugin)
endif()

if(SLOTH_BUILD_EXAMPLES)
  add_subdirectory(examples)
  include(snippets.cmake)
  if(TARGET sloth_bullet_physics)
    include(physics_steps.cmake)
  endif()
endif()
