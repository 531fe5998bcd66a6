#pragma once

// Computing dirty nodes: one with its ancestors, a batch, or all of them.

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
        in.kernel(in.for_kernel(), top, plain, false);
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

template <Scalar T, AxisConvention Axes>
Skipped compute_rising(Arrays<T, Axes>& in, std::span<const std::uint32_t> nodes,
                       Mat4<T>* mirror = nullptr) noexcept {
    // The processor's own prefetcher follows a list with few gaps.
    const bool scattered = nodes.back() - nodes.front() > 2 * nodes.size();
    return in.kernel(in.for_kernel(mirror), nodes.data(), nodes.size(), scattered);
}

/// Computes the dirty ones of a batch whose parents may lie anywhere. The ancestors are found and computed a
/// generation at a time, since climbing from each node in turn would wait for every miss.
template <Scalar T, AxisConvention Axes>
void compute_stragglers(Arrays<T, Axes>& in, std::span<const std::uint32_t> nodes, Mat4<T>* mirror) noexcept {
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

    const Skipped skipped = in.kernel(in.for_kernel(), list + begin, room - begin, true);
    count_computed(in, room - begin, skipped);
    if (skipped.dirty == 0 && !mirror) return;
    for (const std::uint32_t node : std::span(list).subspan(own)) {
        if (in.states[node].has(SlotState::dirty)) compute_path(in, node);
        if (mirror) mirror[node - 1] = in.worlds[node];
    }
}

/// Computes the dirty ones of these nodes, and writes every one's matrix to its slot of `mirror`, if any.
template <Scalar T, AxisConvention Axes>
void compute_batch(Arrays<T, Axes>& in, std::span<const std::uint32_t> nodes,
                   Mat4<T>* mirror = nullptr) noexcept {
    mark(in);
    in.unsettled = 0;
    if (in.dirty_count == 0) {
        for (const std::uint32_t node : nodes) SLOTH_DETAIL_PREFETCH(&in.worlds[node]);
        if (mirror)
            for (const std::uint32_t node : nodes) mirror[node - 1] = in.worlds[node];
        return;
    }
    const Skipped skipped = compute_rising(in, nodes, mirror);
    count_computed(in, nodes.size(), skipped);
    if (skipped.dirty != 0) compute_stragglers(in, nodes, mirror);
}

/// Leaves just the dirty nodes in `unresolved`, and returns their number. `clean(word, bits)` hears of the
/// rest.
template <Scalar T, AxisConvention Axes, class Clean>
std::size_t find_dirty(Arrays<T, Axes>& in, Clean&& clean) noexcept {
    std::size_t count = 0;
    in.unresolved.filter_words([&](std::size_t word, std::uint64_t bits) {
        const std::uint64_t dirty = bits & bit_of_each<SlotState::dirty>(&in.states[64 * word]);
        clean(word, bits ^ dirty);
        count += bit_count(dirty);
        return dirty;
    });
    return count;
}

inline constexpr auto ignore_word = [](std::size_t, std::uint64_t) {};

template <Scalar T, AxisConvention Axes>
void resolve_all(Arrays<T, Axes>& in) noexcept {
    mark(in);
    if (in.dirty_count == 0) return;
    publish(in);
    find_dirty(in, ignore_word);
    in.unresolved.template for_each_batch<batch_size>(
        [&](std::span<const std::uint32_t> nodes) { compute_batch(in, nodes); });
    in.unresolved.take_words(ignore_word);
}

}  // namespace sloth::detail
