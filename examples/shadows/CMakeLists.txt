find_package(Vulkan 1.3 QUIET)
find_package(glfw3 CONFIG QUIET)
find_package(CLI11 CONFIG QUIET)
if(NOT (TARGET sloth_rig AND Vulkan_FOUND AND Vulkan_GLSLC_EXECUTABLE AND glfw3_FOUND AND CLI11_FOUND))
  sloth_skip("the renderer" "the glTF rig, Vulkan 1.3, glslc, GLFW and CLI11")
  return()
endif()

# Each shader becomes a list of words that shaders.hpp includes, so the program needs no files.
set(spirv "")
set(arrays "#pragma once\n#include <cstdint>\n")
foreach(shader shadow.vert shadow.frag colour.vert colour.frag overlay.vert overlay.frag)
  add_custom_command(OUTPUT ${shader}.inc
    COMMAND Vulkan::glslc --target-env=vulkan1.1 -O -Werror -mfmt=num
            "${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader}" -o ${shader}.inc
    DEPENDS shaders/${shader} shaders/bindings.glsl shaders/skinning.glsl
    VERBATIM)
  list(APPEND spirv ${shader}.inc)
  string(REPLACE . _ name ${shader})
  string(APPEND arrays "inline constexpr std::uint32_t ${name}[] = {\n#include \"${shader}.inc\"\n};\n")
endforeach()
file(CONFIGURE OUTPUT shaders.hpp CONTENT "${arrays}")
add_custom_target(sloth_shaders DEPENDS ${spirv})

# All but main(), so that the tests can reach it. As one library, a unity build parses Vulkan-Hpp only once.
add_library(sloth_shadows_parts STATIC compare.cpp frame.cpp gpu/renderer.cpp scene/crowd.cpp
  ../support/app/options.cpp ../support/gpu/device.cpp)
sloth_own_target(sloth_shadows_parts)
add_dependencies(sloth_shadows_parts sloth_shaders)
target_include_directories(sloth_shadows_parts PUBLIC .. PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(sloth_shadows_parts PUBLIC
  GLFW_INCLUDE_NONE GLFW_INCLUDE_VULKAN VK_ENABLE_BETA_EXTENSIONS
  VULKAN_HPP_NO_STRUCT_CONSTRUCTORS VULKAN_HPP_NO_SMART_HANDLE VULKAN_HPP_NO_SPACESHIP_OPERATOR)
# The Vulkan loader is opened at run time, so --dump-pose and --no-draw work without it.
target_link_libraries(sloth_shadows_parts PUBLIC sloth_counting_rig Vulkan::Headers glfw PRIVATE CLI11::CLI11 ${CMAKE_DL_LIBS})

add_executable(sloth_shadows main.cpp)
sloth_own_target(sloth_shadows)
target_link_libraries(sloth_shadows PRIVATE sloth_shadows_parts)
