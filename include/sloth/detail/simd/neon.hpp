#pragma once

#include "../config.hpp"

#ifdef SLOTH_DETAIL_NEON
#include <arm_neon.h>

namespace sloth::detail {

/// Four floats in an ARM64 NEON register. plain.hpp documents the interface.
struct Neon {
    using value_type = float;
    static constexpr int quads = 1;
    float32x4_t v;

    static Neon splat(float value) noexcept { return {vdupq_n_f32(value)}; }
    static Neon of(float x, float y, float z, float w) noexcept {
        const float lanes[] = {x, y, z, w};
        return load(lanes);
    }
    static Neon load(const float* from) noexcept { return {vld1q_f32(from)}; }
    void store(float* to) const noexcept { vst1q_f32(to, v); }

    static void store_rows(const float* m, float* to) noexcept {
        const float32x4x4_t rows = vld4q_f32(m);
        for (int row = 0; row < 3; ++row, to += 4) vst1q_f32(to, rows.val[row]);
    }

    template <int X, int Y, int Z, int W>
    Neon shuffle() const noexcept {
        if constexpr (X == Y && Y == Z && Z == W) {
            return {vdupq_laneq_f32(v, X)};
        } else {
            constexpr uint32_t first = 0x03020100, step = 0x04040404;
            static constexpr uint32_t bytes[] = {first + X * step, first + Y * step, first + Z * step,
                                                 first + W * step};
            return {vreinterpretq_f32_u8(
                vqtbl1q_u8(vreinterpretq_u8_f32(v), vreinterpretq_u8_u32(vld1q_u32(bytes))))};
        }
    }

    Neon zip_low(Neon b) const noexcept { return {vzip1q_f32(v, b.v)}; }
    Neon zip_high(Neon b) const noexcept { return {vzip2q_f32(v, b.v)}; }
    Neon if_less(Neon b, Neon yes, Neon no) const noexcept {
        return {vbslq_f32(vcltq_f32(v, b.v), yes.v, no.v)};
    }

    Neon operator+(Neon b) const noexcept { return {vaddq_f32(v, b.v)}; }
    Neon operator-(Neon b) const noexcept { return {vsubq_f32(v, b.v)}; }
    Neon operator*(Neon b) const noexcept { return {vmulq_f32(v, b.v)}; }
    Neon operator/(Neon b) const noexcept { return {vdivq_f32(v, b.v)}; }
    Neon lesser(Neon b) const noexcept { return {vminq_f32(v, b.v)}; }
    Neon greater(Neon b) const noexcept { return {vmaxq_f32(v, b.v)}; }
    Neon flipped_by(Neon b) const noexcept {
        return {vmulq_f32(v, vbslq_f32(vdupq_n_u32(0x80000000), b.v, vdupq_n_f32(1)))};
    }
    Neon sqrt() const noexcept { return {vsqrtq_f32(v)}; }
    Neon plus(Neon a, Neon b) const noexcept { return {vfmaq_f32(v, a.v, b.v)}; }
    Neon minus(Neon a, Neon b) const noexcept { return {vfmsq_f32(v, a.v, b.v)}; }

    bool xyz_positive() const noexcept { return vminvq_u32(vsetq_lane_u32(1, vcgtzq_f32(v), 3)) != 0; }
    bool all_at_most(Neon b) const noexcept { return vminvq_u32(vcleq_f32(v, b.v)) != 0; }
};

}  // namespace sloth::detail
#endif
