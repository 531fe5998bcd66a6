#pragma once

// Chooses `Quad`, the four-lane SIMD vector that needs no run-time check on the target platform, and builds
// the kernel for a single node on it. plain.hpp documents the interface of the vector types.

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "neon.hpp"
#include "plain.hpp"
#include "sse2.hpp"
#include "wasm.hpp"

namespace sloth::detail {

#if defined(SLOTH_DETAIL_SSE2)
using FloatQuad = Sse2;
#elif defined(SLOTH_DETAIL_NEON)
using FloatQuad = Neon;
#elif defined(SLOTH_DETAIL_WASM)
using FloatQuad = Wasm;
#else
using FloatQuad = Plain<float>;
#endif

/// A vector of four scalars. Only float uses intrinsics.
template <Scalar T>
using Quad = std::conditional_t<std::same_as<T, float>, FloatQuad, Plain<T>>;

/// Prefetches `Bytes` bytes, starting `offset` bytes after `base`. The address need not be valid.
template <std::size_t Bytes>
SLOTH_DETAIL_INLINE void prefetch_bytes(const void* base, std::size_t offset) noexcept {
    [[maybe_unused]] const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(base) + offset;
    for (std::size_t at = 0; at < Bytes; at += 64)
        SLOTH_DETAIL_PREFETCH(reinterpret_cast<const void*>(start + at));
}

namespace baseline {
#include "compose.inl"
}

/// Computes out = parent * T * R * S. Reads four scalars from each of `position`, `rotation` and `scale`, so
/// one more scalar must be readable after the position and after the scale.
template <Scalar T, class V = Quad<T>>
SLOTH_DETAIL_INLINE void compose(const T* parent, const T* position, const T* rotation, const T* scale,
                                 T* out) noexcept {
    baseline::compose(&parent, V::load(position), V::load(rotation), V::load(scale), &out);
}

}  // namespace sloth::detail
