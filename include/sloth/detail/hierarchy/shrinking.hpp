#pragma once

// Giving back the memory of the slots behind the highest node.

#include <algorithm>
#include <iterator>

#include "marking.hpp"

namespace sloth::detail {

/// Not `shrink_to_fit`, which libstdc++ skips when exceptions are off.
template <class Array>
void cut_to(Array& array, std::size_t count) {
    if (array.capacity() <= count) return;
    const auto first = std::make_move_iterator(array.begin());
    array = Array(first, first + static_cast<std::ptrdiff_t>((std::min)(count, array.size())));
}

/// If it throws, some arrays are longer than they need be.
template <Scalar T, AxisConvention Axes>
void shrink(HierarchyStorage<T, Axes>& in) {
    mark(in);
    in.indices.trim();
    in.reserved = 0;
    in.slot_count = (std::max)({in.last_index(), in.channels.highest_known(in.slot_count),
                                in.local_channels.highest_known(in.slot_count)});
    cut_to(in.padded_worlds, 0);
    cut_to(in.bodies, 0);
    cut_to(in.body_stack, 0);
    const std::size_t capacity = (std::size_t{in.last_index()} / 64 + 1) * 64;
    if (capacity >= in.capacity) return;

    // These slots forget how often they were used, so later serial numbers start above all that they gave
    // out.
    in.serial_base += 2 * *std::max_element(&in.uses[capacity], in.uses.data() + in.capacity);
    in.capacity = capacity;
    for (SlotSet* const set : {&in.outdated, &in.moved, &in.unresolved, &in.edited})
        set->erase_from(capacity);
    CleanChildren& list = in.clean_children;
    const auto is_cut = [&](std::uint32_t index) { return index >= capacity; };
    list.count =
        static_cast<std::uint32_t>(std::remove_if(list.nodes, list.nodes + list.count, is_cut) - list.nodes);

    const auto cut = [&](auto&... arrays) { (cut_to(arrays, capacity), ...); };
    cut(in.worlds, in.locals, in.states, in.flags, in.links, in.records, in.stamps, in.uses, in.scratch,
        in.rare, in.poses, in.joints);
    cut_to(in.seeds, capacity / 64);
}

}  // namespace sloth::detail
