find_package(Vulkan 1.3 QUIET)
find_package(glfw3 CONFIG QUIET)
if(NOT (TARGET sloth_rig AND Vulkan_FOUND AND Vulkan_GLSLC_EXECUTABLE AND glfw3_FOUND))
  sloth_skip("the lesson and the viewer" "the glTF rig, Vulkan 1.3, glslc and GLFW")
  return()
endif()

# Each shader becomes a list of words that shaders.hpp includes, so the programs need no files.
set(shaders "${CMAKE_CURRENT_SOURCE_DIR}/../shaders")
set(spirv "")
set(arrays "#pragma once\n#include <cstdint>\n")
foreach(shader shadow.vert shadow.frag colour.vert colour.frag overlay.vert overlay.frag)
  add_custom_command(OUTPUT ${shader}.inc
    COMMAND Vulkan::glslc --target-env=vulkan1.1 -O -Werror -mfmt=num "${shaders}/${shader}" -o ${shader}.inc
    DEPENDS "${shaders}/${shader}" "${shaders}/bindings.glsl" "${shaders}/skinning.glsl"
    VERBATIM)
  list(APPEND spirv ${shader}.inc)
  string(REPLACE . _ name ${shader})
  string(APPEND arrays "inline constexpr std::uint32_t ${name}[] = {\n#include \"${shader}.inc\"\n};\n")
endforeach()
file(CONFIGURE OUTPUT shaders.hpp CONTENT "${arrays}")
add_custom_target(sloth_shaders DEPENDS ${spirv})

# A program that links this also lists device.cpp among its own sources. A unity build then parses Vulkan-Hpp
# only once for it.
add_library(sloth_gpu INTERFACE)
add_dependencies(sloth_gpu sloth_shaders)
target_include_directories(sloth_gpu INTERFACE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(sloth_gpu INTERFACE
  GLFW_INCLUDE_NONE GLFW_INCLUDE_VULKAN VK_ENABLE_BETA_EXTENSIONS
  VULKAN_HPP_NO_STRUCT_CONSTRUCTORS VULKAN_HPP_NO_SMART_HANDLE VULKAN_HPP_NO_SPACESHIP_OPERATOR)
# The Vulkan loader is opened at run time, so the viewer's --dump-pose and --no-draw work without it.
target_link_libraries(sloth_gpu INTERFACE sloth_counting_rig Vulkan::Headers glfw ${CMAKE_DL_LIBS})
