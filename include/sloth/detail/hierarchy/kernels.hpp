#pragma once

// The types that a hierarchy's SIMD kernels work on. The end of this file instantiates the kernels for each
// instruction set.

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

    /// Computes a general node whose parent is clean. It is null while the jobs of a parallel update run,
    /// because they leave general nodes to the calling thread.
    void (*compute_general)(void* storage, std::uint32_t node) noexcept = nullptr;
    void* storage = nullptr;
};

/// Whether a kernel also copies matrices to the user's buffer. It copies the matrix of each listed node that
/// was already clean or that it computes.
enum class Output {
    none,
    stored,    ///< Copy to the buffer, indexed by slot.
    streamed,  ///< Likewise, with non-temporal stores if available. The buffer must be 64-byte aligned.
};

/// The offsets of the members of a `PackedTrs`, counted in scalars.
template <Scalar T>
struct PackedLayout {
    static constexpr std::size_t position = offsetof(PackedTrs<T>, position) / sizeof(T);
    static constexpr std::size_t scale = offsetof(PackedTrs<T>, scale) / sizeof(T);
    static constexpr std::size_t rotation = offsetof(PackedTrs<T>, rotation) / sizeof(T);
    static constexpr std::size_t last_quad = rotation;
    static constexpr bool w_first = false;
};

/// The numbers of listed nodes that a kernel did not compute: those that were already clean, and those that
/// it left dirty.
struct Skipped {
    std::size_t clean = 0, dirty = 0;
};

}  // namespace sloth::detail

#define SLOTH_DETAIL_KERNELS "../hierarchy/kernels.inl"
#include "../simd/each_target.inl"
