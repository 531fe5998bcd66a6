#pragma once

// From the nodes that were written to all that lie below them. In a const member, the caller holds the lock,
// and readers keep away from the states while writes are unmarked.

#include <span>

#include "storage.hpp"

namespace sloth::detail {

/// Makes the seeds and all below them dirty, breadth first. Each step stores its candidates and advances by
/// whether they count, so the shape of the tree mispredicts no branch and many misses are under way at once.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void mark_subtrees(NodeArrays<T, Axes>& in,
                                         std::span<const std::uint32_t> seeds) noexcept {
    SlotState* const states = in.states.data();
    const SlotLinks* const links = in.links.data();
    // It holds each node at most once, as the child of a node that has just turned dirty.
    std::uint32_t* at = in.scratch.data();
    std::uint32_t* end = at;
    std::size_t marked = 0;
    const auto mark = [&](std::uint32_t node) {
        SLOTH_DETAIL_VISIT();
        const SlotState before = states[node];
        const std::uint32_t child = links[node].first_child;
        states[node] = before.made_dirty();
        marked += !before.has(SlotState::dirty);
        SLOTH_DETAIL_PREFETCH(&links[child]);
        *end = child;
        end += (child != 0) & !before.has(SlotState::stops_marking);
    };

    for (std::size_t i = 0; i < seeds.size(); ++i) {
        if (i + 24 < seeds.size()) SLOTH_DETAIL_PREFETCH(&links[seeds[i + 24]]);
        mark(seeds[i]);
    }
    for (; at != end; ++at) {
        const std::uint32_t node = *at, next = links[node].next;
        SLOTH_DETAIL_PREFETCH(&links[next]);
        *end = next;
        end += next != 0;
        mark(node);
        in.moved.insert(node);
    }
    in.dirty_count += marked;
    if (static_cast<std::size_t>(end - in.scratch.data()) > marked + CleanChildren::room)
        in.clean_children.is_worthwhile = true;
}

/// A few seeds at a time, so that each level finds the one above it still in the cache.
template <Scalar T, AxisConvention Axes>
void mark_from_seeds(NodeArrays<T, Axes>& in, std::span<const SlotWord> words) noexcept {
    constexpr std::size_t enough = 256;
    std::uint32_t seeds[enough + 64];
    std::size_t count = 0;
    for (const auto& [word, bits] : words) {
        in.moved.insert_word(word, bits);
        for_each_bit(word, bits, [&](std::uint32_t node) { seeds[count++] = node; });
        if (count >= enough) mark_subtrees(in, {seeds, std::exchange(count, 0)});
    }
    if (count != 0) mark_subtrees(in, {seeds, count});
}

/// Makes the written nodes of a word dirty, and none below them.
template <Scalar T, AxisConvention Axes>
void mark_word(NodeArrays<T, Axes>& in, std::size_t word) noexcept {
    SlotState* const states = &in.states[64 * word];
    const std::uint64_t bits = bit_of_each<SlotState::written>(states);
    in.moved.insert_word(word, bits);
    in.dirty_count += bit_count(bits & ~bit_of_each<SlotState::dirty>(states));
    for (int i = 0; i < 64; ++i) {
        const unsigned before = states[i].get();
        states[i] = SlotState::of(before >= SlotState::written ? states[i].made_dirty().get() : before);
    }
}

/// With many seeds, asking every slot about its parent beats following links. That misses the nodes which lie
/// before their parents, and leaves those as the seeds.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE std::span<const SlotWord> mark_rising(NodeArrays<T, Axes>& in) noexcept {
    SlotState* const states = in.states.data();
    const SlotLinks* const links = in.links.data();
    std::uint32_t* early = in.scratch.data();
    for (std::uint32_t node = 1, last = in.last_index(); node <= last; ++node) {
        const std::uint32_t parent = links[node].parent;
        states[node] = SlotState::of(states[node].get() | states[parent].get(SlotState::written));
        *early = node;
        early += parent > node;
    }
    std::size_t count = 0;
    for (const std::uint32_t node : std::span(in.scratch.data(), early)) {
        if (count == 0 || in.seeds[count - 1].word != node / 64) in.seeds[count++] = {node / 64, 0};
        const bool missed = (states[links[node].parent].get() & ~states[node].get()) >= SlotState::written;
        in.seeds[count - 1].bits |= std::uint64_t{missed} << node % 64;
    }
    for (std::size_t word = 0; word <= in.last_index() / 64; ++word) mark_word(in, word);
    return {in.seeds.data(), count};
}

