#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "joint_order.hpp"

namespace sloth::detail {

/// Which joints are dirty, as a bit for each rank. A dirty joint's descendants are all dirty. The words that
/// may hold a bit are listed, so that finding them costs nothing for the clean ones in between.
struct DirtyRanks {
    struct Word {
        std::uint64_t dirty = 0;
        std::uint64_t attached = 0;  ///< The joints that have had an attachment.
        bool listed = false;
    };

    Word* words = nullptr;
    std::uint32_t* list = nullptr;  ///< With room for every word.
    std::uint32_t list_size = 0, dirty_words = 0;

    static std::size_t words_for(std::size_t joints) noexcept { return (joints + 63) / 64; }
    static std::uint64_t bit(std::uint32_t rank) noexcept { return std::uint64_t{1} << rank % 64; }

    bool contains(std::uint32_t rank) const noexcept { return (words[rank / 64].dirty & bit(rank)) != 0; }

    /// Marks whole subtrees, and calls `tell(rank)` for each joint that was clean and has had an attachment.
    template <class Tell>
    void insert(JointOrder::Run run, const JointOrder& order, Tell&& tell) noexcept {
        for (std::uint32_t rank = run.begin; rank < run.end;) {
            SLOTH_DETAIL_VISIT();
            const std::uint32_t index = rank / 64, last = (std::min)(rank | 63, run.end - 1);
            Word& word = words[index];
            const std::uint64_t fresh = (2 * bit(last) - bit(rank)) & ~word.dirty;
            dirty_words += word.dirty == 0 ? 1 : 0;
            word.dirty |= fresh;
            if (!word.listed) list[list_size++] = index;
            word.listed = true;
            for (std::uint64_t bits = fresh & word.attached; bits != 0; bits &= bits - 1)
                tell(index * 64 + static_cast<std::uint32_t>(std::countr_zero(bits)));
            // Below a joint that was dirty already there is nothing left to mark.
            rank = (fresh & bit(last)) != 0 ? last + 1 : order.subtrees[order.joints[last]].end;
        }
    }

    /// Takes out a dirty joint and its dirty ancestors, and writes their steps downwards to end at `end`.
    /// Returns the first.
    JointStep* take_path(std::uint32_t rank, const JointOrder& order, JointStep* end) noexcept {
        while (rank != JointOrder::no_rank && contains(rank)) {
            const std::uint32_t index = rank / 64;
            std::uint64_t dirty = words[index].dirty;
            for (; rank / 64 == index && (dirty & bit(rank)) != 0; rank = order.parent_ranks[rank]) {
                dirty ^= bit(rank);
                *--end = order.steps[rank];
            }
            words[index].dirty = dirty;
            dirty_words -= dirty == 0 ? 1 : 0;
        }
        return end;
    }

    /// Empties the set, and calls `visit(run)` for its longest runs, in rising order.
    template <class Visit>
    void drain(Visit&& visit) noexcept {
        if (list_size > 1) std::sort(list, list + list_size);
        JointOrder::Run run{0, 0};
        for (const std::uint32_t index : std::span(list, list_size)) {
            SLOTH_DETAIL_VISIT();
            words[index].listed = false;
            for (std::uint64_t bits = std::exchange(words[index].dirty, 0); bits != 0;) {
                const int first = std::countr_zero(bits), length = std::countr_one(bits >> first);
                const std::uint32_t begin = index * 64 + static_cast<std::uint32_t>(first);
                if (begin != run.end) {
                    if (run.end != 0) visit(run);
                    run.begin = begin;
                }
                run.end = begin + static_cast<std::uint32_t>(length);
                // The carry runs through the lowest ones and clears them.
                bits &= bits + bit(begin);
            }
        }
        if (run.end != 0) visit(run);
        list_size = dirty_words = 0;
    }
};

}  // namespace sloth::detail
