#pragma once

// What the batch kernel works on, and its instances for each compiler target.

#include <cstddef>
#include <cstdint>

#include "../maths/local.hpp"
#include "../simd/dispatch.hpp"

namespace sloth::detail {

/// All that marking and the kernel ask about a node. Not a character type, whose stores could change
/// anything.
struct SlotState {
    static constexpr unsigned signs = 0x0F;           ///< The world's, while the node is clean.
    static constexpr unsigned odd_scale = 0x10;       ///< A part of the local scale is not positive.
    static constexpr unsigned odd_frame = 0x20;       ///< Shear, partial inheritance or a bridge.
    static constexpr unsigned dirty_children = 0x40;  ///< None has been computed since this node was.
    static constexpr unsigned dirty = 0x80;
    static constexpr unsigned odd = odd_scale | odd_frame, stops_marking = dirty | dirty_children;

    enum class Byte : unsigned char {} byte{};

    unsigned get(unsigned mask) const noexcept { return static_cast<unsigned>(byte) & mask; }
    bool has(unsigned mask) const noexcept { return get(mask) != 0; }
    void assign(unsigned bits) noexcept { byte = static_cast<Byte>(bits); }
    SlotState signs_only() const noexcept { return {static_cast<Byte>(get(signs))}; }
    void set(unsigned mask, bool on) noexcept { assign(get(~mask) | (on ? mask : 0)); }
};

template <Scalar T>
struct KernelArrays {
    const PackedTrs<T>* locals;
    const std::uint32_t* parents;
    SlotState* states;
    Mat4<T>* worlds;
};

template <Scalar T>
SLOTH_DETAIL_INLINE bool is_ready(const KernelArrays<T>& in, std::size_t node) noexcept {
    return ((in.states[node].get(SlotState::dirty | SlotState::odd) ^ SlotState::dirty) |
            in.states[in.parents[node]].get(SlotState::stops_marking)) == 0;
}

/// Starts to load a node that is `later` in the list, and the parent of one whose own parts are here by now.
template <Scalar T>
SLOTH_DETAIL_INLINE void prefetch_node(const KernelArrays<T>& in, std::size_t later,
                                       std::size_t sooner) noexcept {
    SLOTH_DETAIL_PREFETCH(in.locals[later].position);
    SLOTH_DETAIL_PREFETCH(&in.locals[later].rotation[3]);
    SLOTH_DETAIL_PREFETCH(&in.worlds[later]);
    SLOTH_DETAIL_PREFETCH(&in.parents[later]);
    SLOTH_DETAIL_PREFETCH(&in.worlds[in.parents[sooner]]);
}

/// Runs down two lists of `count` nodes side by side, which may be the same list. It computes each node that
/// is dirty, is not odd and has a parent that does not stop marking, and returns how many those were. Every
/// such matrix of a hierarchy comes from here, so that no result depends on the order of reads.
template <Scalar T>
using NodeKernel = std::size_t (*)(KernelArrays<T> arrays, const std::uint32_t* first,
                                   const std::uint32_t* second, std::size_t count) noexcept;

}  // namespace sloth::detail

#define SLOTH_DETAIL_KERNELS "../hierarchy/kernels.inl"
#include "../simd/each_target.inl"
