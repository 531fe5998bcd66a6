#pragma once

// What the batch kernel works on, and its instances for each compiler target.

#include <cstddef>
#include <cstdint>

#include "../maths/local.hpp"
#include "../simd/dispatch.hpp"
#include "slot.hpp"

namespace sloth::detail {

template <Scalar T>
struct KernelArrays {
    const PackedTrs<T>* locals;
    const SlotLinks* links;
    SlotState* states;
    Mat4<T>* worlds;
};

/// Starts to load a node that is `later` in the list, and the parent of one whose own parts are here by now.
template <Scalar T>
SLOTH_DETAIL_INLINE void prefetch_node(const KernelArrays<T>& in, std::size_t later,
                                       std::size_t sooner) noexcept {
    SLOTH_DETAIL_PREFETCH(in.locals[later].position);
    SLOTH_DETAIL_PREFETCH(&in.locals[later].rotation[3]);
    SLOTH_DETAIL_PREFETCH(&in.worlds[later]);
    SLOTH_DETAIL_PREFETCH(&in.links[later].parent);
    SLOTH_DETAIL_PREFETCH(&in.worlds[in.links[sooner].parent]);
}

/// How many nodes of a list a kernel has not computed.
struct Skipped {
    std::size_t clean = 0, dirty = 0;
};

/// Runs down a list of `count` nodes, each beside the one that stands `apart` places further on; those are
/// other nodes, unless that is 0. It computes each that is dirty, is not odd and has a parent that does not
/// stop marking. Every such matrix of a hierarchy comes from here, so that no result depends on the order of
/// reads.
template <Scalar T>
using NodeKernel = Skipped (*)(const KernelArrays<T>& arrays, const std::uint32_t* nodes, std::size_t count,
                               std::size_t apart, bool scattered) noexcept;

}  // namespace sloth::detail

#define SLOTH_DETAIL_KERNELS "../hierarchy/kernels.inl"
#include "../simd/each_target.inl"
