#pragma once

// The solvers work in double for either precision. Near a straight or a folded limb half of the digits
// cancel, and float has too few to spare.

#include <initializer_list>

#include "../maths/basis.hpp"

namespace sloth::detail::ik {

using Vector = Vec3<double>;
using Matrix = Mat3<double>;
using Rotation = Quat<double>;

/// A relative size that is taken for rounding. It suits float, since rigs in double come from such files too.
inline constexpr double noise = 4e-6;

inline double squared(const Vector& v) noexcept { return glm::dot(v, v); }

/// `unit`, without its guard against overflow where none is needed.
inline Vector direction(const Vector& v) noexcept {
    const double size = squared(v);
    return size > 1e-200 && size < 1e200 ? v * (1 / std::sqrt(size)) : unit(v);
}

inline double size_of(const Matrix& m) noexcept {
    return largest(Vector(largest(m[0]), largest(m[1]), largest(m[2])));
}

/// The part of `v` that is square to the unit vector `axis`.
inline Vector across(const Vector& axis, const Vector& v) noexcept { return v - axis * glm::dot(v, axis); }

/// The direction of that part, or zero if it is only noise.
inline Vector side_of(const Vector& axis, const Vector& v) noexcept {
    const Vector side = across(axis, v);
    return squared(side) > noise * noise * squared(v) ? glm::normalize(side) : Vector(0.0);
}

/// The same, but any direction square to `axis` in place of zero.
inline Vector some_side_of(const Vector& axis, const Vector& v) noexcept {
    const Vector side = side_of(axis, v);
    if (!is_zero(side)) return side;
    return side_of(axis, std::abs(axis.z) < 0.7 ? Vector(0.0, 0.0, 1.0) : Vector(1.0, 0.0, 0.0));
}

/// The least turn from one unit vector to another. Between opposite ones, it is about `spare_axis`.
inline Rotation shortest_arc(const Vector& from, const Vector& to, const Vector& spare_axis) noexcept {
    // Unlike 1 + cosine, the sum keeps its digits when the two are nearly opposite.
    const Vector sum = from + to;
    if (squared(sum) < epsilon<double>) return {0.0, some_side_of(from, spare_axis)};
    return glm::normalize(Rotation(squared(sum) / 2, glm::cross(from, sum)));
}

/// Whether a matrix of moderate size keeps angles, to the few digits that files give their scales.
inline bool is_even(const Matrix& m) noexcept {
    const double size = squared(m[0]);
    for (const double error : {squared(m[1]) - size, squared(m[2]) - size, glm::dot(m[0], m[1]),
                               glm::dot(m[1], m[2]), glm::dot(m[2], m[0])})
        if (!(std::abs(error) < 5e-5 * size)) return false;
    return true;
}

}  // namespace sloth::detail::ik
