#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "../tree/links.hpp"
#include "kernels.hpp"

namespace sloth::detail {

/// A bit for each of so many ranks: as many as the machine reads atomically.
using RankBits = std::size_t;
inline constexpr std::uint32_t ranks_per_word = std::numeric_limits<RankBits>::digits;

constexpr RankBits rank_bit(std::uint32_t rank) noexcept { return RankBits{1} << rank % ranks_per_word; }

/// A skeleton's joints in depth-first order, in which every subtree is one run. A joint's place in it is its
/// rank.
struct JointOrder {
    struct Run {
        std::uint32_t begin, end;
    };

    struct Ancestors {
        RankBits in_word;     ///< The joint and those of its ancestors whose ranks share its word.
        std::uint32_t above;  ///< The rank of the nearest other one.
    };

    static constexpr std::uint32_t no_rank = ~std::uint32_t{0};

    std::vector<JointStep> steps;
    std::vector<Ancestors> ancestors;   ///< By rank.
    std::vector<std::uint32_t> joints;  ///< By rank.
    std::vector<Run> subtrees;          ///< By joint: its own step and those of its descendants.

    std::vector<JointStep> whole;    ///< The same steps as `compute_whole` takes them.
    std::vector<StackStep> stacked;  ///< And as `compute_stacked` does.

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
        // The joints of a cycle hang from no root, so the walk has missed them.
        if (steps.size() != parents.size()) return Status::cycle;

        for (std::size_t rank = steps.size(); rank-- > 0;) {
            const auto [joint, parent] = steps[rank];
            if (parent < 0) continue;
            const Run& own = subtrees[static_cast<std::size_t>(joint)];
            subtrees[static_cast<std::size_t>(parent)].end += own.end - own.begin;
        }

        for (const auto [joint, parent] : steps) {
            const std::uint32_t rank = subtrees[static_cast<std::size_t>(joint)].begin;
            Ancestors own{0, parent < 0 ? no_rank : subtrees[static_cast<std::size_t>(parent)].begin};
            if (own.above / ranks_per_word == rank / ranks_per_word) own = ancestors[own.above];
            ancestors.push_back({own.in_word | rank_bit(rank), own.above});
        }
        schedule_whole();
        schedule_stacked();
        return Status::ok;
    }

private:
    /// A joint right behind its parent has to wait for it, and one far from the joints before it finds no
    /// prefetch done. So each step is the first of the next few joints whose parent is some steps back.
    void schedule_whole() {
        constexpr std::size_t window = 24, enough = 4, not_yet = ~std::size_t{0};
        std::vector<JointStep> waiting = steps;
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

    /// Depth first, where the largest child comes last and takes over its parent's place on the stack. Any
    /// other has under half the joints of its parent's subtree, so the stack is no deeper than log2(joints).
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
