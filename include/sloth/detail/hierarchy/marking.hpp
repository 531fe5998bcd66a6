#pragma once

// Marking: propagating the dirty flag from the written nodes, called *seeds*, to all their descendants. In a
// const member, the caller must hold the lock. Readers that take no lock do not look at the states while any
// write is unmarked.

#include <span>

#include "storage.hpp"

namespace sloth::detail {

/// Marks the seeds and all their descendants dirty, breadth first. The caller adds the seeds themselves to
/// `moved`.
///
/// The queue is branchless: each step always stores its candidate, and advances the tail only if the
/// candidate is needed. So the shape of the tree causes no branch mispredictions, and many cache misses are
/// in flight at once.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void mark_subtrees(NodeArrays<T, Axes>& storage,
                                         std::span<const std::uint32_t> seeds) noexcept {
    SlotState* const states = storage.states.data();
    const SlotLinks* const links = storage.links.data();
    // The queue cannot overflow: a node enters it at most once, when its parent has just become dirty.
    std::uint32_t* head = storage.scratch.data();
    std::uint32_t* tail = head;
    std::size_t marked = 0;
    const auto mark = [&](std::uint32_t node) {
        SLOTH_DETAIL_VISIT();
        const SlotState before = states[node];
        const std::uint32_t child = links[node].first_child;
        states[node] = before.made_dirty();
        marked += !before.has(SlotState::dirty);
        SLOTH_DETAIL_PREFETCH(&links[child]);
        *tail = child;
        tail += (child != 0) & !before.has(SlotState::stops_marking);
    };

    for (std::size_t i = 0; i < seeds.size(); ++i) {
        if (i + 24 < seeds.size()) SLOTH_DETAIL_PREFETCH(&links[seeds[i + 24]]);
        mark(seeds[i]);
    }
    for (; head != tail; ++head) {
        const std::uint32_t node = *head, next = links[node].next;
        SLOTH_DETAIL_PREFETCH(&links[next]);
        *tail = next;
        tail += next != 0;
        mark(node);
        storage.moved.insert(node);
    }
    storage.dirty_count += marked;
    if (static_cast<std::size_t>(tail - storage.scratch.data()) > marked + CleanChildren::capacity)
        storage.clean_children.is_worthwhile = true;
}

/// Marks the subtrees of the seeds in `words`. It takes a few hundred seeds at a time, so that each level of
/// the tree finds the level above it still in the cache.
template <Scalar T, AxisConvention Axes>
void mark_from_seeds(NodeArrays<T, Axes>& storage, std::span<const SlotWord> words) noexcept {
    constexpr std::size_t seeds_per_batch = 256;
    std::uint32_t seeds[seeds_per_batch + 64];
    std::size_t count = 0;
    for (const auto& [word, bits] : words) {
        storage.moved.insert_word(word, bits);
        for_each_bit(word, bits, [&](std::uint32_t node) { seeds[count++] = node; });
        if (count >= seeds_per_batch) mark_subtrees(storage, {seeds, std::exchange(count, 0)});
    }
    if (count != 0) mark_subtrees(storage, {seeds, count});
}

/// Marks the written nodes in one block of 64 dirty, but not their descendants.
template <Scalar T, AxisConvention Axes>
void mark_word(NodeArrays<T, Axes>& storage, std::size_t word) noexcept {
    SlotState* const states = &storage.states[64 * word];
    const std::uint64_t bits = bit_of_each<SlotState::written>(states);
    storage.moved.insert_word(word, bits);
    storage.dirty_count += bit_count(bits & ~bit_of_each<SlotState::dirty>(states));
    for (int i = 0; i < 64; ++i) {
        const unsigned before = states[i].get();
        states[i] = SlotState::of(before >= SlotState::written ? states[i].made_dirty().get() : before);
    }
}

/// Marks by scanning every node in index order, and copying the `written` flag from its parent. With many
/// seeds, this is faster than following links. The scan can miss a node whose index is lower than its
/// parent's, so it returns the missed nodes as seeds for `mark_from_seeds`.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE std::span<const SlotWord> mark_in_index_order(NodeArrays<T, Axes>& storage) noexcept {
    SlotState* const states = storage.states.data();
    const SlotLinks* const links = storage.links.data();
    std::uint32_t* before_parent = storage.scratch.data();
    for (std::uint32_t node = 1, last = storage.last_index(); node <= last; ++node) {
        const std::uint32_t parent = links[node].parent;
        states[node] = SlotState::of(states[node].get() | states[parent].get(SlotState::written));
        *before_parent = node;
        before_parent += parent > node;
    }
    std::size_t count = 0;
    for (const std::uint32_t node : std::span(storage.scratch.data(), before_parent)) {
        if (count == 0 || storage.seeds[count - 1].word != node / 64) storage.seeds[count++] = {node / 64, 0};
        const bool missed = (states[links[node].parent].get() & ~states[node].get()) >= SlotState::written;
        storage.seeds[count - 1].bits |= std::uint64_t{missed} << node % 64;
    }
    for (std::size_t word = 0; word <= storage.last_index() / 64; ++word) mark_word(storage, word);
    return {storage.seeds.data(), count};
}

