# Each .cpp file here but the lesson is a recipe, built as sloth_NAME. Its #include lines say which packages it needs.
# As a test, it must succeed and print what its "// Prints:" lines say.

find_package(TBB CONFIG QUIET)
find_package(EnTT CONFIG QUIET)
add_custom_target(sloth_recipes)

function(add_recipe source)
  get_filename_component(name "${source}" NAME_WE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  file(STRINGS "${source}" includes REGEX "^#include ")
  set(libraries "")
  if(includes MATCHES "<entt/")
    if(NOT EnTT_FOUND)
      # Debian 12 has no EnTT, so SLOTH_REQUIRE_ALL lets this pass. The matrix requires it, from conda-forge.
      message(STATUS "sloth: skipping the recipe ${name}, which needs EnTT")
      return()
    endif()
    list(APPEND libraries EnTT::EnTT)
  endif()
  if(includes MATCHES "<(oneapi/)?tbb[/.]")
    if(NOT TBB_FOUND)
      sloth_skip("the recipe ${name}" "oneTBB")
      return()
    endif()
    list(APPEND libraries TBB::tbb)
  endif()

  sloth_add_small_program(sloth_${name} "${source}")
  sloth_own_target(sloth_${name})
  target_link_libraries(sloth_${name} PRIVATE ${libraries})
  add_dependencies(sloth_recipes sloth_${name})
  if(SLOTH_BUILD_TESTS)
    add_test(NAME recipe.${name}
      COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${source}" "-DCOMMAND=${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:sloth_${name}>"
              -P "${PROJECT_SOURCE_DIR}/cmake/run_recipe.cmake")
    set_tests_properties(recipe.${name} PROPERTIES TIMEOUT 120)
  endif()
endfunction()

file(GLOB recipes CONFIGURE_DEPENDS *.cpp)
list(FILTER recipes EXCLUDE REGEX "/minimal_shadows\\.cpp$")
foreach(source IN LISTS recipes)
  add_recipe("${source}")
endforeach()

add_subdirectory(support/gpu)
if(TARGET sloth_gpu)
  add_executable(sloth_minimal_shadows minimal_shadows.cpp support/gpu/device.cpp)
  sloth_own_target(sloth_minimal_shadows)
  target_compile_options(sloth_minimal_shadows PRIVATE ${SLOTH_TEST_OPTIONS})
  target_link_libraries(sloth_minimal_shadows PRIVATE sloth_gpu)
  add_subdirectory(shadows)
endif()
