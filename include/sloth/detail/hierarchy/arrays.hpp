#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../node_id.hpp"
#include "../changes/channels.hpp"
#include "../changes/slot_flags.hpp"
#include "../maths/view.hpp"
#include "../simd/line_allocator.hpp"
#include "kernels.hpp"

namespace sloth::detail {

/// A hierarchy's nodes, by index: the slot plus 1. Index 0 is no node, and the clean identity above the
/// roots.
///
/// A change travels from `written` to the states and `moved` at the next read, and on to the channels and
/// `unresolved` at the next drain or update. Once nothing is left in `written`:
/// - the descendants of a dirty node are all dirty;
/// - a dirty node is in `moved`, or else in `unresolved` and pending on every channel.
template <Scalar T, AxisConvention Axes>
struct Arrays {
    LineVector<Mat4<T>> worlds;
    std::vector<PackedTrs<T>> locals;
    std::vector<SlotState> states;
    std::vector<LocalFlags> flags;
    std::vector<SlotLinks> links;
    std::vector<SlotRecord> records;
    std::vector<Stamp> stamps;
    std::vector<std::uint32_t> scratch;  ///< Marking's queue, a read's stack, or a parallel update's lists.

    // Empty until a node needs them.
    std::vector<RareParts<T, Axes>> rare;
    std::vector<Bridge<T>*> bridges;

    SlotFlags<2> written;  ///< By word of 64 states.
    SlotSet seeds, moved, unresolved;
    Channels channels;

    std::size_t capacity = 0;  ///< A multiple of 64.
    std::uint32_t slot_count = 0, slot_limit = no_slot - 64, size = 0, first_free = 0;
    std::size_t dirty_count = 0;

    /// All bits while `written` holds a node. Marking leaves the lowest, to tell a drain that its batch is
    /// stale.
    unsigned char unsettled = 0;

    /// While a drain hands out references, growth leaves the old matrices here.
    std::vector<LineVector<Mat4<T>>>* outgrown = nullptr;

    NodeKernel<T> kernel = nullptr;

    SLOTH_DETAIL_INLINE bool contains(NodeId id) const noexcept {
        if (id.slot() >= slot_count) [[unlikely]]
            return false;
        if (static_cast<std::uint32_t>(stamps[id.index_]) == id.generation_) [[likely]]
            return true;
        return records[id.index_].generation == id.generation_;
    }
    bool is_live(std::uint32_t index) const noexcept { return records[index].generation % 2 == 1; }

    /// 0 for a stale id.
    std::uint32_t index_of(NodeId id) const noexcept { return contains(id) ? id.index_ : 0; }

    /// For a free slot, that of its last node.
    NodeId id_of(std::uint32_t index) const noexcept { return {index, (records[index].generation - 1) | 1}; }

    /// For each creation and destruction. Gives 0 once the slot has used up its generations.
    std::uint32_t next_generation(std::uint32_t index) noexcept {
        const std::uint32_t generation = ++records[index].generation;
        stamps[index] = static_cast<Stamp>(generation <= 0xFF ? generation : 0);
        return generation;
    }

    /// Notes a write. Safe for different nodes at the same time.
    SLOTH_DETAIL_INLINE void post(std::uint32_t index) noexcept {
        states[index].set(SlotState::written, true);
        if (written.inbox().post(index / 64)) raise_flag(unsettled);
    }

    KernelArrays<T> for_kernel(Mat4<T>* mirror = nullptr) noexcept {
        return {locals.data(), links.data(), states.data(), worlds.data(), mirror};
    }

    /// Makes room for `count` slots. If it throws, some arrays are longer than they need be.
    void reserve(std::size_t count) {
        if (count < capacity) return;
        const std::size_t wanted = ((count < slot_limit ? count : slot_limit) / 64 + 1) * 64;
        const auto grow = [&](auto&... arrays) { ((arrays.reserve(wanted), arrays.resize(wanted)), ...); };
        if (outgrown) worlds.swap(outgrown->emplace_back(worlds));
        worlds.reserve(wanted);
        worlds.resize(wanted, Mat4<T>(T(1)));
        grow(locals, states, flags, links, records, stamps, scratch);
        if (!rare.empty()) grow(rare);
        if (!bridges.empty()) grow(bridges);
        written.grow(wanted / 64);
        for (SlotSet* set : {&seeds, &moved, &unresolved}) set->grow(wanted);
        channels.grow(wanted);
        if (!kernel) kernel = with_fastest_backend<T>([](auto backend) { return node_kernel(backend); });
        capacity = wanted;
    }

    void add_rare_parts() {
        if (rare.empty()) rare.resize(capacity);
    }

    /// With the rare parts, so that the end of a pose need not allocate.
    void add_bridges() {
        add_rare_parts();
        if (bridges.empty()) bridges.resize(capacity);
    }
};

}  // namespace sloth::detail
