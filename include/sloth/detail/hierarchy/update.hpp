#pragma once

// Computing dirty nodes: one with its ancestors, a batch, or all of them. Only `resolve_node` and
// `resolve_all` take the lock; in a const member, the callers of the rest hold it.

#include <span>

#include "../maths/frame_above.hpp"
#include "marking.hpp"
#include "slot_view.hpp"

namespace sloth::detail {

/// Small enough that a batch's matrices are still in the cache when a drain hands them out.
inline constexpr std::size_t batch_size = 512;

/// From this many nodes on, a world is taken not to fit in a core's own cache.
inline constexpr std::uint32_t large_world = 32768;

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void compute_general(HierarchyStorage<T, Axes>& in, std::uint32_t node) noexcept {
    const Signs signs = compute_world(SlotView<T, Axes>{&in, node}, in.locals[node], &in.worlds[node][0].x);
    in.states[node].publish(SlotState::of(SlotState::general | signs.bits));
}

template <Scalar T, AxisConvention Axes>
void count_computed(NodeArrays<T, Axes>& in, std::size_t listed, Skipped skipped = {}) noexcept {
    const std::size_t computed = listed - skipped.clean - skipped.dirty;
    SLOTH_DETAIL_COUNT(matrices, computed);
    in.dirty_count -= computed;
}

template <Scalar T, AxisConvention Axes>
void set_dirty_children(NodeArrays<T, Axes>& in, std::uint32_t node, bool all) noexcept {
    if (in.states[node].has(SlotState::dirty_children) != all)
        in.states[node].publish(in.states[node].with(SlotState::dirty_children, all));
}

/// Adds a path that was just computed to `CleanChildren`, so that marking can stop at each parent. `stopped`
/// says whether the parent of its first node had `dirty_children`.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void list_clean_children(NodeArrays<T, Axes>& in, std::span<const std::uint32_t> path,
                                               bool stopped) noexcept {
    CleanChildren& list = in.clean_children;
    for (const std::uint32_t node : path.subspan(stopped ? 0 : 1)) {
        const SlotLinks& links = in.links[node];
        if (links.next == 0 && links.previous == 0) continue;
        list.is_worthwhile = list.count < list.room;
        if (!list.is_worthwhile) return;
        list.nodes[list.count++] = node;
        set_dirty_children(in, links.parent, true);
    }
}

/// Computes the node and its ancestors, as far as they are dirty.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void compute_path(HierarchyStorage<T, Axes>& in, std::uint32_t node) noexcept {
    std::uint32_t* const end = in.scratch.data() + in.capacity;
    std::uint32_t* top = end;
    for (; in.states[node].has(SlotState::dirty); node = in.links[node].parent) *--top = node;
    if (top == end) return;
    const bool stopped = in.states[node].has(SlotState::dirty_children);
    set_dirty_children(in, node, false);
    count_computed(in, static_cast<std::size_t>(end - top));

    for (const std::uint32_t* first = top; first != end;) {
        const std::uint32_t* last = first;
        while (last != end && !in.states[*last].has(SlotState::general)) ++last;
        if (last != first)
            with_fastest_backend<T>(
                [&](auto backend) { compute_chain(backend, in.for_kernel(), first, last); });
        if (last != end) compute_general(in, *last++);
        first = last;
    }
    if (in.clean_children.is_worthwhile) list_clean_children(in, {top, end}, stopped);
}

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void resolve_changed(HierarchyStorage<T, Axes>& in, std::uint32_t node) noexcept {
    const LockGuard guard(in.lock);
    mark(in);
    if (!in.states[node].has(SlotState::dirty)) return;
    compute_path(in, node);
    // The next write to this node need not pass over its children again.
    if (in.links[node].first_child) set_dirty_children(in, node, true);
}

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_INLINE void resolve_node(HierarchyStorage<T, Axes>& in, std::uint32_t node) noexcept {
    if (in.has_unmarked_writes() || in.states[node].acquire().has(SlotState::dirty)) [[unlikely]]
        resolve_changed(in, node);
}

