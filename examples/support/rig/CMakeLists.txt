find_package(TinyGLTF CONFIG QUIET NAMES TinyGLTF tinygltf)
find_package(nlohmann_json CONFIG QUIET)
find_path(SLOTH_STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb)
find_library(SLOTH_STB_LIBRARY stb)
set(tinygltf TinyGLTF::TinyGLTF)  # Debian's name for the target.
if(TARGET tinygltf::tinygltf)
  set(tinygltf tinygltf::tinygltf)
endif()
if(NOT (TARGET ${tinygltf} AND nlohmann_json_FOUND AND SLOTH_STB_INCLUDE_DIR))
  sloth_skip("the glTF rig" "libtinygltf-dev nlohmann-json3-dev libstb-dev")
  return()
endif()

add_library(sloth_rig STATIC
  clip.cpp files.cpp measure.cpp pose_json.cpp sampler.cpp sculptor.cpp travel.cpp
  walker_body.cpp walker_clips.cpp
  gltf/accessors.cpp gltf/document.cpp gltf/materials.cpp gltf/meshes.cpp gltf/reader.cpp gltf/structure.cpp
  gltf/support.cpp)
sloth_own_target(sloth_rig)
target_include_directories(sloth_rig PUBLIC ..)
target_include_directories(sloth_rig SYSTEM PUBLIC "${SLOTH_STB_INCLUDE_DIR}")
target_link_libraries(sloth_rig PUBLIC nlohmann_json::nlohmann_json PRIVATE ${tinygltf})

# Compiles the definitions in a header-only package into a library, which the rig links.
function(sloth_implement header)
  cmake_path(GET header STEM name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <${header}>\n")
  add_library(sloth_${name} STATIC "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_compile_definitions(sloth_${name} PRIVATE ${ARGN})
  target_include_directories(sloth_${name} SYSTEM PRIVATE "${SLOTH_STB_INCLUDE_DIR}")
  target_link_libraries(sloth_${name} PRIVATE nlohmann_json::nlohmann_json ${tinygltf})
  target_link_libraries(sloth_rig PRIVATE sloth_${name})
endfunction()

get_target_property(type ${tinygltf} TYPE)
if(type STREQUAL "INTERFACE_LIBRARY")
  sloth_implement(tiny_gltf.h TINYGLTF_IMPLEMENTATION)
endif()
# stb comes last, because a compiled tinygltf may hold a copy of it.
if(SLOTH_STB_LIBRARY)
  target_link_libraries(sloth_rig PRIVATE "${SLOTH_STB_LIBRARY}")
else()
  sloth_implement(stb_image.h STB_IMAGE_IMPLEMENTATION)
  sloth_implement(stb_image_write.h STB_IMAGE_WRITE_IMPLEMENTATION)
endif()