/// Marks the nodes in `CleanChildren` whose parents have become dirty, because `mark_subtrees` skips them.
/// Also drops the entries that are no longer needed.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void mark_clean_children(NodeArrays<T, Axes>& storage) noexcept {
    CleanChildren& list = storage.clean_children;
    for (std::uint32_t before = 0; before != list.count;) {
        before = std::exchange(list.count, 0);
        for (const std::uint32_t node : std::span(list.nodes, before)) {
            const SlotState parent = storage.states[storage.links[node].parent];
            if (parent.has(SlotState::dirty)) {
                storage.moved.insert(node);
                mark_subtrees(storage, {&node, 1});
            } else if (parent.has(SlotState::dirty_children) && !storage.states[node].has(SlotState::dirty)) {
                list.nodes[list.count++] = node;
            }
        }
    }
}

/// Marks the subtrees of the nodes in `outdated`, always by following links. `mark_word` is not safe here: it
/// also stores to the states of unaffected nodes, which another job may be reading.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void mark_outdated(NodeArrays<T, Axes>& storage) noexcept {
    std::size_t words = 0;
    storage.outdated.take_words([&](std::size_t word, std::uint64_t bits) {
        storage.seeds[words++] = {word, bits};
    });
    mark_from_seeds(storage, {storage.seeds.data(), words});
    storage.any_outdated = false;
}

/// Marks the subtrees of all written and outdated nodes, by whichever method suits the number of seeds.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void mark_written(NodeArrays<T, Axes>& storage) noexcept {
    std::size_t words = 0, nodes = 0;
    storage.written.collect([&](std::size_t group, std::uint64_t found) {
        for_each_bit(group, found, [&](std::size_t word) {
            storage.seeds[words] = {word, bit_of_each<SlotState::written>(&storage.states[64 * word])};
            if (storage.tracks_edits) storage.edited.insert_word(word, storage.seeds[words].bits);
            nodes += bit_count(storage.seeds[words++].bits);
        });
    });
    const std::span<const SlotWord> seeds(storage.seeds.data(), words);
    if (nodes == storage.indices.used()) {
        // Every node was written, so there is no need to follow links.
        for (const SlotWord& seed : seeds) mark_word(storage, seed.word);
    } else {
        mark_from_seeds(
            storage, nodes > 64 && nodes > storage.last_index() / 16 ? mark_in_index_order(storage) : seeds);
    }
    if (storage.any_outdated) mark_outdated(storage);
    if (storage.clean_children.count != 0) mark_clean_children(storage);
    atomic_store<Order::relaxed>(storage.is_resolved, false);
    atomic_store<Order::release>(storage.write_state, WriteState::marked);
}

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_INLINE void mark(NodeArrays<T, Axes>& storage) noexcept {
    if (storage.write_state == WriteState::unmarked) mark_written(storage);
}

/// Marks a written node's subtree immediately, which is cheaper than posting the node and marking it later.
/// If other writes are already waiting to be marked, it only posts the node. The caller must have exclusive
/// access to the hierarchy.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_INLINE void mark_at_once(NodeArrays<T, Axes>& storage, std::uint32_t node) noexcept {
    if (storage.write_state == WriteState::unmarked) return storage.post(node);
    storage.moved.insert(node);
    storage.is_resolved = false;
    storage.write_state = WriteState::marked;
    const SlotState before = storage.states[node];
    if (before.has(SlotState::dirty)) return;
    if (storage.links[node].first_child == 0 ||
        (before.has(SlotState::dirty_children) && storage.clean_children.count == 0)) {
        storage.states[node] = before.made_dirty();
        ++storage.dirty_count;
        return;
    }
    const std::uint32_t seed = node;
    mark_subtrees(storage, {&seed, 1});
    if (storage.clean_children.count != 0) mark_clean_children(storage);
}

/// Marks any pending writes, and then empties `moved` into the channels and `unresolved`.
template <Scalar T, AxisConvention Axes>
void hand_over_changes(HierarchyStorage<T, Axes>& storage) noexcept {
    mark(storage);
    storage.moved.take_words([&](std::size_t word, std::uint64_t bits) {
        storage.channels.change_word(word, bits);
        storage.unresolved.insert_word(word, bits);
    });
}

}  // namespace sloth::detail
