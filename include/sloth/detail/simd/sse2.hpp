#pragma once

#include "../config.hpp"

#ifdef SLOTH_DETAIL_SSE2
#include <emmintrin.h>

namespace sloth::detail {

/// Four floats in an SSE2 register. plain.hpp documents the interface.
struct Sse2 {
    using value_type = float;
    static constexpr int quads = 1;
    __m128 v;

    static Sse2 splat(float value) noexcept { return {_mm_set1_ps(value)}; }
    static Sse2 of(float x, float y, float z, float w) noexcept { return {_mm_setr_ps(x, y, z, w)}; }
    static Sse2 load(const float* from) noexcept { return {_mm_loadu_ps(from)}; }
    void store(float* to) const noexcept { _mm_storeu_ps(to, v); }

    static void store_rows(const float* m, float* to) noexcept {
        __m128 a = load(m).v, b = load(m + 4).v, c = load(m + 8).v, d = load(m + 12).v;
        _MM_TRANSPOSE4_PS(a, b, c, d);
        _mm_storeu_ps(to, a);
        _mm_storeu_ps(to + 4, b);
        _mm_storeu_ps(to + 8, c);
    }

    /// Uses the integer shuffle, which does not overwrite its source register and so saves a copy each time.
    template <int X, int Y, int Z, int W>
    Sse2 shuffle() const noexcept {
        return {_mm_castsi128_ps(_mm_shuffle_epi32(_mm_castps_si128(v), _MM_SHUFFLE(W, Z, Y, X)))};
    }

    Sse2 zip_low(Sse2 b) const noexcept { return {_mm_unpacklo_ps(v, b.v)}; }
    Sse2 zip_high(Sse2 b) const noexcept { return {_mm_unpackhi_ps(v, b.v)}; }
    Sse2 if_less(Sse2 b, Sse2 yes, Sse2 no) const noexcept {
        const __m128 less = _mm_cmplt_ps(v, b.v);
        return {_mm_or_ps(_mm_and_ps(less, yes.v), _mm_andnot_ps(less, no.v))};
    }

    Sse2 operator+(Sse2 b) const noexcept { return {_mm_add_ps(v, b.v)}; }
    Sse2 operator-(Sse2 b) const noexcept { return {_mm_sub_ps(v, b.v)}; }
    Sse2 operator*(Sse2 b) const noexcept { return {_mm_mul_ps(v, b.v)}; }
    Sse2 operator/(Sse2 b) const noexcept { return {_mm_div_ps(v, b.v)}; }
    Sse2 lesser(Sse2 b) const noexcept { return {_mm_min_ps(v, b.v)}; }
    Sse2 greater(Sse2 b) const noexcept { return {_mm_max_ps(v, b.v)}; }
    Sse2 flipped_by(Sse2 b) const noexcept { return {_mm_xor_ps(v, _mm_and_ps(b.v, _mm_set1_ps(-0.0F)))}; }
    Sse2 sqrt() const noexcept { return {_mm_sqrt_ps(v)}; }
    Sse2 plus(Sse2 a, Sse2 b) const noexcept { return *this + a * b; }
    Sse2 minus(Sse2 a, Sse2 b) const noexcept { return *this - a * b; }

    bool xyz_positive() const noexcept {
        return (_mm_movemask_ps(_mm_cmpgt_ps(v, _mm_setzero_ps())) & 7) == 7;
    }
    bool all_at_most(Sse2 b) const noexcept { return _mm_movemask_ps(_mm_cmple_ps(v, b.v)) == 15; }
};

}  // namespace sloth::detail
#endif
