#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "skeleton_data.hpp"

namespace sloth::detail {

/// Which joints are dirty, as a bit for each rank. A dirty joint's descendants are all dirty. The words that
/// may hold a bit are listed, so that finding them costs nothing for the clean ones in between.
struct DirtyRanks {
    struct Word {
        std::uint64_t dirty = 0;
        std::uint64_t ridden = 0;  ///< The joints that have had a rider.
        bool listed = false;
    };

    Word* words = nullptr;
    std::uint32_t* list = nullptr;  ///< With room for every word.
    std::uint32_t list_size = 0, dirty_words = 0;

    static std::size_t words_for(std::size_t joints) noexcept { return (joints + 63) / 64; }
    static std::uint64_t bit(std::uint32_t rank) noexcept { return std::uint64_t{1} << rank % 64; }

    /// Calls `visit(rank)` for each of the `bits` of a word.
    template <class Visit>
    static void for_each(std::uint32_t word, std::uint64_t bits, Visit&& visit) noexcept {
        for (; bits != 0; bits &= bits - 1)
            visit(word * 64 + static_cast<std::uint32_t>(std::countr_zero(bits)));
    }

    bool contains(std::uint32_t rank) const noexcept { return (words[rank / 64].dirty & bit(rank)) != 0; }

    /// Marks whole subtrees, and calls `tell(rank)` for each ridden joint that was clean.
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
            for_each(index, fresh & word.ridden, tell);
            // Below a joint that was dirty already there is nothing left to mark.
            rank = (fresh & bit(last)) != 0 ? last + 1 : order.subtrees[order.joints[last]].end;
        }
    }

    /// Returns whether the joint was dirty.
    bool erase(std::uint32_t rank) noexcept {
        if (!contains(rank)) return false;
        dirty_words -= (words[rank / 64].dirty ^= bit(rank)) == 0 ? 1 : 0;
        return true;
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
