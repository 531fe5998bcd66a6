#pragma once

// Computing dirty nodes on the user's job system.

#include "update.hpp"

namespace sloth::detail {

/// The jobs of a round. Each writes only to its own 4096 indices, and of the others it reads only those that
/// were clean when the round began.
template <Scalar T, AxisConvention Axes>
struct GroupJob {
    Arrays<T, Axes>* arrays;
    Mat4<T>* mirror;

    void operator()(std::size_t group) const noexcept {
        Arrays<T, Axes>& in = *arrays;
        std::uint32_t* const list = in.scratch.data() + 4096 * group;
        std::size_t count = 0;
        in.unresolved.for_each_in_group(group, [&](std::uint32_t node) {
            const std::uint32_t parent = in.links[node].parent;
            list[count] = node;
            count += (parent / 4096 == group) | !in.unresolved.contains(parent);
        });
        if (count != 0) compute_rising(in, {list, count}, mirror);
    }
    void operator()(std::size_t begin, std::size_t end) const noexcept {
        for (; begin < end; ++begin) (*this)(begin);
    }
};

/// Computes as many nodes as it pays to. `computed(word, bits)` hears of those that the jobs have done, and
/// so have written to `mirror`.
template <Scalar T, AxisConvention Axes, class ParallelFor, class Computed>
void compute_in_rounds(Arrays<T, Axes>& in, ParallelFor& parallel_for, Mat4<T>* mirror, Computed&& computed) {
    const std::size_t groups = in.slot_count / 4096 + 1;
    publish(in);
    // A tree whose slots are in no order takes a round for each level. Rounds end when they stop paying.
    for (std::size_t before = ~std::size_t{0};
         in.dirty_count >= 8192 && in.dirty_count < before - before / 16;) {
        before = in.dirty_count;
        // In depth-first order, this leaves no group waiting for another.
        find_dirty(in, ignore_word);
        for (std::size_t group = 0; group < groups; ++group)
            compute_path(in, in.unresolved.first_in_group(group));
        find_dirty(in, ignore_word);
        const OnExit recount([&] { in.dirty_count = find_dirty(in, computed); });
        parallel_for(groups, GroupJob<T, Axes>{&in, mirror});
    }
}

}  // namespace sloth::detail
