#pragma once

// Computes the world matrices of dirty nodes: one node with its ancestors, a batch of nodes, or all of them.
// The functions named `resolve_*` take the lock themselves. In a const member, the caller of any other
// function must hold it.

#include <span>

#include "../maths/frame_above.hpp"
#include "marking.hpp"
#include "slot_view.hpp"

namespace sloth::detail {

/// The number of nodes in a batch. It is small enough that the batch's matrices are still in the cache when a
/// drain reports them.
inline constexpr std::size_t batch_size = 512;

/// A hierarchy with more nodes than this is assumed not to fit in one core's private cache.
inline constexpr std::uint32_t large_world = 32768;

/// Computes a general node (see `SlotState::general`) whose parent is clean.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void compute_general(HierarchyStorage<T, Axes>& storage, std::uint32_t node) noexcept {
    const Signs signs =
        compute_world(SlotView<T, Axes>{&storage, node}, storage.locals[node], &storage.worlds[node][0].x);
    storage.states[node].publish(SlotState::of(SlotState::general | signs.bits));
}

/// Lowers `dirty_count` by the number of listed nodes that were computed.
template <Scalar T, AxisConvention Axes>
void count_computed(NodeArrays<T, Axes>& storage, std::size_t listed, Skipped skipped = {}) noexcept {
    const std::size_t computed = listed - skipped.clean - skipped.dirty;
    SLOTH_DETAIL_COUNT(matrices, computed);
    storage.dirty_count -= computed;
}

template <Scalar T, AxisConvention Axes>
void set_dirty_children(NodeArrays<T, Axes>& storage, std::uint32_t node, bool value) noexcept {
    if (storage.states[node].has(SlotState::dirty_children) != value)
        storage.states[node].publish(storage.states[node].with(SlotState::dirty_children, value));
}

/// Adds the nodes of a path that was just computed to `CleanChildren`, so that marking can stop at each of
/// their parents. `path` runs from the top down. Its first node may have clean siblings, so that node is
/// listed only if its parent `had_dirty_children`.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void list_clean_children(NodeArrays<T, Axes>& storage,
                                               std::span<const std::uint32_t> path,
                                               bool had_dirty_children) noexcept {
    CleanChildren& list = storage.clean_children;
    for (const std::uint32_t node : path.subspan(had_dirty_children ? 0 : 1)) {
        const SlotLinks& links = storage.links[node];
        if (links.next == 0 && links.previous == 0) continue;
        list.is_worthwhile = list.count < list.capacity;
        if (!list.is_worthwhile) return;
        list.nodes[list.count++] = node;
        set_dirty_children(storage, links.parent, true);
    }
}

/// Computes the node and its dirty ancestors, from the top down. Does nothing if the node is clean.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void compute_path(HierarchyStorage<T, Axes>& storage, std::uint32_t node) noexcept {
    std::uint32_t* const end = storage.scratch.data() + storage.capacity;
    std::uint32_t* top = end;
    for (; storage.states[node].has(SlotState::dirty); node = storage.links[node].parent) *--top = node;
    if (top == end) return;
    const bool had_dirty_children = storage.states[node].has(SlotState::dirty_children);
    set_dirty_children(storage, node, false);
    count_computed(storage, static_cast<std::size_t>(end - top));

    for (const std::uint32_t* first = top; first != end;) {
        const std::uint32_t* last = first;
        while (last != end && !storage.states[*last].has(SlotState::general)) ++last;
        if (last != first)
            with_fastest_backend<T>(
                [&](auto backend) { compute_chain(backend, storage.for_kernel(), first, last); });
        if (last != end) compute_general(storage, *last++);
        first = last;
    }
    if (storage.clean_children.is_worthwhile) list_clean_children(storage, {top, end}, had_dirty_children);
}

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_NOINLINE void resolve_changed(HierarchyStorage<T, Axes>& storage, std::uint32_t node) noexcept {
    const LockGuard guard(storage.lock);
    mark(storage);
    if (!storage.states[node].has(SlotState::dirty)) return;
    compute_path(storage, node);
    // The children are still dirty, so the next write to this node does not need to visit them.
    if (storage.links[node].first_child) set_dirty_children(storage, node, true);
}

/// Brings one node's world matrix up to date. It takes no lock if the node is clean and no write is waiting
/// to be marked.
template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_INLINE void resolve_node(HierarchyStorage<T, Axes>& storage, std::uint32_t node) noexcept {
    if (storage.has_unmarked_writes() || storage.states[node].acquire().has(SlotState::dirty)) [[unlikely]]
        resolve_changed(storage, node);
}

