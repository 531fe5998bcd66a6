#pragma once

// Coordinate frames, and conversions from world space into the space of a node or of its parent.
//
// Throughout this folder, "frame" means a coordinate frame, never a rendered frame.

#include "decomposition.hpp"
#include "fast_frame.hpp"

namespace sloth::detail {

/// A coordinate frame: a world matrix, and the product of the signs of the local scales that produced it.
template <Scalar T>
struct Frame {
    Mat4<T> matrix{T(1)};
    Signs signs;

    Mat3<T> linear() const noexcept { return Mat3<T>(matrix); }
    Vec3<T> origin() const noexcept { return Vec3<T>(matrix[3]); }
    FrameRef<T> ref() const noexcept { return {&matrix[0].x, signs}; }
    Frame operator*(const Frame& below) const noexcept {
        return {matrix * below.matrix, signs * below.signs};
    }
};

/// The inverse of a `Frame`, which converts world values into that frame's space. If `status` is not `ok`,
/// the frame has no inverse, and points, vectors and matrices all convert to zero.
template <Scalar T, AxisConvention Axes>
struct InverseFrame {
    Status status = Status::singular_parent;
    Mat3<T> linear{T(0)};
    Vec3<T> origin{T(0)};
    Signs signs;

    InverseFrame(const Frame<T>& frame, const Mat3<T>& inverse) noexcept
        : status(Status::ok), linear(inverse), origin(frame.origin()), signs(frame.signs) {}

    InverseFrame(const Frame<T>& frame, bool singular) noexcept : signs(frame.signs) {
        if (!is_finite(frame.matrix)) {
            status = Status::not_finite;
        } else if (!singular) {
            status = Status::ok;
            linear = Decomposition<T, Axes>(frame.linear(), signs).inverse();
            origin = frame.origin();
        }
    }

    /// Converts a point. Subtracting the origin first preserves the precision of a point that is near the
    /// frame but far from the world's origin.
    Vec3<T> point(const Vec3<T>& world) const noexcept { return linear * (world - origin); }

    Mat4<T> matrix(const Mat4<T>& world) const noexcept {
        if (status != Status::ok) return Mat4<T>(T(0));
        return make_affine(linear * Mat3<T>(world), point(Vec3<T>(world[3])));
    }

    /// Returns the local rotation that gives a child of this frame the world rotation `world`. The child's
    /// own shear and scale do not affect the result, because they are triangular in the same axis order that
    /// `orthonormalise` uses.
    Quat<T> rotation(const Mat3<T>& world) const noexcept {
        Mat3<T> m = linear * world;
        for (glm::length_t i = 0; i < 3; ++i) m[i] = unit(m[i]) * T(signs[i]);
        return glm::quat_cast(orthonormalise<Axes>(m, world));
    }
};

/// Returns the rotation whose forward axis is the unit vector `forward`, and whose up axis is as close to
/// `up` as possible. If `up` is zero or parallel to `forward`, the right axis stays close to `right` instead.
template <AxisConvention Axes, Scalar T>
Mat3<T> facing(const Vec3<T>& forward, const Vec3<T>& up, const Vec3<T>& right) noexcept {
    Mat3<T> m(T(0));
    m[index_of(Axes::forward)] = forward * T(sign_of(Axes::forward));
    m[index_of(Axes::up)] = unit(up) * T(sign_of(Axes::up));
    m[index_of(Axes::right)] = right * T(sign_of(Axes::right));
    return orthonormalise<Axes>(m, Mat3<T>(T(1)));
}

}  // namespace sloth::detail
