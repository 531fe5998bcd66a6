#pragma once

#include "vectors.hpp"

namespace sloth::detail {

/// What a matrix does not reveal about the scales that made it: which are negative, and whether one is zero.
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

}  // namespace sloth::detail
