# Shows that the Bullet recipe's checks fail when any statement of its four steps is left out. One copy of the recipe
# is built, in which the environment variable LEFT_OUT switches a statement off, so the recipe itself needs no switch.

set(recipe "${PROJECT_SOURCE_DIR}/examples/bullet_physics.cpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${recipe}")
file(READ "${recipe}" text)

# Adds the test physics.without_NAME. It leaves out the next line that starts with `statement`, and passes if the
# recipe prints `symptom` and its check then fails.
function(leave_out name statement symptom)
  string(FIND "${text}" "\n        ${statement}" at)
  if(at EQUAL -1)
    message(FATAL_ERROR "No further line of ${recipe} starts with ${statement}")
  endif()
  string(SUBSTRING "${text}" 0 ${at} before)
  math(EXPR at "${at} + 1")
  string(SUBSTRING "${text}" ${at} -1 after)
  set(text "${before}\nif (std::string(std::getenv(\"LEFT_OUT\")) != \"${name}\")${after}" PARENT_SCOPE)

  add_test(NAME physics.without_${name}
    COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${recipe}" "-DCOMMAND=${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:sloth_physics_steps>"
            -P "${PROJECT_SOURCE_DIR}/cmake/run_recipe.cmake")
  set_tests_properties(physics.without_${name} PROPERTIES
    ENVIRONMENT LEFT_OUT=${name} PASS_REGULAR_EXPRESSION "${symptom}.*The output should start with" TIMEOUT 120)
endfunction()

leave_out(1_kinematic_bodies "move_kinematic_bodies()" "platform: it is at x = -?0\\.0")
leave_out(1_teleports "teleport_dynamic_bodies()" "x = -30\\.0, and has fallen 0 mm")
leave_out(2_simulation "bullet_.stepSimulation(" "the table stands at y = 4\\.00")
leave_out(2_teleports "teleport_dynamic_bodies()" "from a contact: the crate is at x = -30\\.0")
leave_out(3_write_back "write_back()" "the table stands at y = 4\\.00")
leave_out(4_discard "world_.drain_local(channel, [](" "at rest: [0-4]?[0-9] of 50")

file(CONFIGURE OUTPUT snippets/physics_steps.cxx CONTENT "#include <cstdlib>\n#include <string>\n@text@" @ONLY)
sloth_add_small_program(sloth_physics_steps "${CMAKE_CURRENT_BINARY_DIR}/snippets/physics_steps.cxx")
target_link_libraries(sloth_physics_steps PRIVATE sloth_bullet)
