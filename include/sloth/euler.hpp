#pragma once

// Conversions between Euler angles and quaternions. Whatever the order, component x of a triple is the angle
// about X, y the angle about Y and z the angle about Z.
//
// An `EulerOrder` that is not one of the six enumerators is treated as `xyz`, both here and in a node's
// getters. A node's setters refuse it with `bad_enumerator`.

#include "detail/requirements.hpp"

#include <cmath>

#include <glm/gtc/constants.hpp>
#include <glm/trigonometric.hpp>

#include "detail/config.hpp"
#include "detail/maths/vectors.hpp"

namespace sloth {
namespace detail {

/// The axis indices of the product R(first) * R(middle) * R(last). `parity` is 1 if the axes are in cyclic
/// order (xyz, yzx or zxy), and -1 otherwise.
struct EulerAxes {
    glm::length_t first, middle, last;
    int parity;
};

constexpr EulerAxes axes_of(EulerOrder order) noexcept {
    constexpr EulerAxes table[] = {{0, 1, 2, 1}, {0, 2, 1, -1}, {1, 0, 2, -1},
                                   {1, 2, 0, 1}, {2, 0, 1, 1},  {2, 1, 0, -1}};
    return table[is_within(order, EulerOrder::zyx) ? static_cast<int>(order) : 0];
}

/// Implements `nearest_euler` for any unit. `full_turn` is 2 pi or 360.
template <Scalar T>
Vec3<T> nearest_euler(const Vec3<T>& angles, const Vec3<T>& reference, EulerOrder order,
                      T full_turn) noexcept {
    const auto [first, middle, last, parity] = axes_of(order);
    const auto nearest_turn = [&](const Vec3<T>& v) {
        return v + full_turn * glm::round((reference - v) / full_turn);
    };
    const Vec3<T> direct = nearest_turn(angles);

    const T tilt = std::remainder(angles[middle], full_turn) * (glm::two_pi<T>() / full_turn);
    if (std::abs(std::cos(tilt)) <= rounding<T>) {
        // At gimbal lock the rotation depends only on first + coupling * last. Split the difference from the
        // reference evenly between those two angles.
        const T coupling = T(tilt > 0 ? parity : -parity);
        const Vec3<T> gap = angles - reference;
        const T share = std::remainder(gap[first] + coupling * gap[last], full_turn) / 2;
        Vec3<T> locked = direct;
        locked[first] = reference[first] + share;
        locked[last] = reference[last] + coupling * share;
        return locked;
    }

    // Apart from whole turns, exactly one other triple gives the same rotation.
    Vec3<T> flipped = angles + full_turn / 2;
    flipped[middle] = full_turn / 2 - angles[middle];
    flipped = nearest_turn(flipped);
    return glm::distance(flipped, reference) < glm::distance(direct, reference) ? flipped : direct;
}

/// Converts degrees to radians. Whole turns are removed first, which is exact in degrees, so a large angle
/// loses no precision.
template <Scalar T>
Vec3<T> wrapped_radians(const Vec3<T>& degrees) noexcept {
    const auto wrapped = [](T angle) { return std::abs(angle) < 360 ? angle : std::fmod(angle, T(360)); };
    return glm::radians(Vec3<T>(wrapped(degrees.x), wrapped(degrees.y), wrapped(degrees.z)));
}

}  // namespace detail

/// Returns the unit quaternion for three Euler angles in radians.
template <Scalar T = float>
glm::qua<T> from_euler(const glm::vec<3, T>& angles, EulerOrder order) noexcept {
    // Most triples contain a zero or two, as in a rotation about one axis. Skip the sine and cosine for those
    // angles.
    struct Half {
        T sin = 0, cos = 1;
    };
    const auto half = [](T angle) {
        return angle == 0 ? Half{} : Half{std::sin(angle / 2), std::cos(angle / 2)};
    };
    const auto [i, j, k, parity] = detail::axes_of(order);
    const Half a = half(angles[i]), b = half(angles[j]), c = half(angles[k]);
    const T sign = T(parity), cc = a.cos * b.cos, sc = a.sin * b.cos, cs = a.cos * b.sin, ss = a.sin * b.sin;
    const T first = sc * c.cos + sign * cs * c.sin, middle = cs * c.cos - sign * sc * c.sin,
            last = cc * c.sin + sign * ss * c.cos;
    const auto part = [&, first_axis = i, middle_axis = j](glm::length_t axis) {
        return axis == first_axis ? first : axis == middle_axis ? middle : last;
    };
    return detail::make_quat(part(0), part(1), part(2), cc * c.cos - sign * ss * c.sin);
}

/// Returns the Euler angles of a quaternion, in radians. The quaternion need not be normalised. The middle
/// angle of the order lies within +-pi/2, and the other two within +-pi. At gimbal lock the last angle is 0.
template <Scalar T = float>
glm::vec<3, T> to_euler(const glm::qua<T>& rotation, EulerOrder order) noexcept {
    SLOTH_DETAIL_COUNT(euler_extractions, 1);
    const auto [i, j, k, parity] = detail::axes_of(order);
    const T sign = T(parity);
    const detail::Mat3<T> m = glm::mat3_cast(detail::as_unit(rotation));
    const T cos_middle = std::hypot(m[i][i], m[j][i]);

    glm::vec<3, T> angles(T(0));
    angles[j] = std::atan2(sign * m[k][i], cos_middle);
    if (cos_middle > detail::rounding<T>) angles[k] = std::atan2(-sign * m[j][i], m[i][i]);
    // Near gimbal lock the last angle is mostly rounding noise. Undoing the last rotation before solving for
    // the first angle makes the first angle compensate for that noise.
    const detail::Vec3<T> column = std::cos(angles[k]) * m[j] + sign * std::sin(angles[k]) * m[i];
    angles[i] = std::atan2(sign * column[k], column[j]);
    return angles + T(0);  // Turns -0 into 0, since an inspector would show the minus sign.
}

/// Returns the triple nearest to `reference` that gives the same rotation as `angles`, in radians. Use it to
/// keep an inspector's numbers or a baked curve from jumping.
template <Scalar T = float>
glm::vec<3, T> nearest_euler(const glm::vec<3, T>& angles, const glm::vec<3, T>& reference,
                             EulerOrder order) noexcept {
    return detail::nearest_euler(angles, reference, order, glm::two_pi<T>());
}

/// `nearest_euler` for angles in degrees.
template <Scalar T = float>
glm::vec<3, T> nearest_euler_degrees(const glm::vec<3, T>& angles, const glm::vec<3, T>& reference,
                                     EulerOrder order) noexcept {
    return detail::nearest_euler(angles, reference, order, T(360));
}

}  // namespace sloth
