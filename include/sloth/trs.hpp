#pragma once

#include "detail/requirements.hpp"

#include <type_traits>

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

#include "detail/maths/decomposition.hpp"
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

/// Everything local of a node as plain numbers, for any file format. The identity by default.
/// The manual's page on editors and files defines each field, and later releases keep those meanings.
template <Scalar T>
struct LocalValues {
    Trs<T> trs{};
    glm::vec<3, T> shear{T(0)};  ///< Slopes, not the cosines of `local_shear()`, which would lose digits.
    Inherit inherit = Inherit::all;
    glm::vec<3, T> euler{T(0)};  ///< The angles of `trs.rotation` as typed, unless `euler_unit` is `none`.
    EulerOrder euler_order = EulerOrder::xyz;
    EulerUnit euler_unit = EulerUnit::none;

    friend bool operator==(const LocalValues&, const LocalValues&) = default;
};

/// Translation * rotation * scale. The rotation is normalised, as by a node's setters.
template <Scalar T>
glm::mat<4, 4, T> to_matrix(const Trs<T>& trs) noexcept {
    return detail::make_affine(detail::scaled(glm::mat3_cast(detail::as_unit(trs.rotation)), trs.scale),
                               trs.position);
}

/// The parts of a finite, affine matrix. It DROPS any shear, keeping the direction of the forward axis; a
/// node's `set_local_matrix` keeps it. A mirror goes to the one axis that leaves the least rotation.
template <AxisConvention Axes = RightHandedYUp, Scalar T>
Trs<T> to_trs(const glm::mat<4, 4, T>& matrix) noexcept {
    const auto basis = detail::decompose<Axes>(detail::Mat3<T>(matrix), {}, detail::Mat3<T>(T(1)));
    return {detail::Vec3<T>(matrix[3]), glm::normalize(glm::quat_cast(basis.rotation)), basis.scale};
}

/// The same for the next key of a baked animation. It keeps the scale signs of `previous` if the matrix
/// allows, and the side of its quaternion, so that blending from one key to the next neither flattens nor
/// spins.
template <AxisConvention Axes = RightHandedYUp, Scalar T>
Trs<T> to_trs(const glm::mat<4, 4, T>& matrix, const std::type_identity_t<Trs<T>>& previous) noexcept {
    const auto basis = detail::decompose<Axes>(detail::Mat3<T>(matrix), detail::Signs::of(previous.scale),
                                               glm::mat3_cast(detail::as_unit(previous.rotation)));
    const glm::qua<T> rotation = glm::normalize(glm::quat_cast(basis.rotation));
    return {detail::Vec3<T>(matrix[3]), glm::dot(rotation, previous.rotation) < 0 ? -rotation : rotation,
            basis.scale};
}

/// `from` at weight 0 and `to` at weight 1. The rotation turns at a steady rate, by the short way.
template <Scalar T>
Trs<T> blend(const Trs<T>& from, const Trs<T>& to, std::type_identity_t<T> weight) noexcept {
    return {glm::mix(from.position, to.position, weight),
            glm::normalize(glm::slerp(from.rotation, to.rotation, weight)),
            glm::mix(from.scale, to.scale, weight)};
}

}  // namespace sloth
