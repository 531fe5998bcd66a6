#pragma once

// The orders in which a skeleton's joints are marked and computed. A joint's *rank* is its position in
// depth-first order. Every subtree is then one *run* of consecutive ranks.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "../tree/links.hpp"
#include "kernels.hpp"

namespace sloth::detail {

/// One word of a bitset that is indexed by rank. It is as wide as the machine can read atomically.
using RankBits = std::size_t;
inline constexpr std::uint32_t ranks_per_word = std::numeric_limits<RankBits>::digits;

constexpr RankBits rank_bit(std::uint32_t rank) noexcept { return RankBits{1} << rank % ranks_per_word; }

/// The tables that a skeleton precomputes from its joints' parents.
struct JointOrder {
    struct Run {
        std::uint32_t begin, end;
    };

    struct Ancestors {
        RankBits in_word;     ///< The bits of the joint and of its ancestors in the same word.
        std::uint32_t above;  ///< The rank of the nearest ancestor in an earlier word, or `no_rank`.
    };

    static constexpr std::uint32_t no_rank = ~std::uint32_t{0};

    std::vector<JointStep> steps;       ///< By rank.
    std::vector<Ancestors> ancestors;   ///< By rank.
    std::vector<std::uint32_t> joints;  ///< By rank.
    std::vector<Run> subtrees;          ///< By joint: the ranks of the joint and its descendants.

    std::vector<JointStep> whole;    ///< All steps, in the order for `compute_whole`.
    std::vector<StackStep> stacked;  ///< All steps, in the order for `compute_stacked`.

    /// Builds the tables of an empty `JointOrder`. Refuses with `bad_index` or `cycle`.
    Status assign(std::span<const std::int32_t> parents) {
        struct Link : TreeLinks<Link> {};
        std::vector<Link> links(parents.size());
        Link top;
        for (std::size_t joint = 0; joint < parents.size(); ++joint) {
            const auto parent = static_cast<std::size_t>(parents[joint]);
            if (parents[joint] != -1 && parent >= parents.size()) return Status::bad_index;
            links[joint].link(parents[joint] == -1 ? top : links[parent]);
        }

        subtrees.resize(parents.size());
        for (const Link* link = top.first_child_; link; link = link->next_within(&top)) {
            const auto joint = static_cast<std::size_t>(link - links.data());
            const auto rank = static_cast<std::uint32_t>(steps.size());
            subtrees[joint] = {rank, rank + 1};
            joints.push_back(static_cast<std::uint32_t>(joint));
            steps.push_back({static_cast<std::int32_t>(joint), parents[joint]});
        }
        // Joints in a cycle have no root above them, so the walk did not reach them.
        if (steps.size() != parents.size()) return Status::cycle;

        for (std::size_t rank = steps.size(); rank-- > 0;) {
            const auto [joint, parent] = steps[rank];
            if (parent < 0) continue;
            const Run& current = subtrees[static_cast<std::size_t>(joint)];
            subtrees[static_cast<std::size_t>(parent)].end += current.end - current.begin;
        }

        for (const auto [joint, parent] : steps) {
            const std::uint32_t rank = subtrees[static_cast<std::size_t>(joint)].begin;
            Ancestors current{0, parent < 0 ? no_rank : subtrees[static_cast<std::size_t>(parent)].begin};
            if (current.above / ranks_per_word == rank / ranks_per_word) current = ancestors[current.above];
            ancestors.push_back({current.in_word | rank_bit(rank), current.above});
        }
        schedule_whole();
        schedule_stacked();
        return Status::ok;
    }

private:
    /// Builds `whole`. A joint that is computed right after its parent stalls until the parent's matrix is
    /// ready, and a joint that is far in memory from the previous ones has not been prefetched. So each step
    /// looks at the next `window` joints, and takes the first whose parent is at least `enough` steps back,
    /// or else the one whose parent is furthest back.
    void schedule_whole() {
        constexpr std::size_t window = 24, enough = 4, not_yet = ~std::size_t{0};
        std::vector<JointStep> waiting = steps;
        // If every parent has a lower index than its children, start from index order, which is memory order.
        if (std::all_of(steps.begin(), steps.end(), [](JointStep step) { return step.parent < step.joint; }))
            for (const JointStep step : steps) waiting[static_cast<std::size_t>(step.joint)] = step;

        std::vector<std::size_t> places(steps.size(), not_yet);
        const auto place_of = [&](std::int32_t joint) -> std::size_t& {
            return places[static_cast<std::size_t>(joint)];
        };
        const auto readiness = [&](JointStep step) -> std::size_t {
            if (place_of(step.joint) != not_yet) return 0;
            if (step.parent < 0) return enough;
            return place_of(step.parent) == not_yet
                       ? 0
                       : (std::min)(whole.size() - place_of(step.parent), enough);
        };
        for (std::size_t first = 0; whole.size() < waiting.size();) {
            while (place_of(waiting[first].joint) != not_yet) ++first;
            JointStep best = waiting[first];
            for (std::size_t i = first + 1; i < (std::min)(first + window, waiting.size()); ++i)
                if (readiness(waiting[i]) > readiness(best)) best = waiting[i];
            place_of(best.joint) = whole.size();
            whole.push_back(best);
        }
        while (whole.size() % steps_at_once != 0) whole.push_back(whole.back());
    }

    /// Builds `stacked`: a depth-first order in which the child with the largest subtree comes last, and
    /// overwrites its parent's matrix on the stack. Every other child has under half of the joints in its
    /// parent's subtree, so the stack is never deeper than log2(joints).
    void schedule_stacked() {
        std::vector<StackStep> waiting;
        const auto smaller = [&](StackStep a, StackStep b) {
            return subtrees[a.joint].end - subtrees[a.joint].begin <
                   subtrees[b.joint].end - subtrees[b.joint].begin;
        };
        const auto add_children = [&](Run descendants, std::uint16_t place) {
            if (descendants.begin == descendants.end) return;
            const auto first = static_cast<std::ptrdiff_t>(waiting.size());
            for (std::uint32_t rank = descendants.begin; rank != descendants.end;
                 rank = subtrees[joints[rank]].end)
                waiting.push_back({joints[rank], place, static_cast<std::uint16_t>(place + 1)});
            const auto largest_child = std::max_element(waiting.begin() + first, waiting.end(), smaller);
            largest_child->place = place;
            std::iter_swap(largest_child, waiting.begin() + first);
        };
        add_children({0, static_cast<std::uint32_t>(steps.size())}, 0);
        while (!waiting.empty()) {
            const StackStep step = stacked.emplace_back(waiting.back());
            waiting.pop_back();
            add_children({subtrees[step.joint].begin + 1, subtrees[step.joint].end}, step.place);
        }
    }
};

}  // namespace sloth::detail
