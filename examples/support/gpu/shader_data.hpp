#pragma once

#include <cstdint>

#include <glm/mat4x4.hpp>

namespace gpu {

/// What every draw of a frame shares. shaders/bindings.glsl has the same layout.
struct View {
    glm::mat4 camera, light;  ///< From the world to the camera's clip space, and to the sun's.
    glm::vec3 eye;
    float haze_start;  ///< Beyond this distance from the eye, things fade into the sky.
    glm::vec3 to_sun;
    std::uint32_t palettes_in_world = 1;  ///< 0 if skinning matrices lead only to their character's space.
    glm::vec3 sky;
    std::uint32_t tinted_frame = 0;  ///< What was uploaded in this frame is tinted. 0 tints nothing.
};

/// One copy of a primitive. Its slots are indices into the frame's buffer of matrices.
struct Instance {
    std::uint32_t slot = 0;         ///< The slot of its world matrix.
    std::uint32_t first_joint = 0;  ///< For a skinned mesh, the slot of its first skinning matrix.
    glm::vec3 tint{1};
};

}  // namespace gpu
