#pragma once

#include <type_traits>

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

#include "fwd.hpp"

namespace sloth {

/// Translation, rotation and scale, applied to a point from last to first. The identity by default.
template <Scalar T>
struct Trs {
    glm::vec<3, T> position{T(0)};
    glm::qua<T> rotation{T(1), glm::vec<3, T>(T(0))};
    glm::vec<3, T> scale{T(1)};

    friend bool operator==(const Trs&, const Trs&) = default;
};

/// `from` at weight 0 and `to` at weight 1. The rotation turns at a steady rate, by the short way.
template <Scalar T>
Trs<T> blend(const Trs<T>& from, const Trs<T>& to, std::type_identity_t<T> weight) noexcept {
    return {glm::mix(from.position, to.position, weight),
            glm::normalize(glm::slerp(from.rotation, to.rotation, weight)),
            glm::mix(from.scale, to.scale, weight)};
}

}  // namespace sloth
