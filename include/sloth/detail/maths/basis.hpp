#pragma once

// One factorisation, matrix = rotation * shear * scale, behind world rotations, inverses and matrix setters.

#include <cmath>

#include "../config.hpp"
#include "signs.hpp"

namespace sloth::detail {

/// The unit part of `v` that is square to `axis`, or zero if that part is only rounding. Neither is longer
/// than 1.
template <Scalar T>
Vec3<T> square_to(const Vec3<T>& axis, Vec3<T> v) noexcept {
    v -= axis * glm::dot(v, axis);
    if (!(glm::dot(v, v) > rounding<T> * rounding<T>)) return Vec3<T>(T(0));
    // The first subtraction leaves an error along the axis that is large beside a small remainder.
    return glm::normalize(v - axis * glm::dot(v, axis));
}

/// The column that makes the other two a right-handed set.
template <Scalar T>
Vec3<T> completing(const Mat3<T>& m, glm::length_t column) noexcept {
    return glm::cross(m[(column + 1) % 3], m[(column + 2) % 3]);
}

/// The rotation that keeps the forward column's direction, and then the up column's as far as it can.
/// Columns are unit or zero. Whatever zero or parallel columns leave open is taken from the rotation `hint`.
template <AxisConvention Axes, Scalar T>
Mat3<T> orthonormalise(Mat3<T> m, const Mat3<T>& hint) noexcept {
    constexpr glm::length_t f = index_of(Axes::forward), u = index_of(Axes::up), r = index_of(Axes::right);
    if (is_zero(m[f])) {
        const Vec3<T> known = is_zero(m[u]) ? m[r] : m[u];
        for (const Vec3<T>& candidate : {completing(m, f), hint[f], hint[u]})
            if (is_zero(m[f])) m[f] = square_to(known, candidate);
    }
    m[u] = square_to(m[f], m[u]);
    if (is_zero(m[u])) {
        for (const Vec3<T>& candidate : {completing(m, u), hint[u], hint[f]})
            if (is_zero(m[u])) m[u] = square_to(m[f], candidate);
    }
    m[r] = completing(m, r);
    return m;
}

/// A 3x3 matrix as rotation * shear * scale. The shear has unit columns, and is triangular in the order
/// forward, up, right. Its last diagonal entry is negative if the signs do not fit the determinant.
template <Scalar T, AxisConvention Axes>
struct Basis {
    static constexpr glm::length_t f = index_of(Axes::forward), u = index_of(Axes::up),
                                   r = index_of(Axes::right);

    Mat3<T> rotation{T(1)};
    Mat3<T> shear{T(1)};
    Vec3<T> scale{T(1)};

    Basis(Mat3<T> m, Signs signs, const Mat3<T>& hint = Mat3<T>(T(1))) noexcept {
        SLOTH_DETAIL_COUNT(decompositions, 1);
        for (glm::length_t i = 0; i < 3; ++i) {
            const Vec3<T> direction = direction_of(m[i]) * T(signs[i]);
            scale[i] = glm::dot(m[i], direction);
            m[i] = direction;
        }
        rotation = orthonormalise<Axes>(m, hint);
        if (!is_zero(m[u])) shear[u] = m[u] * rotation;
        if (!is_zero(m[r])) shear[r] = m[r] * rotation;
        shear[u][r] = 0;
    }

    bool fits_signs() const noexcept { return !(shear[r][r] < -rounding<T>); }

    /// Whether an axis has no length, or lies in the plane of the other two to rounding. The volume alone
    /// would not do: it is also tiny for three axes that are close together and yet well apart from that
    /// plane.
    bool is_singular() const noexcept {
        const T volume = shear[u][u] * shear[r][r];
        for (glm::length_t i = 0; i < 3; ++i) {
            if (!(std::abs(scale[i]) >= smallest_normal<T>)) return true;
            if (!(volume > rounding<T> * glm::length(completing(shear, i)))) return true;
        }
        return false;
    }

    Mat3<T> inverse() const noexcept {
        Mat3<T> m = glm::inverse(shear) * glm::transpose(rotation);
        for (glm::length_t i = 0; i < 3; ++i) m[i] /= scale;
        return m;
    }
};

/// Whether a matrix is far from singular in shape and in size. Much cheaper than a `Basis`.
template <Scalar T>
bool is_tame(Mat3<T> m) noexcept {
    const T size = largest(Vec3<T>(largest(m[0]), largest(m[1]), largest(m[2])));
    if (!(size * size * epsilon<T> >= smallest_normal<T>)) return false;
    m *= 1 / size;
    const Vec3<T> x = completing(m, 0), y = completing(m, 1), z = completing(m, 2);
    // The volume over the largest face is about the least stretch.
    const T volume = glm::dot(m[0], x), faces = glm::dot(x, x) + glm::dot(y, y) + glm::dot(z, z);
    constexpr T least = 32 * rounding<T>;
    // Of three parallel axes, the volume and the faces are all noise, in any ratio.
    const T noise = rounding<T> * largest(m[0]) * largest(m[1]) * largest(m[2]);
    return std::abs(volume) > least * least + noise && volume * volume > least * least * faces;
}

/// Factorises with `signs` if the determinant agrees. If not, it clears mirroring signs, or else flips the
/// one axis that leaves the rotation nearest to `present`.
template <AxisConvention Axes, Scalar T>
Basis<T, Axes> decompose(const Mat3<T>& m, Signs signs, const Mat3<T>& present) noexcept {
    Basis<T, Axes> best(m, signs, present);
    if (best.fits_signs()) return best;
    if (signs.mirrored()) return {m, Signs{}, present};

    T best_trace = -3;
    for (glm::length_t axis = 0; axis < 3; ++axis) {
        const Basis<T, Axes> candidate(m, signs.flipped(axis), present);
        T trace = 0;
        for (glm::length_t i = 0; i < 3; ++i) trace += glm::dot(candidate.rotation[i], present[i]);
        if (trace > best_trace) {
            best = candidate;
            best_trace = trace;
        }
    }
    return best;
}

}  // namespace sloth::detail
