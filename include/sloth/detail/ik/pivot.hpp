#pragma once

// The helpers that both IK solvers share: vector maths, and the spaces in which a joint is solved.
//
// - *Pivot space* has the axes of the frame above a joint, and its origin at the joint. The joint's rotation
//   is rigid in this space, even if non-uniform scale above the joint distorts it in world space.
// - A joint's *rotated space* is its pivot space turned by its local rotation. Vectors in this space already
//   have the joint's own shear and scale applied.
//
// The solvers use double even for float nodes. Near a straight or fully folded limb, half of the digits
// cancel, and float has too few to spare.

#include <initializer_list>

#include "../maths/frame_above.hpp"

namespace sloth::detail::ik {

using Vector = Vec3<double>;
using Matrix = Mat3<double>;
using Rotation = Quat<double>;

/// Relative differences below this are treated as rounding noise. The value suits float, because even
/// double-precision rigs are loaded from files that store floats.
inline constexpr double noise = 4e-6;

inline double squared(const Vector& v) noexcept { return glm::dot(v, v); }

/// Normalises `v` as `unit` does, but skips the protection against overflow if the length is moderate.
inline Vector direction(const Vector& v) noexcept {
    const double size = squared(v);
    return size > 1e-200 && size < 1e200 ? v * (1 / std::sqrt(size)) : unit(v);
}

inline double size_of(const Matrix& m) noexcept {
    return largest(Vector(largest(m[0]), largest(m[1]), largest(m[2])));
}

/// Returns the component of `v` that is perpendicular to the unit vector `axis`.
inline Vector perpendicular_part(const Vector& axis, const Vector& v) noexcept {
    return v - axis * glm::dot(v, axis);
}

/// Returns the normalised component of `v` that is perpendicular to `axis`, or zero if that component is only
/// noise.
inline Vector side_of(const Vector& axis, const Vector& v) noexcept {
    const Vector side = perpendicular_part(axis, v);
    return squared(side) > noise * noise * squared(v) ? glm::normalize(side) : Vector(0.0);
}

/// Like `side_of`, but returns an arbitrary direction perpendicular to `axis` instead of zero.
SLOTH_DETAIL_NOINLINE inline Vector some_side_of(const Vector& axis, const Vector& v) noexcept {
    const Vector side = side_of(axis, v);
    if (!is_zero(side)) return side;
    return side_of(axis, std::abs(axis.z) < 0.7 ? Vector(0.0, 0.0, 1.0) : Vector(1.0, 0.0, 0.0));
}

/// Returns the smallest rotation from one unit vector to another. If the two are opposite, it returns a half
/// turn about the component of `fallback_axis` that is perpendicular to them.
SLOTH_DETAIL_NOINLINE inline Rotation shortest_arc(const Vector& from, const Vector& to,
                                                   const Vector& fallback_axis) noexcept {
    // Use the sum of the vectors rather than 1 + cosine, which loses precision when they are nearly opposite.
    const Vector sum = from + to;
    if (squared(sum) < epsilon<double>) return {0.0, some_side_of(from, fallback_axis)};
    return glm::normalize(Rotation(squared(sum) / 2, glm::cross(from, sum)));
}

/// Returns whether a matrix has uniform scale and no shear. The tolerance is loose, because files store
/// scales with few digits. The entries must be of moderate size, since they are squared.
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

/// Returns the local rotation, renormalised in double. A float quaternion's error in length would otherwise
/// look like non-uniform scale.
template <Scalar T, AxisConvention Axes>
Rotation rotation_in(const Local<T, Axes>& local) noexcept {
    const Rotation q = with_precision<double>(local.rotation());
    return q * (1.5 - glm::dot(q, q) / 2);
}

/// Returns the local shear * scale.
template <Scalar T, AxisConvention Axes>
Matrix stretch_in(const Local<T, Axes>& local) noexcept {
    return scaled(local.flags.is_sheared() ? Matrix(local.rare.shear.matrix()) : Matrix(1.0),
                  Vector(local.scale()));
}

/// A joint's pivot space. The other members are valid only if `status` is `ok`.
struct Pivot {
    Status status = Status::ok;
    Matrix shape{1.0};    ///< The world axes of the space, rescaled to a size of about 1.
    Matrix inverse{1.0};  ///< The inverse of the axes at their true size.
    Vector origin{0.0};

    template <NodeView V>
    explicit Pivot(V joint) noexcept : origin(joint.cached_frame().origin()) {
        const FrameAbove<V> frame_above = above(joint);
        if (frame_above.is_direct() && is_finite(origin)) {
            const FrameRef<ScalarOf<V>> frame = frame_above.ref();
            if (const UniformFrame uniform(frame); uniform.is_uniform()) {
                set_axes(Matrix(Mat3Of<V>(load_matrix(frame.matrix))), uniform.scale());
                return;
            }
        }
        set_general_axes(frame_above);
    }

    /// Converts a world point to pivot space.
    Vector point(const Vector& world) const noexcept { return inverse * (world - origin); }

private:
    void set_axes(const Matrix& axes, double size) noexcept {
        shape = axes * (1 / size);
        inverse = glm::inverse(axes);
    }

    template <NodeView V>
    SLOTH_DETAIL_NOINLINE void set_general_axes(const FrameAbove<V>& frame_above) noexcept {
        const FrameOf<V> frame = frame_above.frame();
        if (!is_finite(frame.linear()) || !is_finite(origin)) {
            status = Status::not_finite;
        } else if (frame_above.is_singular(frame)) {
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
