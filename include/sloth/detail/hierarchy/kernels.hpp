#pragma once

// What the batch kernel works on, and its instances for each compiler target.

#include <algorithm>
#include <cstddef>
#include <cstdint>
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
    Mat4<T>* mirror;  ///< By slot, or null. It gets the matrix of each listed node that ends up clean.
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

/// Runs down a list, and computes each node that is dirty, is not odd and has a parent that does not stop
/// marking. Every such matrix of a hierarchy comes from here, so that no result depends on the order of
/// reads.
template <Scalar T>
using NodeKernel = Skipped (*)(const KernelArrays<T>& arrays, const std::uint32_t* nodes, std::size_t count,
                               bool scattered) noexcept;

}  // namespace sloth::detail

#define SLOTH_DETAIL_KERNELS "../hierarchy/kernels.inl"
#include "../simd/each_target.inl"
