#pragma once

#include "../config.hpp"

#ifdef SLOTH_DETAIL_WASM
#include <wasm_simd128.h>

namespace sloth::detail {

/// Four floats in a WebAssembly SIMD vector. plain.hpp documents the interface.
struct Wasm {
    using value_type = float;
    static constexpr int quads = 1;
    v128_t v;

    static Wasm splat(float value) noexcept { return {wasm_f32x4_splat(value)}; }
    static Wasm of(float x, float y, float z, float w) noexcept { return {wasm_f32x4_make(x, y, z, w)}; }
    static Wasm load(const float* from) noexcept { return {wasm_v128_load(from)}; }
    void store(float* to) const noexcept { wasm_v128_store(to, v); }

    static void store_rows(const float* m, float* to) noexcept {
        const Wasm a = load(m), b = load(m + 4), c = load(m + 8), d = load(m + 12);
        const Wasm low_ac = a.zip_low(c), low_bd = b.zip_low(d);
        low_ac.zip_low(low_bd).store(to);
        low_ac.zip_high(low_bd).store(to + 4);
        a.zip_high(c).zip_low(b.zip_high(d)).store(to + 8);
    }

    template <int X, int Y, int Z, int W>
    Wasm shuffle() const noexcept {
        return {wasm_i32x4_shuffle(v, v, X, Y, Z, W)};
    }

    Wasm zip_low(Wasm b) const noexcept { return {wasm_i32x4_shuffle(v, b.v, 0, 4, 1, 5)}; }
    Wasm zip_high(Wasm b) const noexcept { return {wasm_i32x4_shuffle(v, b.v, 2, 6, 3, 7)}; }
    Wasm if_less(Wasm b, Wasm yes, Wasm no) const noexcept {
        return {wasm_v128_bitselect(yes.v, no.v, wasm_f32x4_lt(v, b.v))};
    }

    Wasm operator+(Wasm b) const noexcept { return {wasm_f32x4_add(v, b.v)}; }
    Wasm operator-(Wasm b) const noexcept { return {wasm_f32x4_sub(v, b.v)}; }
    Wasm operator*(Wasm b) const noexcept { return {wasm_f32x4_mul(v, b.v)}; }
    Wasm operator/(Wasm b) const noexcept { return {wasm_f32x4_div(v, b.v)}; }
    Wasm sqrt() const noexcept { return {wasm_f32x4_sqrt(v)}; }
    Wasm lesser(Wasm b) const noexcept { return {wasm_f32x4_pmin(v, b.v)}; }
    Wasm greater(Wasm b) const noexcept { return {wasm_f32x4_pmax(v, b.v)}; }
    Wasm flipped_by(Wasm b) const noexcept { return {wasm_v128_xor(v, wasm_v128_and(b.v, splat(-0.0F).v))}; }
    Wasm plus(Wasm a, Wasm b) const noexcept { return *this + a * b; }
    Wasm minus(Wasm a, Wasm b) const noexcept { return *this - a * b; }

    bool xyz_positive() const noexcept { return (wasm_i32x4_bitmask(wasm_f32x4_gt(v, splat(0).v)) & 7) == 7; }
    bool all_at_most(Wasm b) const noexcept { return wasm_i32x4_all_true(wasm_f32x4_le(v, b.v)); }
};

}  // namespace sloth::detail
#endif
