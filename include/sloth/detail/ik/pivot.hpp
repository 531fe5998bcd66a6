#pragma once

// A joint of any storage, as the solvers read it.

#include "../maths/getters.hpp"
#include "directions.hpp"

namespace sloth::detail::ik {

template <Scalar T>
Status check_weight(T weight) noexcept {
    if (!is_finite(weight)) return Status::not_finite;
    return weight < 0 ? Status::bad_weight : Status::ok;
}

/// Made unit again in double: a float's error in length would pass for uneven scale.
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
    explicit Pivot(V joint) noexcept : origin(joint.frame().origin()) {
        const FrameAbove<V> place = above(joint);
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

    Vector point(const Vector& world) const noexcept { return inverse * (world - origin); }
};

}  // namespace sloth::detail::ik
