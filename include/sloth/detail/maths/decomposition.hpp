#pragma once

// Decomposes a 3x3 matrix into rotation * shear * scale. World rotations, inverses and the matrix setters all
// rely on this one decomposition. fast_frame.hpp has faster equivalents for ordinary matrices.

#include <cmath>

#include "../config.hpp"
#include "vectors.hpp"

namespace sloth::detail {

/// Records which scale factors were negative (bits 0 to 2), and whether any was zero. A matrix does not
/// reveal this about the scales that produced it, so the signs are kept beside the matrix.
struct Signs {
    static constexpr unsigned zero_bit = 8;
    unsigned char bits = 0;

    template <Scalar T>
    static Signs of(const Vec3<T>& scale) noexcept {
        unsigned found = 0;
        for (glm::length_t i = 0; i < 3; ++i) found |= scale[i] < 0 ? 1U << i : scale[i] == 0 ? zero_bit : 0;
        return {static_cast<unsigned char>(found)};
    }

    Signs operator*(Signs other) const noexcept {
        return {static_cast<unsigned char>((bits ^ other.bits) | (bits & other.bits & zero_bit))};
    }
    Signs flipped(glm::length_t axis) const noexcept {
        return {static_cast<unsigned char>(bits ^ 1 << axis)};
    }

    int operator[](glm::length_t axis) const noexcept { return (bits >> axis & 1) != 0 ? -1 : 1; }
    bool mirrored() const noexcept { return (*this)[0] * (*this)[1] * (*this)[2] < 0; }
    bool has_zero() const noexcept { return (bits & zero_bit) != 0; }
};

/// Returns the normalised component of `v` that is perpendicular to `axis`, or zero if that component is only
/// rounding noise. Neither argument may be longer than 1.
template <Scalar T>
Vec3<T> perpendicular_direction(const Vec3<T>& axis, Vec3<T> v) noexcept {
    v -= axis * glm::dot(v, axis);
    if (!(glm::dot(v, v) > rounding<T> * rounding<T>)) return Vec3<T>(T(0));
    // Project a second time. The first projection leaves an error along the axis, which is significant if the
    // remainder is small.
    return glm::normalize(v - axis * glm::dot(v, axis));
}

/// Returns a column of the cofactor matrix: the cross product of the other two columns, in right-handed
/// order.
template <Scalar T>
Vec3<T> cofactor_column(const Mat3<T>& m, glm::length_t column) noexcept {
    return glm::cross(m[(column + 1) % 3], m[(column + 2) % 3]);
}

/// Orthonormalises `m` into a rotation. The forward column keeps its direction, and the up column stays as
/// close to its direction as it can. Each column of `m` must be a unit vector or zero. If zero or parallel
/// columns leave an axis undetermined, it is taken from the rotation `hint`.
template <AxisConvention Axes, Scalar T>
Mat3<T> orthonormalise(Mat3<T> m, const Mat3<T>& hint) noexcept {
    constexpr glm::length_t f = index_of(Axes::forward), u = index_of(Axes::up), r = index_of(Axes::right);
    if (is_zero(m[f])) {
        const Vec3<T> known = is_zero(m[u]) ? m[r] : m[u];
        for (const Vec3<T>& candidate : {cofactor_column(m, f), hint[f], hint[u]})
            if (is_zero(m[f])) m[f] = perpendicular_direction(known, candidate);
    }
    m[u] = perpendicular_direction(m[f], m[u]);
    if (is_zero(m[u])) {
        for (const Vec3<T>& candidate : {cofactor_column(m, u), hint[u], hint[f]})
            if (is_zero(m[u])) m[u] = perpendicular_direction(m[f], candidate);
    }
    m[r] = cofactor_column(m, r);
    return m;
}

/// A 3x3 matrix split into rotation * shear * scale. The shear matrix has unit columns, and is triangular
/// when the axes are ordered forward, up, right (`f`, `u`, `r`). Its last diagonal entry is negative if the
/// given signs disagree with the sign of the determinant.
template <Scalar T, AxisConvention Axes>
struct Decomposition {
    static constexpr glm::length_t f = index_of(Axes::forward), u = index_of(Axes::up),
                                   r = index_of(Axes::right);

    Mat3<T> rotation{T(1)};
    Mat3<T> shear{T(1)};
    Vec3<T> scale{T(1)};

