#pragma once

// Computes dirty nodes on the user's job system, in *rounds*. Each round runs one job for each group of 4096
// indices.
//
// The calling thread does not hold the lock during a round, because the job system may give a waiting thread
// another task that reads this hierarchy. Instead, each job holds the lock in shared mode while it processes
// one group.

#include "update.hpp"

namespace sloth::detail {

/// The job that is passed to the user's `parallel_for`. Each call writes only to the nodes of its own group.
/// From other groups, it reads only nodes that are known to be clean.
template <Scalar T, AxisConvention Axes>
struct GroupJob {
    HierarchyStorage<T, Axes>* hierarchy;
    Mat4<T>* buffer = nullptr;  ///< `buffer` and `channel` are set only by `drain_into`.
    Channel* channel = nullptr;

    void operator()(std::size_t group) const noexcept {
        HierarchyStorage<T, Axes>& storage = *hierarchy;
        storage.lock.lock_shared();
        std::uint32_t* const list = storage.scratch.data() + 4096 * group;
        std::size_t count = 0;
        std::uint64_t listed[64] = {};
        storage.unresolved.for_each_in_group(group, [&](std::uint32_t node) {
            const std::uint32_t parent = storage.links[node].parent;
            const bool is_ready = (parent / 4096 == group) | !storage.unresolved.contains(parent);
            list[count] = node;
            count += is_ready;
            listed[node / 64 % 64] |= std::uint64_t{is_ready} << node % 64;
        });
        if (count != 0 && buffer) compute_sorted<Output::stored>(storage, {list, count}, buffer);
        if (count != 0 && !buffer) compute_sorted<Output::none>(storage, {list, count}, buffer);
        // Mark the stored nodes as reported while still holding the lock. Afterwards a reader may compute the
        // remaining nodes, and being clean would no longer show that a node was stored.
        for (std::size_t word = 64 * group; channel && word < 64 * (group + 1); ++word)
            if (const std::uint64_t bits = listed[word % 64])
                channel->deliver_word(word,
                                      bits & ~bit_of_each<SlotState::dirty>(&storage.states[64 * word]));
        storage.lock.unlock_shared();
    }
    void operator()(std::size_t begin, std::size_t end) const noexcept {
        for (; begin < end; ++begin) (*this)(begin);
    }
};

/// Returns whether another round is worthwhile. `last_dirty_count` is the number of dirty nodes when the
/// previous round began. If the result is true, this has updated that count and set `has_jobs`, which the
/// caller must clear after the round.
template <Scalar T, AxisConvention Axes>
bool begin_round(HierarchyStorage<T, Axes>& storage, std::size_t groups,
                 std::size_t& last_dirty_count) noexcept {
    const LockGuard guard(storage.lock);
    hand_over_changes(storage);
    // Stop once a round computes no more than a sixteenth of the dirty nodes. A tree whose slots are in no
    // particular order would otherwise take one round for each level.
    if (storage.has_jobs || storage.dirty_count < 8192 ||
        storage.dirty_count >= last_dirty_count - last_dirty_count / 16)
        return false;
    last_dirty_count = storage.dirty_count;
    storage.clean_children.is_worthwhile = false;
    find_dirty(storage);
    // Compute the first dirty node of each group, with its ancestors. If the slots are in depth-first order,
    // no group then depends on another.
    for (std::size_t group = 0; group < groups; ++group)
        compute_path(storage, storage.unresolved.first_in_group(group));
    find_dirty(storage);
    return storage.has_jobs = true;
}

/// Runs rounds for as long as they are worthwhile. The caller computes the nodes that remain dirty.
template <Scalar T, AxisConvention Axes, class ParallelFor>
void compute_in_rounds(const GroupJob<T, Axes>& job, ParallelFor& parallel_for) {
    HierarchyStorage<T, Axes>& storage = *job.hierarchy;
    const std::size_t groups = storage.last_index() / 4096 + 1;
    for (std::size_t last_dirty_count = ~std::size_t{0}; begin_round(storage, groups, last_dirty_count);) {
        const OnExit end_round([&] {
            const LockGuard guard(storage.lock);
            find_dirty(storage);
            storage.has_jobs = false;
        });
        parallel_for(groups, job);
    }
}

}  // namespace sloth::detail
