#pragma once

#include "joint_kernels.hpp"

#ifdef SLOTH_DETAIL_DISPATCH
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,fma"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx512f,fma")
#endif

namespace sloth::detail::avx512 {

/// Masks of all lanes stand where g++ 12 would warn that the unmasked intrinsic reads an undefined vector.
struct Vector {
    using value_type = float;
    static constexpr int quads = 4;
    __m512 v;

    static Vector splat(float value) noexcept { return {_mm512_set1_ps(value)}; }
    static Vector load(const float* from) noexcept { return {_mm512_loadu_ps(from)}; }
    void store(float* to) const noexcept { _mm512_storeu_ps(to, v); }

    static Vector gather(const float* const* from, std::size_t offset) noexcept {
        __m512 all = repeat(from[0] + offset).v;
        all = _mm512_mask_broadcast_f32x4(all, 0x00F0, _mm_loadu_ps(from[1] + offset));
        all = _mm512_mask_broadcast_f32x4(all, 0x0F00, _mm_loadu_ps(from[2] + offset));
        return {_mm512_mask_broadcast_f32x4(all, 0xF000, _mm_loadu_ps(from[3] + offset))};
    }

    static Vector repeat(const float* from) noexcept {
        return {_mm512_maskz_broadcast_f32x4(0xFFFF, _mm_loadu_ps(from))};
    }
    static Vector last_quad(const float* from) noexcept {
        return {_mm512_maskz_broadcast_f32x4(0xF000, _mm_loadu_ps(from))};
    }

    template <int X, int Y, int Z, int W>
    Vector shuffle() const noexcept {
        return {_mm512_shuffle_ps(v, v, _MM_SHUFFLE(W, Z, Y, X))};
    }

    template <int Lanes>
    Vector blend(Vector b) const noexcept {
        return {_mm512_mask_blend_ps(static_cast<__mmask16>(Lanes * 0x1111), v, b.v)};
    }

    template <int From, int Lane>
    Vector spread() const noexcept {
        constexpr int a = 4 * From + Lane, b = a + 1, c = a + 2, d = a + 3;
        return {_mm512_maskz_permutexvar_ps(
            0xFFFF, _mm512_setr_epi32(a, a, a, a, b, b, b, b, c, c, c, c, d, d, d, d), v)};
    }

    Vector operator+(Vector b) const noexcept { return {_mm512_add_ps(v, b.v)}; }
    Vector operator-(Vector b) const noexcept { return {_mm512_sub_ps(v, b.v)}; }
    Vector operator*(Vector b) const noexcept { return {_mm512_mul_ps(v, b.v)}; }
    Vector plus(Vector a, Vector b) const noexcept { return {_mm512_fmadd_ps(a.v, b.v, v)}; }
    Vector minus(Vector a, Vector b) const noexcept { return {_mm512_fnmadd_ps(a.v, b.v, v)}; }

    bool all_at_most(Vector b) const noexcept { return _mm512_cmp_ps_mask(v, b.v, _CMP_LE_OQ) == 0xFFFF; }
};

#include "compose.inl"
#include "joints.inl"

}  // namespace sloth::detail::avx512

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif
#endif