    Decomposition(Mat3<T> m, Signs signs, const Mat3<T>& hint = Mat3<T>(T(1))) noexcept {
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

    /// Returns whether an axis has zero length, or lies in the plane of the other two to within rounding.
    /// Testing the volume alone would be wrong: three axes that are close together span a tiny volume, even
    /// if each is clearly outside the plane of the others.
    bool is_singular() const noexcept {
        const T volume = shear[u][u] * shear[r][r];
        for (glm::length_t i = 0; i < 3; ++i) {
            if (!(std::abs(scale[i]) >= smallest_normal<T>)) return true;
            if (!(volume > rounding<T> * glm::length(cofactor_column(shear, i)))) return true;
        }
        return false;
    }

    Mat3<T> inverse() const noexcept {
        Mat3<T> m = glm::inverse(shear) * glm::transpose(rotation);
        for (glm::length_t i = 0; i < 3; ++i) m[i] /= scale;
        return m;
    }
};

/// Returns true if a matrix is clearly not singular: it is neither nearly flat nor tiny. False means only
/// that it might be singular. Much cheaper than a `Decomposition`.
template <Scalar T>
bool is_far_from_singular(Mat3<T> m) noexcept {
    const T size = largest(Vec3<T>(largest(m[0]), largest(m[1]), largest(m[2])));
    if (!(size * size * epsilon<T> >= smallest_normal<T>)) return false;
    m *= 1 / size;
    const Vec3<T> x = cofactor_column(m, 0), y = cofactor_column(m, 1), z = cofactor_column(m, 2);
    // The volume divided by the area of the largest face approximates the smallest singular value.
    const T volume = glm::dot(m[0], x), faces = glm::dot(x, x) + glm::dot(y, y) + glm::dot(z, z);
    constexpr T least = 32 * rounding<T>;
    // If all three axes are parallel, the volume and the faces are pure rounding noise, and their ratio means
    // nothing. So the volume must also exceed that noise.
    const T noise = rounding<T> * largest(m[0]) * largest(m[1]) * largest(m[2]);
    return std::abs(volume) > least * least + noise && volume * volume > least * least * faces;
}

/// Decomposes `m`, using `signs` for the scale if they agree with the determinant. If they disagree and
/// describe a mirror, all the signs become positive. If they disagree and do not describe a mirror, one sign
/// is flipped, on the axis that leaves the rotation nearest to `present`.
template <AxisConvention Axes, Scalar T>
Decomposition<T, Axes> decompose(const Mat3<T>& m, Signs signs, const Mat3<T>& present) noexcept {
    Decomposition<T, Axes> best(m, signs, present);
    if (best.fits_signs()) return best;
    if (signs.mirrored()) return {m, Signs{}, present};

    T best_trace = -3;
    for (glm::length_t axis = 0; axis < 3; ++axis) {
        const Decomposition<T, Axes> candidate(m, signs.flipped(axis), present);
        T trace = 0;
        for (glm::length_t i = 0; i < 3; ++i) trace += glm::dot(candidate.rotation[i], present[i]);
        if (trace > best_trace) {
            best = candidate;
            best_trace = trace;
        }
    }
    return best;
}

/// The shear of a `Decomposition` as three numbers, which are all zero if there is no shear. The numbers are
/// slopes rather than cosines, because the cosine between nearly parallel axes rounds to 1 and loses the
/// angle.
template <Scalar T, AxisConvention Axes>
struct Shear {
    static constexpr glm::length_t f = index_of(Axes::forward), u = index_of(Axes::up),
                                   r = index_of(Axes::right);

    T up_along_forward = 0, right_along_forward = 0, right_along_up = 0;

    /// Extracts the slopes from a shear matrix, dropping entries that are only rounding noise. Coplanar axes
    /// are stored as if they were one epsilon apart, which keeps the slopes finite.
    static Shear of(const Mat3<T>& m) noexcept {
        const auto slope = [&](glm::length_t column, glm::length_t row) {
            if (std::abs(m[column][row]) <= 2 * rounding<T>) return T(0);
            return m[column][row] / (m[column][column] > epsilon<T> ? m[column][column] : epsilon<T>);
        };
        return {slope(u, f), slope(r, f), slope(r, u)};
    }

    Mat3<T> matrix() const noexcept {
        Mat3<T> m(T(1));
        m[u][f] = up_along_forward;
        m[r][f] = right_along_forward;
        m[r][u] = right_along_up;
        m[u] = unit(m[u]);
        m[r] = unit(m[r]);
        return m;
    }

    /// Returns the slopes ordered by their pair of axes: (xy, xz, yz). `of_slopes` is the inverse.
    Vec3<T> slopes() const noexcept {
        Vec3<T> v(T(0));
        v[u + f - 1] = up_along_forward;
        v[r + f - 1] = right_along_forward;
        v[r + u - 1] = right_along_up;
        return v;
    }
    static Shear of_slopes(const Vec3<T>& v) noexcept { return {v[u + f - 1], v[r + f - 1], v[r + u - 1]}; }

    /// Returns the cosines of the angles between the axes, as (xy, xz, yz).
    Vec3<T> cosines() const noexcept {
        const Mat3<T> m = matrix();
        return {glm::dot(m[0], m[1]), glm::dot(m[0], m[2]), glm::dot(m[1], m[2])};
    }

    /// Returns whether three unit axes with these cosines can exist. The squared volume that they span must
    /// not be negative.
    static bool is_possible(const Vec3<T>& c) noexcept {
        return largest(c) <= 1 + rounding<T> && 1 - glm::dot(c, c) + 2 * c.x * c.y * c.z >= -rounding<T>;
    }

    static Shear of_cosines(const Vec3<T>& c) noexcept {
        const auto other_leg = [](T hypotenuse, T leg) {
            return std::sqrt((glm::max)((hypotenuse - leg) * (hypotenuse + leg), T(0)));
        };
        Mat3<T> m(T(1));
        m[u][f] = c[u + f - 1];
        m[r][f] = c[r + f - 1];
        m[u][u] = other_leg(1, m[u][f]);
        const T across = other_leg(1, m[r][f]);
        if (m[u][u] > 0) m[r][u] = glm::clamp((c[r + u - 1] - m[u][f] * m[r][f]) / m[u][u], -across, across);
        m[r][r] = other_leg(across, m[r][u]);
        return of(m);
    }

    friend bool operator==(const Shear&, const Shear&) = default;
};

}  // namespace sloth::detail
