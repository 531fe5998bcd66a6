#pragma once

#include <cmath>

#include "../../fwd.hpp"
#include "../config.hpp"

namespace sloth::detail {

/// The scalar fallback for the SIMD vector types, which also documents the interface that they share.
///
/// A *lane* is one scalar of a vector, and a *quad* is a group of four lanes. A vector has `quads` quads. The
/// AVX2 vector has two, and adds operations that move whole quads (see avx2.hpp).
template <Scalar T>
struct Plain {
    using value_type = T;
    static constexpr int quads = 1;
    T x, y, z, w;

    static Plain splat(T value) noexcept { return {value, value, value, value}; }
    static Plain of(T a, T b, T c, T d) noexcept { return {a, b, c, d}; }
    static Plain load(const T* from) noexcept { return {from[0], from[1], from[2], from[3]}; }
    void store(T* to) const noexcept {
        to[0] = x;
        to[1] = y;
        to[2] = z;
        to[3] = w;
    }

    /// Writes the top three rows of a column-major 4x4 matrix, as a row-major 3x4 matrix.
    static void store_rows(const T* m, T* to) noexcept {
        for (int row = 0; row < 3; ++row, ++m, to += 4) Plain{m[0], m[4], m[8], m[12]}.store(to);
    }

    /// Reorders the lanes within each quad. The template arguments are the source lanes.
    template <int X, int Y, int Z, int W>
    Plain shuffle() const noexcept {
        const T lanes[] = {x, y, z, w};
        return {lanes[X], lanes[Y], lanes[Z], lanes[W]};
    }

    /// Interleave the lanes of this vector and `b`, taken from the low or the high half of each quad.
    Plain zip_low(Plain b) const noexcept { return {x, b.x, y, b.y}; }
    Plain zip_high(Plain b) const noexcept { return {z, b.z, w, b.w}; }

    /// Returns `this < b ? yes : no` for each lane.
    Plain if_less(Plain b, Plain yes, Plain no) const noexcept {
        return {x < b.x ? yes.x : no.x, y < b.y ? yes.y : no.y, z < b.z ? yes.z : no.z,
                w < b.w ? yes.w : no.w};
    }

    /// Return the minimum and the maximum for each lane. The result is unspecified for NaN.
    Plain lesser(Plain b) const noexcept { return if_less(b, *this, b); }
    Plain greater(Plain b) const noexcept { return if_less(b, b, *this); }

    /// Returns this vector, negated in the lanes where `b` has its sign bit set.
    Plain flipped_by(Plain b) const noexcept {
        return *this * Plain{std::copysign(T(1), b.x), std::copysign(T(1), b.y), std::copysign(T(1), b.z),
                             std::copysign(T(1), b.w)};
    }

    Plain operator+(Plain b) const noexcept { return {x + b.x, y + b.y, z + b.z, w + b.w}; }
    Plain operator-(Plain b) const noexcept { return {x - b.x, y - b.y, z - b.z, w - b.w}; }
    Plain operator*(Plain b) const noexcept { return {x * b.x, y * b.y, z * b.z, w * b.w}; }
    Plain operator/(Plain b) const noexcept { return {x / b.x, y / b.y, z / b.z, w / b.w}; }
    Plain sqrt() const noexcept { return {std::sqrt(x), std::sqrt(y), std::sqrt(z), std::sqrt(w)}; }

    /// Return this + a * b and this - a * b, using fused multiply-add where the instruction set has it.
    Plain plus(Plain a, Plain b) const noexcept { return *this + a * b; }
    Plain minus(Plain a, Plain b) const noexcept { return *this - a * b; }

    /// Both tests return false if a lane that they compare holds NaN.
    bool xyz_positive() const noexcept { return x > 0 && y > 0 && z > 0; }
    bool all_at_most(Plain b) const noexcept { return x <= b.x && y <= b.y && z <= b.z && w <= b.w; }
};

}  // namespace sloth::detail
