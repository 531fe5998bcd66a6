#pragma once

// The four-lane vector that every machine of the target has, and the node's kernel on it.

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

template <Scalar T>
using Quad = std::conditional_t<std::same_as<T, float>, FloatQuad, Plain<T>>;

/// Asks for `Bytes` from `offset` on. The address need not be valid.
template <std::size_t Bytes>
SLOTH_DETAIL_INLINE void prefetch_bytes(const void* base, std::size_t offset) noexcept {
    [[maybe_unused]] const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(base) + offset;
    for (std::size_t at = 0; at < Bytes; at += 64)
        SLOTH_DETAIL_PREFETCH(reinterpret_cast<const void*>(start + at));
}

namespace baseline {
#include "compose.inl"
}

/// out = parent * T * R * S. Four scalars are read at each of `position`, `rotation` and `scale`.
template <Scalar T, class V = Quad<T>>
SLOTH_DETAIL_INLINE void compose(const T* parent, const T* position, const T* rotation, const T* scale,
                                 T* out) noexcept {
    baseline::compose(&parent, V::load(position), V::load(rotation), V::load(scale), &out);
}

}  // namespace sloth::detail
