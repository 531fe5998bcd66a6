#pragma once

// Local transforms as plain values, with conversions to and from matrices, and interpolation.

#include "detail/requirements.hpp"

#include <type_traits>

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

#include "detail/maths/decomposition.hpp"
#include "fwd.hpp"

namespace sloth {

/// A translation, a rotation and a scale. A point is scaled first, then rotated, then translated. The default
/// is the identity.
template <Scalar T>
struct Trs {
    glm::vec<3, T> position{T(0)};
    glm::qua<T> rotation{T(1), glm::vec<3, T>(T(0))};
    glm::vec<3, T> scale{T(1)};

    friend bool operator==(const Trs&, const Trs&) = default;
};

/// A node's complete local state as plain numbers, for saving in any file format. The default is the
/// identity. The manual's page on editors and files defines each field, and later releases will keep those
/// meanings.
template <Scalar T>
struct LocalValues {
    Trs<T> trs{};
    glm::vec<3, T> shear{T(0)};  ///< Stored as slopes. The cosines of `local_shear()` are less precise.
    Inherit inherit = Inherit::all;
    glm::vec<3, T> euler{T(0)};  ///< The angles as they were set. Unused if `euler_unit` is `none`.
    EulerOrder euler_order = EulerOrder::xyz;
    EulerUnit euler_unit = EulerUnit::none;

    friend bool operator==(const LocalValues&, const LocalValues&) = default;
};

/// Returns the matrix translation * rotation * scale. Like a node's setters, it normalises the rotation
/// first.
template <Scalar T>
glm::mat<4, 4, T> to_matrix(const Trs<T>& trs) noexcept {
    return detail::make_affine(detail::scaled(glm::mat3_cast(detail::as_unit(trs.rotation)), trs.scale),
                               trs.position);
}

/// Decomposes a finite, affine matrix. Any shear is DROPPED, and the forward axis keeps its direction. To
/// keep the shear, use a node's `set_local_matrix`. If the matrix mirrors, the negative scale goes on the
/// axis that leaves the smallest rotation.
template <AxisConvention Axes = RightHandedYUp, Scalar T>
Trs<T> to_trs(const glm::mat<4, 4, T>& matrix) noexcept {
    const auto basis = detail::decompose<Axes>(detail::Mat3<T>(matrix), {}, detail::Mat3<T>(T(1)));
    return {detail::Vec3<T>(matrix[3]), glm::normalize(glm::quat_cast(basis.rotation)), basis.scale};
}

/// Decomposes the matrix of the next key of a baked animation. The result keeps the scale signs of `previous`
/// if the matrix allows it, and its quaternion is in the same hemisphere as the previous one. Interpolating
/// between the two keys then neither passes through zero scale nor spins the long way round.
template <AxisConvention Axes = RightHandedYUp, Scalar T>
Trs<T> to_trs(const glm::mat<4, 4, T>& matrix, const std::type_identity_t<Trs<T>>& previous) noexcept {
    const auto basis = detail::decompose<Axes>(detail::Mat3<T>(matrix), detail::Signs::of(previous.scale),
                                               glm::mat3_cast(detail::as_unit(previous.rotation)));
    const glm::qua<T> rotation = glm::normalize(glm::quat_cast(basis.rotation));
    return {detail::Vec3<T>(matrix[3]), glm::dot(rotation, previous.rotation) < 0 ? -rotation : rotation,
            basis.scale};
}

/// Interpolates from `from` at weight 0 to `to` at weight 1. Position and scale are interpolated linearly.
/// The rotation takes the shortest arc at a constant angular speed (slerp).
template <Scalar T>
Trs<T> blend(const Trs<T>& from, const Trs<T>& to, std::type_identity_t<T> weight) noexcept {
    return {glm::mix(from.position, to.position, weight),
            glm::normalize(glm::slerp(from.rotation, to.rotation, weight)),
            glm::mix(from.scale, to.scale, weight)};
}

}  // namespace sloth
