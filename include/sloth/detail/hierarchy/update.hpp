#pragma once

// Computing dirty nodes: one with its ancestors, a batch, or all of them on several threads.

#include <algorithm>
#include <span>

#include "../maths/above.hpp"
#include "marking.hpp"
#include "view.hpp"

namespace sloth::detail {

/// Small enough that a batch's matrices are still in the cache when a drain hands them out.
inline constexpr std::size_t batch_size = 512;

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void compute_odd(Arrays<T, Axes>& in, std::uint32_t node) noexcept {
    const Frame<T> world = computed_frame(SlotView<T, Axes>{&in, node});
    in.worlds[node] = world.matrix;
    in.states[node] = SlotState::of(SlotState::odd | world.signs.bits);
}

template <Scalar T, AxisConvention Axes>
void count_computed(Arrays<T, Axes>& in, std::size_t listed, Skipped skipped = {}) noexcept {
    const std::size_t computed = listed - skipped.clean - skipped.dirty;
    SLOTH_DETAIL_COUNT(matrices, computed);
    in.dirty_count -= computed;
}

/// Computes the node and its ancestors, as far as they are dirty.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void compute_path(Arrays<T, Axes>& in, std::uint32_t node) noexcept {
    std::uint32_t* const end = in.scratch.data() + in.capacity;
    std::uint32_t* top = end;
    for (; in.states[node].has(SlotState::dirty); node = in.links[node].parent) *--top = node;
    in.states[node].set(SlotState::dirty_children, false);
    count_computed(in, static_cast<std::size_t>(end - top));

    while (top != end) {
        std::size_t plain = 0;
        while (top + plain != end && !in.states[top[plain]].has(SlotState::odd)) ++plain;
        in.kernel(in.for_kernel(), top, plain, 0, false);
        top += plain;
        if (top != end) compute_odd(in, *top++);
    }
}

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void resolve_changed(Arrays<T, Axes>& in, std::uint32_t node) noexcept {
    mark(in);
    if (!in.states[node].has(SlotState::dirty)) return;
    compute_path(in, node);
    // The next write to this node need not pass over its children again.
    if (in.links[node].first_child) in.states[node].set(SlotState::dirty_children, true);
}

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_INLINE void resolve_node(Arrays<T, Axes>& in, std::uint32_t node) noexcept {
    if (((in.unsettled | in.states[node].get()) & SlotState::dirty) != 0) [[unlikely]]
        resolve_changed(in, node);
}

/// The two halves of a rising list seldom depend on each other, and so can share a vector.
template <Scalar T, AxisConvention Axes>
Skipped compute_halves(Arrays<T, Axes>& in, std::span<const std::uint32_t> nodes) noexcept {
    const std::size_t half = nodes.size() / 2;
    // The processor's own prefetcher follows a list with few gaps.
    const bool scattered = nodes.back() - nodes.front() > 2 * nodes.size();
    const Skipped pairs = in.kernel(in.for_kernel(), nodes.data(), half, half, scattered);
    const Skipped last = in.kernel(in.for_kernel(), &nodes.back(), nodes.size() % 2, 0, false);
    return {pairs.clean + last.clean, pairs.dirty + last.dirty};
}

/// Computes the dirty ones of a batch whose parents may lie anywhere. The ancestors are found and computed a
/// generation at a time, since climbing from each node in turn would wait for every miss.
template <Scalar T, AxisConvention Axes>
void compute_stragglers(Arrays<T, Axes>& in, std::span<const std::uint32_t> nodes) noexcept {
    constexpr std::size_t room = 4 * batch_size;
    std::uint32_t list[room];
    std::size_t begin = room;
    const auto add_if_dirty = [&](std::uint32_t node) {
        list[begin - 1] = node;
        begin -= in.states[node].has(SlotState::dirty);
    };
    for (std::size_t i = nodes.size(); i-- > 0;) add_if_dirty(nodes[i]);
    const std::size_t own = begin;
    for (std::size_t at = room; at > begin && begin > 1;) add_if_dirty(in.links[list[--at]].parent);

    const Skipped skipped = in.kernel(in.for_kernel(), list + begin, room - begin, 0, true);
    count_computed(in, room - begin, skipped);
    if (skipped.dirty == 0) return;
    for (std::size_t at = own; at < room; ++at)
        if (in.states[list[at]].has(SlotState::dirty)) compute_path(in, list[at]);
}