template <Output output, Scalar T, AxisConvention Axes>
Skipped run_kernel(HierarchyStorage<T, Axes>& storage, std::span<const std::uint32_t> nodes, bool prefetches,
                   Mat4<T>* buffer) noexcept {
    KernelArrays<T> arrays = storage.for_kernel();
    arrays.storage = &storage;
    if (!storage.has_jobs)
        arrays.compute_general = [](void* context, std::uint32_t node) noexcept {
            compute_general(*static_cast<HierarchyStorage<T, Axes>*>(context), node);
        };
    return with_fastest_backend<T>(
        [&](auto backend) { return compute_list<output>(backend, arrays, nodes, prefetches, buffer); });
}

/// Runs the kernel over a list of nodes, which must be in ascending order and not empty.
template <Output output, Scalar T, AxisConvention Axes>
Skipped compute_sorted(HierarchyStorage<T, Axes>& storage, std::span<const std::uint32_t> nodes,
                       Mat4<T>* buffer) noexcept {
    // The hardware prefetcher can follow a list with few gaps, but is too slow once the world exceeds the
    // cache.
    const bool prefetches =
        nodes.back() - nodes.front() > 2 * nodes.size() || storage.last_index() > large_world;
    return run_kernel<output>(storage, nodes, prefetches, buffer);
}

/// Computes the *stragglers* of a batch: the nodes that the kernel skipped because their parents were not
/// ready. It gathers their dirty ancestors one generation at a time, because climbing from each node in turn
/// would wait for every cache miss. Whatever the kernel skips again is left to `compute_path`.
template <Scalar T, AxisConvention Axes>
void compute_stragglers(HierarchyStorage<T, Axes>& storage, std::span<const std::uint32_t> nodes,
                        Mat4<T>* buffer) noexcept {
    constexpr std::size_t capacity = 4 * batch_size;
    std::uint32_t list[capacity];
    std::size_t begin = capacity;
    const auto add_if_dirty = [&](std::uint32_t node) {
        list[begin - 1] = node;
        begin -= storage.states[node].has(SlotState::dirty);
    };
    for (std::size_t i = nodes.size(); i-- > 0;) add_if_dirty(nodes[i]);
    const std::size_t batch_begin = begin;
    for (std::size_t at = capacity; at > begin && begin > 1;) add_if_dirty(storage.links[list[--at]].parent);

    const Skipped skipped =
        run_kernel<Output::none, T>(storage, std::span(list).subspan(begin), true, nullptr);
    count_computed(storage, capacity - begin, skipped);
    if (skipped.dirty == 0 && !buffer) return;
    for (const std::uint32_t node : std::span(list).subspan(batch_begin)) {
        if (storage.states[node].has(SlotState::dirty)) compute_path(storage, node);
        if (buffer) buffer[node - 1] = storage.worlds[node];
    }
}

/// Computes the dirty nodes in `nodes`, which must be in ascending order. Unless `output` is `none`, it also
/// stores the matrix of every listed node in `buffer`.
template <Output output = Output::none, Scalar T, AxisConvention Axes>
void compute_batch(HierarchyStorage<T, Axes>& storage, std::span<const std::uint32_t> nodes,
                   Mat4<T>* buffer = nullptr) noexcept {
    mark(storage);
    atomic_store<Order::release>(storage.write_state, WriteState::none);
    storage.clean_children.is_worthwhile = false;
    if (storage.dirty_count == 0) {
        for (const std::uint32_t node : nodes) SLOTH_DETAIL_PREFETCH(&storage.worlds[node]);
        if constexpr (output != Output::none)
            for (const std::uint32_t node : nodes) buffer[node - 1] = storage.worlds[node];
        return;
    }
    const Skipped skipped = compute_sorted<output>(storage, nodes, buffer);
    count_computed(storage, nodes.size(), skipped);
    if (skipped.dirty != 0) compute_stragglers(storage, nodes, buffer);
}

/// Removes the clean nodes from `unresolved`, and sets `dirty_count` to the number that remain.
template <Scalar T, AxisConvention Axes>
void find_dirty(NodeArrays<T, Axes>& storage) noexcept {
    std::size_t count = 0;
    storage.unresolved.filter_words([&](std::size_t word, std::uint64_t bits) {
        const std::uint64_t dirty = bits & bit_of_each<SlotState::dirty>(&storage.states[64 * word]);
        count += bit_count(dirty);
        return dirty;
    });
    storage.dirty_count = count;
}

template <Scalar T, AxisConvention Axes>
void resolve_all(HierarchyStorage<T, Axes>& storage) noexcept {
    if (!storage.has_unmarked_writes() && atomic_load<Order::acquire>(storage.is_resolved)) return;
    const LockGuard guard(storage.lock);
    mark(storage);
    if (storage.dirty_count != 0) {
        hand_over_changes(storage);
        find_dirty(storage);
        storage.unresolved.template for_each_batch<batch_size>(
            [&](std::span<const std::uint32_t> nodes) { compute_batch(storage, nodes); });
        storage.unresolved.clear();
    }
    atomic_store<Order::release>(storage.is_resolved, true);
}

}  // namespace sloth::detail
