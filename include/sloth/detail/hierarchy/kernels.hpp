#pragma once

// What a hierarchy's kernels work on, and their instances for each compiler target.

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "../maths/local.hpp"
#include "../simd/wide.hpp"
#include "slot.hpp"

namespace sloth::detail {

template <Scalar T>
struct KernelArrays {
    const PackedTrs<T>* locals;
    const SlotLinks* links;
    SlotState* states;
    Mat4<T>* worlds;

    /// Computes a general node whose parent is clean. Null while jobs run, which leave those to the calling
    /// thread.
    void (*compute_general)(void* storage, std::uint32_t node) noexcept = nullptr;
    void* storage = nullptr;
};

/// Where a kernel puts the matrix of each listed node that ends up clean, besides the hierarchy's own array.
enum class Output {
    none,
    stored,    ///< In a buffer, by slot.
    streamed,  ///< The same past the cache, where the instruction set can. The buffer starts on a cache line.
};

/// Where the parts of a `PackedTrs` lie, in scalars.
template <Scalar T>
struct PackedLayout {
    static constexpr std::size_t position = offsetof(PackedTrs<T>, position) / sizeof(T);
    static constexpr std::size_t scale = offsetof(PackedTrs<T>, scale) / sizeof(T);
    static constexpr std::size_t rotation = offsetof(PackedTrs<T>, rotation) / sizeof(T);
    static constexpr std::size_t last_quad = rotation;
    static constexpr bool w_first = false;
};

/// How many nodes of a list a kernel has not computed.
struct Skipped {
    std::size_t clean = 0, dirty = 0;
};

}  // namespace sloth::detail

#define SLOTH_DETAIL_KERNELS "../hierarchy/kernels.inl"
#include "../simd/each_target.inl"
