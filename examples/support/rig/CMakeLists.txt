find_package(TinyGLTF CONFIG QUIET)
find_package(nlohmann_json CONFIG QUIET)
find_path(SLOTH_STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb)
find_library(SLOTH_STB_LIBRARY stb)
if(NOT (TinyGLTF_FOUND AND nlohmann_json_FOUND AND SLOTH_STB_INCLUDE_DIR AND SLOTH_STB_LIBRARY))
  sloth_skip("the glTF rig" "libtinygltf-dev nlohmann-json3-dev libstb-dev")
  return()
endif()

add_library(sloth_rig STATIC
  clip.cpp files.cpp measure.cpp pose_json.cpp puppet.cpp sculptor.cpp walker_body.cpp walker_clips.cpp
  gltf/accessors.cpp gltf/document.cpp gltf/materials.cpp gltf/meshes.cpp gltf/reader.cpp gltf/structure.cpp)
sloth_own_target(sloth_rig)
target_include_directories(sloth_rig PUBLIC ..)
target_include_directories(sloth_rig SYSTEM PUBLIC "${SLOTH_STB_INCLUDE_DIR}")
target_link_libraries(sloth_rig PUBLIC nlohmann_json::nlohmann_json "${SLOTH_STB_LIBRARY}" PRIVATE TinyGLTF::TinyGLTF)
