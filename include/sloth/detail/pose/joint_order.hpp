#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "../maths/tree_links.hpp"
#include "kernels.hpp"

namespace sloth::detail {

/// A skeleton's joints in depth-first order, in which every subtree is one run. A joint's place in it is its
/// rank.
struct JointOrder {
    struct Run {
        std::uint32_t begin, end;
    };

    static constexpr std::uint32_t no_rank = ~std::uint32_t{0};

    std::vector<JointStep> steps;
    std::vector<std::uint32_t> parent_ranks;  ///< Of each step.
    std::vector<std::uint32_t> joints;        ///< The joint of each step.
    std::vector<Run> subtrees;                ///< By joint: its own step and those of its descendants.

    std::vector<JointStep> whole;  ///< The same steps as `compute_whole` takes them.
    std::size_t depth = 0;         ///< The joints on the longest way down from a root.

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

        std::vector<std::size_t> depths;
        for (const auto [joint, parent] : steps) {
            parent_ranks.push_back(parent < 0 ? no_rank : subtrees[static_cast<std::size_t>(parent)].begin);
            depths.push_back(parent < 0 ? 1 : depths[parent_ranks.back()] + 1);
            depth = (std::max)(depth, depths.back());
        }
        schedule();
        return Status::ok;
    }

private:
    /// A joint right behind its parent has to wait for it, and one far from the joints before it finds no
    /// prefetch done. So each step is the first of the next few joints whose parent is some steps back.
    void schedule() {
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
};

}  // namespace sloth::detail
