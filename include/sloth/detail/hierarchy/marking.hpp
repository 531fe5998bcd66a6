#pragma once

#include <span>

#include "arrays.hpp"

namespace sloth::detail {

/// Makes the seeds and all below them dirty, breadth first. Each step stores its candidates and advances by
/// whether they count, so the shape of the tree mispredicts no branch and many misses are under way at once.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void mark_subtrees(Arrays<T, Axes>& in, std::span<const std::uint32_t> seeds) noexcept {
    SlotState* const states = in.states.data();
    const SlotLinks* const links = in.links.data();
    // It holds each node at most once, as the child of a node that has just turned dirty.
    std::uint32_t* at = in.scratch.data();
    std::uint32_t* end = at;
    std::size_t marked = 0;
    const auto mark = [&](std::uint32_t node) {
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
}

/// When every node is a seed, no link needs following.
template <Scalar T, AxisConvention Axes>
void mark_every_node(Arrays<T, Axes>& in) noexcept {
    in.dirty_count = in.size;
    in.seeds.take_words([&](std::size_t word, std::uint64_t bits) {
        in.moved.insert_word(word, bits);
        SlotState* const states = &in.states[64 * word];
        if (bits == ~std::uint64_t{0}) {
            for (int i = 0; i < 64; ++i) states[i] = states[i].made_dirty();
        } else {
            for_each_bit(0, bits, [&](std::uint32_t i) { states[i] = states[i].made_dirty(); });
        }
    });
}

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void mark_written(Arrays<T, Axes>& in) noexcept {
    std::size_t count = 0;
    in.written.collect([&](std::size_t group, std::uint64_t words) {
        for_each_bit(group, words, [&](std::size_t word) {
            const std::uint64_t bits = bit_of_each<SlotState::written>(&in.states[64 * word]);
            in.seeds.insert_word(word, bits);
            count += bit_count(bits);
        });
    });
    in.unsettled = 1;
    if (count == in.size) return mark_every_node(in);

    // A few seeds at a time, so that each level finds the one above it still in the cache.
    constexpr std::size_t enough = 256;
    std::uint32_t seeds[enough + 64];
    count = 0;
    in.seeds.take_words([&](std::size_t word, std::uint64_t bits) {
        in.moved.insert_word(word, bits);
        for_each_bit(word, bits, [&](std::uint32_t node) { seeds[count++] = node; });
        if (count >= enough) mark_subtrees(in, {seeds, std::exchange(count, 0)});
    });
    mark_subtrees(in, {seeds, count});
}

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_INLINE void mark(Arrays<T, Axes>& in) noexcept {
    if (in.unsettled > 1) mark_written(in);
}

/// Hands all changes so far to the channels and to the next update.
template <Scalar T, AxisConvention Axes>
void publish(Arrays<T, Axes>& in) noexcept {
    mark(in);
    in.moved.take_words([&](std::size_t word, std::uint64_t bits) {
        in.channels.insert_word(word, bits);
        in.unresolved.insert_word(word, bits);
    });
}

}  // namespace sloth::detail
