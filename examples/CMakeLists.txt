# Builds NAME.cpp against the libraries that follow. As a test, it must print what its "Prints:" comment says.
function(add_recipe name)
  add_executable(sloth_${name} ${name}.cpp)
  sloth_own_target(sloth_${name})
  target_link_libraries(sloth_${name} PRIVATE ${ARGN})
  if(SLOTH_BUILD_TESTS)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.cpp)
    file(STRINGS ${name}.cpp prints REGEX "^// Prints: ")
    string(REGEX REPLACE "^// Prints: " "^" prints "${prints}")
    add_test(NAME recipe.${name} COMMAND sloth_${name})
    set_tests_properties(recipe.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${prints}\n")
  endif()
endfunction()

foreach(name first_hierarchy game_object frames_in_flight physics_tick sword_socket planet_scale)
  add_recipe(${name})
endforeach()

find_package(TBB CONFIG QUIET)
if(TBB_FOUND)
  add_recipe(parallel_update TBB::tbb)
else()
  sloth_skip("the parallel recipe" "oneTBB")
endif()

# Debian 12 has no EnTT, so SLOTH_REQUIRE_ALL lets this one pass. The matrix requires it, from conda-forge.
find_package(EnTT CONFIG QUIET)
if(EnTT_FOUND)
  add_recipe(entt_component EnTT::EnTT)
else()
  message(STATUS "sloth: skipping the EnTT recipe, which needs EnTT")
endif()

add_subdirectory(shadows)
