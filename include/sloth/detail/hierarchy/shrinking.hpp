#pragma once

// Frees the memory of the slots above a hierarchy's highest node.

#include <algorithm>
#include <iterator>

#include "marking.hpp"

namespace sloth::detail {

/// Reallocates an array so that it holds at most `count` elements. It avoids `shrink_to_fit`, which does
/// nothing in libstdc++ when exceptions are disabled.
template <class Array>
void shrink_array(Array& array, std::size_t count) {
    if (array.capacity() <= count) return;
    const auto first = std::make_move_iterator(array.begin());
    array = Array(first, first + static_cast<std::ptrdiff_t>((std::min)(count, array.size())));
}

/// Implements `Hierarchy::shrink_to_fit`. If it throws, the hierarchy is still valid, but some arrays are
/// longer than necessary.
template <Scalar T, AxisConvention Axes>
void shrink(HierarchyStorage<T, Axes>& storage) {
    mark(storage);
    storage.indices.trim();
    storage.reserved = 0;
    storage.slot_count = (std::max)({storage.last_index(), storage.channels.highest_known(storage.slot_count),
                                     storage.local_channels.highest_known(storage.slot_count)});
    shrink_array(storage.padded_worlds, 0);
    shrink_array(storage.bodies, 0);
    shrink_array(storage.body_stack, 0);
    const std::size_t capacity = (std::size_t{storage.last_index()} / 64 + 1) * 64;
    if (capacity >= storage.capacity) return;

    // The removed slots lose their use counts. Raise the base above every serial number that they have
    // issued, so that no id is repeated if they are allocated again.
    storage.serial_base +=
        2 * *std::max_element(&storage.uses[capacity], storage.uses.data() + storage.capacity);
    storage.capacity = capacity;
    for (SlotSet* const set : {&storage.outdated, &storage.moved, &storage.unresolved, &storage.edited})
        set->erase_from(capacity);
    CleanChildren& list = storage.clean_children;
    const auto is_cut = [&](std::uint32_t index) { return index >= capacity; };
    list.count =
        static_cast<std::uint32_t>(std::remove_if(list.nodes, list.nodes + list.count, is_cut) - list.nodes);

    const auto cut = [&](auto&... arrays) { (shrink_array(arrays, capacity), ...); };
    cut(storage.worlds, storage.locals, storage.states, storage.flags, storage.links, storage.records,
        storage.stamps, storage.uses, storage.scratch, storage.rare, storage.poses, storage.joints);
    shrink_array(storage.seeds, capacity / 64);
}

}  // namespace sloth::detail
