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

/// Starts to load the line `offset` bytes on, which need not exist.
SLOTH_DETAIL_INLINE void prefetch_behind([[maybe_unused]] const void* base,
                                         [[maybe_unused]] std::size_t offset) noexcept {
    SLOTH_DETAIL_PREFETCH(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + offset));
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
