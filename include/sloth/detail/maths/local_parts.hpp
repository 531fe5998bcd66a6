#pragma once

#include "../../trs.hpp"
#include "shear.hpp"

namespace sloth::detail {

/// The order and unit in which Euler angles were typed, or `none` once the rotation is set another way.
enum class EulerTag : unsigned char { none };

constexpr EulerTag euler_tag(EulerOrder order, bool degrees) noexcept {
    return static_cast<EulerTag>(1 + 2 * static_cast<int>(order) + (degrees ? 1 : 0));
}

template <Scalar T>
Vec3<T> load(const T (&from)[3]) noexcept {
    return {from[0], from[1], from[2]};
}

template <Scalar T>
Quat<T> load(const T (&from)[4]) noexcept {
    return make_quat(from[0], from[1], from[2], from[3]);
}

template <Scalar T>
void store(T (&to)[3], Vec3<T> v) noexcept {
    to[0] = v.x;
    to[1] = v.y;
    to[2] = v.z;
}

template <Scalar T>
void store(T (&to)[4], Quat<T> q) noexcept {
    to[0] = q.x;
    to[1] = q.y;
    to[2] = q.z;
    to[3] = q.w;
}

/// A node's local values, as plain arrays: GLM's settings change the size and order of its own types.
/// The kernel loads four scalars from `position` and from `scale`, so neither may come last.
template <Scalar T, AxisConvention Axes>
struct LocalParts {
    T rotation[4] = {0, 0, 0, 1};
    T position[3] = {0, 0, 0};
    T scale[3] = {1, 1, 1};
    Shear<T, Axes> shear;
    T euler[3] = {0, 0, 0};

    /// Rotation * shear.
    Mat3<T> axes() const noexcept {
        const Mat3<T> m = glm::mat3_cast(load(rotation));
        return shear == Shear<T, Axes>{} ? m : m * shear.matrix();
    }

    Mat4<T> matrix() const noexcept {
        Mat3<T> m = axes();
        for (int i = 0; i < 3; ++i) m[i] *= scale[i];
        return make_affine(m, load(position));
    }

    /// Whether the node is singular whatever lies above it.
    bool is_singular() const noexcept {
        if (Signs::of(load(scale)).has_zero()) return true;
        return shear != Shear<T, Axes>{} && Basis<T, Axes>(shear.matrix(), Signs{}).is_singular();
    }

    friend bool operator==(const LocalParts&, const LocalParts&) = default;
};

}  // namespace sloth::detail
