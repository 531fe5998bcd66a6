#pragma once

#include <span>

#include "arrays.hpp"

namespace sloth::detail {

/// Makes the seeds and all below them dirty, breadth first. Each step stores its candidates and advances by
/// whether they count, so the shape of the tree mispredicts no branch and many misses are under way at once.
template <Scalar T, AxisConvention Axes>
void mark_subtrees(Arrays<T, Axes>& in) noexcept {
    SlotState* const states = in.states.data();
    const auto* const links = in.links.data();
    // It holds each node at most once, as the child of a node that has just turned dirty.
    std::uint32_t* const queue = in.scratch.data();
    std::uint32_t* end = queue;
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

    // A few seeds at a time, so that each level finds the one above it still in the cache.
    in.seeds.template for_each_batch<256>([&](std::span<const std::uint32_t> nodes) {
        end = queue;
        for (const std::uint32_t node : nodes) mark(node);
        for (const std::uint32_t* at = queue; at != end; ++at) {
            const std::uint32_t node = *at, next = links[node].next;
            SLOTH_DETAIL_PREFETCH(&links[next]);
            *end = next;
            end += next != 0;
            mark(node);
            in.moved.insert(node);
        }
    });
    in.dirty_count += marked;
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
    const bool all = count == in.size;
    if (all) {
        in.dirty_count = count;
    } else {
        mark_subtrees(in);
    }
    in.seeds.take_words([&](std::size_t word, std::uint64_t bits) {
        in.moved.insert_word(word, bits);
        if (!all) return;
        SlotState* const states = &in.states[64 * word];
        if (bits == ~std::uint64_t{0}) {
            for (int i = 0; i < 64; ++i) states[i] = states[i].made_dirty();
        } else {
            for_each_bit(0, bits, [&](std::uint32_t i) { states[i] = states[i].made_dirty(); });
        }
    });
    in.unsettled = 1;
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
