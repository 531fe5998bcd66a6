#pragma once

// Computing dirty nodes on the user's job system. No lock is held while that runs, since a thread that waits
// for its jobs may be given another that reads this hierarchy. The jobs share the lock, one group at a time.

#include "update.hpp"

namespace sloth::detail {

/// The jobs of a round. Each writes only to its own 4096 indices, and of the others it reads only those that
/// are known to be clean.
template <Scalar T, AxisConvention Axes>
struct GroupJob {
    HierarchyStorage<T, Axes>* hierarchy;
    Mat4<T>* buffer = nullptr;  ///< For `drain_into`, as is the channel.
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
        // Only this job knows what it has stored. Once it lets go of the lock, a reader may compute the rest.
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

/// Whether another round pays, after one that began with `last_dirty_count` dirty nodes. If so, the caller
/// has the jobs, and `last_dirty_count` is the present count.
template <Scalar T, AxisConvention Axes>
bool begin_round(HierarchyStorage<T, Axes>& storage, std::size_t groups,
                 std::size_t& last_dirty_count) noexcept {
    const LockGuard guard(storage.lock);
    hand_over_changes(storage);
    // A tree whose slots are in no order takes a round for each level.
    if (storage.has_jobs || storage.dirty_count < 8192 ||
        storage.dirty_count >= last_dirty_count - last_dirty_count / 16)
        return false;
    last_dirty_count = storage.dirty_count;
    // In depth-first order, this leaves no group waiting for another.
    storage.clean_children.is_worthwhile = false;
    find_dirty(storage);
    for (std::size_t group = 0; group < groups; ++group)
        compute_path(storage, storage.unresolved.first_in_group(group));
    find_dirty(storage);
    return storage.has_jobs = true;
}

/// Computes as many nodes as it pays to.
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
