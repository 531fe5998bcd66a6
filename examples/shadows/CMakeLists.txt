find_package(CLI11 CONFIG QUIET)
if(NOT CLI11_FOUND)
  sloth_skip("the viewer" "CLI11")
  return()
endif()

# Everything but main(), so that the tests can link it.
add_library(sloth_shadows_parts STATIC compare.cpp frame.cpp gpu/renderer.cpp scene/crowd.cpp
  ../support/app/options.cpp ../support/gpu/device.cpp)
sloth_own_target(sloth_shadows_parts)
target_include_directories(sloth_shadows_parts PUBLIC ..)
target_link_libraries(sloth_shadows_parts PUBLIC sloth_gpu PRIVATE CLI11::CLI11)

add_executable(sloth_shadows main.cpp)
sloth_own_target(sloth_shadows)
target_link_libraries(sloth_shadows PRIVATE sloth_shadows_parts)
