#pragma once

// A joint of any storage as both solvers read it, and the directions about it.
//
// The solvers work in double for either precision. Near a straight or a folded limb half of the digits
// cancel, and float has too few to spare.

#include <initializer_list>

#include "../maths/frame_above.hpp"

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

/// The part of `v` that is perpendicular to the unit vector `axis`.
inline Vector perpendicular_part(const Vector& axis, const Vector& v) noexcept {
    return v - axis * glm::dot(v, axis);
}

/// The direction of that part, or zero if it is only noise.
inline Vector side_of(const Vector& axis, const Vector& v) noexcept {
    const Vector side = perpendicular_part(axis, v);
    return squared(side) > noise * noise * squared(v) ? glm::normalize(side) : Vector(0.0);
}

/// The same, but any direction perpendicular to `axis` in place of zero.
SLOTH_DETAIL_NOINLINE inline Vector some_side_of(const Vector& axis, const Vector& v) noexcept {
    const Vector side = side_of(axis, v);
    if (!is_zero(side)) return side;
    return side_of(axis, std::abs(axis.z) < 0.7 ? Vector(0.0, 0.0, 1.0) : Vector(1.0, 0.0, 0.0));
}

/// The least turn from one unit vector to another. Between opposite ones, it is about `spare_axis`.
SLOTH_DETAIL_NOINLINE inline Rotation shortest_arc(const Vector& from, const Vector& to,
                                                   const Vector& spare_axis) noexcept {
    // Unlike 1 + cosine, the sum keeps its digits when the two are nearly opposite.
    const Vector sum = from + to;
    if (squared(sum) < epsilon<double>) return {0.0, some_side_of(from, spare_axis)};
    return glm::normalize(Rotation(squared(sum) / 2, glm::cross(from, sum)));
}

/// Whether a matrix of moderate size keeps angles, to the few digits that files give their scales.
inline bool is_uniform(const Matrix& m) noexcept {
    const double size = squared(m[0]);
    for (const double error : {squared(m[1]) - size, squared(m[2]) - size, glm::dot(m[0], m[1]),
                               glm::dot(m[1], m[2]), glm::dot(m[2], m[0])})
        if (!(std::abs(error) < 5e-5 * size)) return false;
    return true;
}

template <Scalar T>
Status check_weight(T weight) noexcept {
    if (!is_finite(weight)) return Status::not_finite;
    return weight < 0 ? Status::bad_weight : Status::ok;
}

/// Made unit again in double: a float's error in length would pass for non-uniform scale.
template <Scalar T, AxisConvention Axes>
Rotation rotation_in(const Local<T, Axes>& local) noexcept {
    const Rotation q = with_precision<double>(local.rotation());
    return q * (1.5 - glm::dot(q, q) / 2);
}

/// Shear * scale.
template <Scalar T, AxisConvention Axes>
Matrix stretch_in(const Local<T, Axes>& local) noexcept {
    return scaled(local.flags.is_sheared() ? Matrix(local.rare.shear.matrix()) : Matrix(1.0),
                  Vector(local.scale()));
}

/// The space in which a joint's turn is rigid: the axes of the frame above it, at the joint's own position.
struct Pivot {
    Status status = Status::ok;
    Matrix shape{1.0};    ///< The axes, at a size of about 1.
    Matrix inverse{1.0};  ///< Of the axes at their true size.
    Vector origin{0.0};

    template <NodeView V>
    explicit Pivot(V joint) noexcept : origin(joint.cached_frame().origin()) {
        const FrameAbove<V> place = above(joint);
        if (place.is_direct() && is_finite(origin)) {
            const FrameRef<ScalarOf<V>> frame = place.ref();
            if (const UniformFrame uniform(frame); uniform.is_uniform()) {
                set_axes(Matrix(Mat3Of<V>(load_matrix(frame.matrix))), uniform.scale());
                return;
            }
        }
        set_general_axes(place);
    }

    Vector point(const Vector& world) const noexcept { return inverse * (world - origin); }

private:
    void set_axes(const Matrix& axes, double size) noexcept {
        shape = axes * (1 / size);
        inverse = glm::inverse(axes);
    }

    template <NodeView V>
    SLOTH_DETAIL_NOINLINE void set_general_axes(const FrameAbove<V>& place) noexcept {
        const FrameOf<V> frame = place.frame();
        if (!is_finite(frame.linear()) || !is_finite(origin)) {
            status = Status::not_finite;
        } else if (place.is_singular(frame)) {
            status = Status::singular_parent;
        } else {
            shape = Matrix(frame.linear());
            const double shrink = 1 / size_of(shape);
            shape *= shrink;
            inverse = glm::inverse(shape) * shrink;
        }
    }
};

}  // namespace sloth::detail::ik
