#pragma once

#include <cmath>

#include "basis.hpp"

namespace sloth::detail {

/// The shear of a `Basis` in three numbers, all zero when there is none. They are slopes: cosines would round
/// to 1 for nearly parallel axes, and lose the small angle between them.
template <Scalar T, AxisConvention Axes>
struct Shear {
    static constexpr glm::length_t f = index_of(Axes::forward), u = index_of(Axes::up),
                                   r = index_of(Axes::right);

    T up_along_forward = 0, right_along_forward = 0, right_along_up = 0;

    /// Drops what is only rounding. Coplanar axes are stored one rounding step apart.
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

    /// The slopes in the order of their pairs of axes, (xy, xz, yz), and back.
    Vec3<T> slopes() const noexcept {
        Vec3<T> v(T(0));
        v[u + f - 1] = up_along_forward;
        v[r + f - 1] = right_along_forward;
        v[r + u - 1] = right_along_up;
        return v;
    }
    static Shear of_slopes(const Vec3<T>& v) noexcept { return {v[u + f - 1], v[r + f - 1], v[r + u - 1]}; }

    /// The cosines between the axes, as (xy, xz, yz).
    Vec3<T> cosines() const noexcept {
        const Mat3<T> m = matrix();
        return {glm::dot(m[0], m[1]), glm::dot(m[0], m[2]), glm::dot(m[1], m[2])};
    }

    /// Whether any three unit axes have these cosines: the square of their volume must not be negative.
    static bool is_possible(const Vec3<T>& c) noexcept {
        return largest(c) <= 1 + rounding<T> && 1 - glm::dot(c, c) + 2 * c.x * c.y * c.z >= -rounding<T>;
    }

    static Shear of_cosines(const Vec3<T>& c) noexcept {
        const auto rest = [](T whole, T part) {
            return std::sqrt((glm::max)((whole - part) * (whole + part), T(0)));
        };
        Mat3<T> m(T(1));
        m[u][f] = c[u + f - 1];
        m[r][f] = c[r + f - 1];
        m[u][u] = rest(1, m[u][f]);
        const T across = rest(1, m[r][f]);
        if (m[u][u] > 0) m[r][u] = glm::clamp((c[r + u - 1] - m[u][f] * m[r][f]) / m[u][u], -across, across);
        m[r][r] = rest(across, m[r][u]);
        return of(m);
    }

    friend bool operator==(const Shear&, const Shear&) = default;
};

}  // namespace sloth::detail
