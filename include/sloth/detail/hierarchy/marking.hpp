#pragma once

#include <bit>

#include "arrays.hpp"

namespace sloth::detail {

/// Makes the written nodes and all below them dirty, breadth first. Each step stores its candidates and
/// advances by whether they count, so the shape of the tree mispredicts no branch and many misses are under
/// way at once.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void mark_written(Arrays<T, Axes>& in) noexcept {
    SlotState* const states = in.states.data();
    const auto* const links = in.links.data();
    // It holds each node at most once, as the child of a node that has just turned dirty.
    std::uint32_t* const queue = in.scratch.data();
    std::size_t end = 0, marked = 0, written = 0;
    const auto mark = [&](std::uint32_t node) {
        const SlotState before = states[node];
        states[node].assign(before.get(SlotState::odd) | SlotState::dirty);
        marked += !before.has(SlotState::dirty);
        const std::uint32_t child = links[node].first_child;
        queue[end] = child;
        end += (child != 0) & !before.has(SlotState::stops_marking);
    };

    in.written.collect([&](std::size_t word, std::uint64_t bits) {
        in.moved.insert_word(word, bits);
        if (bits == ~std::uint64_t{0})
            written += 64;
        else
            for_each_bit(word, bits, [&](std::uint32_t) { ++written; });
        for_each_bit(word, bits, mark);
    });
    for (std::size_t at = 0; at < end && written < in.size; ++at) {
        const std::uint32_t node = queue[at], next = links[node].next;
        queue[end] = next;
        end += next != 0;
        mark(node);
        in.moved.insert(node);
    }
    in.dirty_count += marked;
    in.any_written = 0;
}

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_INLINE void mark(Arrays<T, Axes>& in) noexcept {
    if (in.any_written != 0) mark_written(in);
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