/// Marks the `CleanChildren` of dirty parents, which `mark_subtrees` has skipped.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void mark_clean_children(NodeArrays<T, Axes>& in) noexcept {
    CleanChildren& list = in.clean_children;
    for (std::uint32_t before = 0; before != list.count;) {
        before = std::exchange(list.count, 0);
        for (const std::uint32_t node : std::span(list.nodes, before)) {
            const SlotState parent = in.states[in.links[node].parent];
            if (parent.has(SlotState::dirty)) {
                in.moved.insert(node);
                mark_subtrees(in, {&node, 1});
            } else if (parent.has(SlotState::dirty_children) && !in.states[node].has(SlotState::dirty)) {
                list.nodes[list.count++] = node;
            }
        }
    }
}

/// This only follows links. Unlike `mark_word`, it stores to no state of a node that stays where it is, which
/// another job may be reading.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void mark_outdated(NodeArrays<T, Axes>& in) noexcept {
    std::size_t words = 0;
    in.outdated.take_words([&](std::size_t word, std::uint64_t bits) { in.seeds[words++] = {word, bits}; });
    mark_from_seeds(in, {in.seeds.data(), words});
    in.any_outdated = false;
}

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void mark_written(NodeArrays<T, Axes>& in) noexcept {
    std::size_t words = 0, nodes = 0;
    in.written.collect([&](std::size_t group, std::uint64_t found) {
        for_each_bit(group, found, [&](std::size_t word) {
            in.seeds[words] = {word, bit_of_each<SlotState::written>(&in.states[64 * word])};
            if (in.notes_edits) in.edited.insert_word(word, in.seeds[words].bits);
            nodes += bit_count(in.seeds[words++].bits);
        });
    });
    const std::span<const SlotWord> seeds(in.seeds.data(), words);
    if (nodes == in.indices.used()) {
        // When every node is a seed, no link needs following.
        for (const SlotWord& seed : seeds) mark_word(in, seed.word);
    } else {
        mark_from_seeds(in, nodes > 64 && nodes > in.last_index() / 16 ? mark_rising(in) : seeds);
    }
    if (in.any_outdated) mark_outdated(in);
    if (in.clean_children.count != 0) mark_clean_children(in);
    atomic_store<Order::relaxed>(in.is_resolved, false);
    atomic_store<Order::release>(in.write_state, WriteState::marked);
}

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_INLINE void mark(NodeArrays<T, Axes>& in) noexcept {
    if (in.write_state == WriteState::unmarked) mark_written(in);
}

/// In place of posting the node and marking, for a caller that has the hierarchy to itself.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_INLINE void mark_at_once(NodeArrays<T, Axes>& in, std::uint32_t node) noexcept {
    if (in.write_state == WriteState::unmarked) return in.post(node);
    in.moved.insert(node);
    in.is_resolved = false;
    in.write_state = WriteState::marked;
    const SlotState before = in.states[node];
    if (before.has(SlotState::dirty)) return;
    if (in.links[node].first_child == 0 ||
        (before.has(SlotState::dirty_children) && in.clean_children.count == 0)) {
        in.states[node] = before.made_dirty();
        ++in.dirty_count;
        return;
    }
    const std::uint32_t seed = node;
    mark_subtrees(in, {&seed, 1});
    if (in.clean_children.count != 0) mark_clean_children(in);
}

/// Hands all changes so far to the channels and to the next update.
template <Scalar T, AxisConvention Axes>
void hand_over_changes(HierarchyStorage<T, Axes>& in) noexcept {
    mark(in);
    in.moved.take_words([&](std::size_t word, std::uint64_t bits) {
        in.channels.change_word(word, bits);
        in.unresolved.insert_word(word, bits);
    });
}

}  // namespace sloth::detail
