#pragma once

// The random values that scenes are made of. Every engine has a fixed seed.

#include <random>

#include "scene.hpp"

namespace bench {

using Engine = std::mt19937;

inline glm::vec3 random_vector(Engine& engine) {
    std::uniform_real_distribution<float> part(-1, 1);
    return {part(engine), part(engine), part(engine)};
}

inline glm::quat random_rotation(Engine& engine) {
    return glm::normalize(glm::quat(1, random_vector(engine)));
}

/// The scale is uniform, because Ogre drops the shear that any other would cause.
inline Trs random_local(Engine& engine) {
    return {random_vector(engine), random_rotation(engine), glm::vec3(1 + 0.05F * random_vector(engine).x)};
}

}  // namespace bench