template <Output output, Scalar T, AxisConvention Axes>
Skipped run_kernel(HierarchyStorage<T, Axes>& in, std::span<const std::uint32_t> nodes, bool prefetches,
                   Mat4<T>* buffer) noexcept {
    KernelArrays<T> arrays = in.for_kernel();
    arrays.storage = &in;
    if (!in.has_jobs)
        arrays.compute_general = [](void* storage, std::uint32_t node) noexcept {
            compute_general(*static_cast<HierarchyStorage<T, Axes>*>(storage), node);
        };
    return with_fastest_backend<T>(
        [&](auto backend) { return compute_list<output>(backend, arrays, nodes, prefetches, buffer); });
}

template <Output output, Scalar T, AxisConvention Axes>
Skipped compute_rising(HierarchyStorage<T, Axes>& in, std::span<const std::uint32_t> nodes,
                       Mat4<T>* buffer) noexcept {
    // The processor's own prefetcher follows a list with few gaps, but not fast enough beyond the cache.
    const bool prefetches = nodes.back() - nodes.front() > 2 * nodes.size() || in.last_index() > large_world;
    return run_kernel<output>(in, nodes, prefetches, buffer);
}

/// Computes the dirty ones of a batch whose parents may lie anywhere. The ancestors are found and computed a
/// generation at a time, since climbing from each node in turn would wait for every miss.
template <Scalar T, AxisConvention Axes>
void compute_stragglers(HierarchyStorage<T, Axes>& in, std::span<const std::uint32_t> nodes,
                        Mat4<T>* buffer) noexcept {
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

    const Skipped skipped = run_kernel<Output::none, T>(in, std::span(list).subspan(begin), true, nullptr);
    count_computed(in, room - begin, skipped);
    if (skipped.dirty == 0 && !buffer) return;
    for (const std::uint32_t node : std::span(list).subspan(own)) {
        if (in.states[node].has(SlotState::dirty)) compute_path(in, node);
        if (buffer) buffer[node - 1] = in.worlds[node];
    }
}

/// Computes the dirty ones of these nodes, which are in rising order. With an `output`, it also stores every
/// one's matrix in `buffer`.
template <Output output = Output::none, Scalar T, AxisConvention Axes>
void compute_batch(HierarchyStorage<T, Axes>& in, std::span<const std::uint32_t> nodes,
                   Mat4<T>* buffer = nullptr) noexcept {
    mark(in);
    atomic_store<Order::release>(in.write_state, WriteState::none);
    in.clean_children.is_worthwhile = false;
    if (in.dirty_count == 0) {
        for (const std::uint32_t node : nodes) SLOTH_DETAIL_PREFETCH(&in.worlds[node]);
        if constexpr (output != Output::none)
            for (const std::uint32_t node : nodes) buffer[node - 1] = in.worlds[node];
        return;
    }
    const Skipped skipped = compute_rising<output>(in, nodes, buffer);
    count_computed(in, nodes.size(), skipped);
    if (skipped.dirty != 0) compute_stragglers(in, nodes, buffer);
}

/// Leaves just the dirty nodes in `unresolved`, and counts them.
template <Scalar T, AxisConvention Axes>
void find_dirty(NodeArrays<T, Axes>& in) noexcept {
    std::size_t count = 0;
    in.unresolved.filter_words([&](std::size_t word, std::uint64_t bits) {
        const std::uint64_t dirty = bits & bit_of_each<SlotState::dirty>(&in.states[64 * word]);
        count += bit_count(dirty);
        return dirty;
    });
    in.dirty_count = count;
}

template <Scalar T, AxisConvention Axes>
void resolve_all(HierarchyStorage<T, Axes>& in) noexcept {
    if (!in.has_unmarked_writes() && atomic_load<Order::acquire>(in.is_resolved)) return;
    const LockGuard guard(in.lock);
    mark(in);
    if (in.dirty_count != 0) {
        hand_over_changes(in);
        find_dirty(in);
        in.unresolved.template for_each_batch<batch_size>(
            [&](std::span<const std::uint32_t> nodes) { compute_batch(in, nodes); });
        in.unresolved.clear();
    }
    atomic_store<Order::release>(in.is_resolved, true);
}

}  // namespace sloth::detail