/// Computes the dirty ones of these nodes.
template <Scalar T, AxisConvention Axes>
void compute_batch(Arrays<T, Axes>& in, std::span<const std::uint32_t> nodes) noexcept {
    mark(in);
    in.unsettled = 0;
    if (nodes.empty()) return;
    if (in.dirty_count == 0) {
        for (const std::uint32_t node : nodes) SLOTH_DETAIL_PREFETCH(&in.worlds[node]);
        return;
    }
    // In depth-first order, this leaves the second half waiting for nothing in the first.
    compute_path(in, in.links[nodes[nodes.size() / 2]].parent);
    const Skipped skipped = compute_halves(in, nodes);
    count_computed(in, nodes.size(), skipped);
    if (skipped.dirty != 0) compute_stragglers(in, nodes);
}

/// Leaves just the dirty nodes in `unresolved`, and returns their number.
template <Scalar T, AxisConvention Axes>
std::size_t find_dirty(Arrays<T, Axes>& in) noexcept {
    std::size_t count = 0;
    in.unresolved.filter_words([&](std::size_t word, std::uint64_t bits) {
        bits &= bit_of_each<SlotState::dirty>(&in.states[64 * word]);
        count += bit_count(bits);
        return bits;
    });
    return count;
}

template <Scalar T, AxisConvention Axes>
void resolve_all(Arrays<T, Axes>& in) noexcept {
    mark(in);
    if (in.dirty_count == 0) return;
    publish(in);
    find_dirty(in);
    in.unresolved.template for_each_batch<batch_size>(
        [&](std::span<const std::uint32_t> nodes) { compute_batch(in, nodes); });
    in.unresolved.take_words([](std::size_t, std::uint64_t) {});
}

/// One job of a parallel round. It writes only to its own 4096 indices, and of the others it reads only those
/// that were clean when the round began.
template <Scalar T, AxisConvention Axes>
void compute_group(Arrays<T, Axes>& in, std::size_t group) noexcept {
    std::uint32_t* const list = in.scratch.data() + 4096 * group;
    std::size_t count = 0;
    in.unresolved.for_each_in_group(group, [&](std::uint32_t node) {
        const std::uint32_t parent = in.links[node].parent;
        list[count] = node;
        count += (parent / 4096 == group) | !in.unresolved.contains(parent);
    });
    if (count == 0 || compute_halves(in, {list, count}).dirty == 0) return;
    // The second half may need what the first computes late.
    const std::uint32_t* const end = std::remove_if(
        list, list + count, [&](std::uint32_t node) { return !in.states[node].has(SlotState::dirty); });
    in.kernel(in.for_kernel(), list, static_cast<std::size_t>(end - list), 0, false);
}

template <Scalar T, AxisConvention Axes>
struct GroupJob {
    Arrays<T, Axes>* arrays;

    void operator()(std::size_t group) const noexcept { compute_group(*arrays, group); }
    void operator()(std::size_t begin, std::size_t end) const noexcept {
        for (; begin < end; ++begin) compute_group(*arrays, begin);
    }
};

template <Scalar T, AxisConvention Axes, class ParallelFor>
void resolve_all(Arrays<T, Axes>& in, ParallelFor& parallel_for) {
    const std::size_t groups = in.slot_count / 4096 + 1;
    publish(in);
    // A tree whose slots are in no order takes a round for each level. Rounds end when they stop paying.
    for (std::size_t before = ~std::size_t{0};
         in.dirty_count >= 8192 && in.dirty_count < before - before / 16;) {
        before = in.dirty_count;
        // In depth-first order, this leaves no group waiting for another.
        find_dirty(in);
        for (std::size_t group = 0; group < groups; ++group)
            compute_path(in, in.unresolved.first_in_group(group));
        find_dirty(in);
        const OnExit recount([&] { in.dirty_count = find_dirty(in); });
        parallel_for(groups, GroupJob<T, Axes>{&in});
    }
    resolve_all(in);
}

}  // namespace sloth::detail
