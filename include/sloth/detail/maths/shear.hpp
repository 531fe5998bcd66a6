#pragma once

#include <cmath>

#include "basis.hpp"

namespace sloth::detail {

/// The shear of a `Basis` in three numbers, all zero when there is none. They are slopes: cosines would round
/// to 1 for nearly parallel axes, and lose the small angle between them.
template <Scalar T, AxisConvention Axes>
struct Shear {
    static constexpr int f = index_of(Axes::forward), u = index_of(Axes::up), r = index_of(Axes::right);

    T up_along_forward = 0, right_along_forward = 0, right_along_up = 0;

    /// Drops what is only rounding. Coplanar axes are stored one rounding step apart.
    static Shear of(const Mat3<T>& m) noexcept {
        const auto slope = [&](int column, int row) {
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
        m[u] = glm::normalize(m[u]);
        m[r] = glm::normalize(m[r]);
        return m;
    }

    friend bool operator==(const Shear&, const Shear&) = default;
};

}  // namespace sloth::detail
