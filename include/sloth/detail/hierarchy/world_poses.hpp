#pragma once

// Setting many world poses at once, parents first whatever their order in the list.
//
// The listed nodes that have children are marked to begin with. A listed node's parent is then clean only if
// nothing above it is still to be set, so climbing through the dirty ancestors finds all that has to come first.

#include <span>

#include "../maths/world_edits.hpp"
#include "update.hpp"

namespace sloth::detail {

/// Gives the first refusal, if any.
template <Scalar T, AxisConvention Axes>
Status set_world_poses(HierarchyStorage<T, Axes>& in, std::span<const NodeId> ids,
                       std::span<const Vec3<T>> positions, std::span<const Quat<T>> rotations) {
    in.bodies.resize(2 * std::size_t{in.capacity});
    Status status = Status::ok;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (const std::uint32_t index = in.index_of(ids[i])) {
            in.bodies[index] = static_cast<std::uint32_t>(i + 1);
            if (in.links[index].first_child) in.post(index);
        } else {
            status = Status::stale_id;
        }
    }
    mark(in);

    const auto set_if_listed = [&](std::uint32_t index) {
        const std::uint32_t place = std::exchange(in.bodies[index], 0);
        if (place == 0) return;
        const SlotView<T, Axes> node{&in, index};
        const Status own = move_and_turn(node, &positions[place - 1], &rotations[place - 1]);
        if (status == Status::ok) status = own;
    };
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (const std::uint32_t soon = i + 8 < ids.size() ? in.index_of(ids[i + 8]) : 0) {
            SLOTH_DETAIL_PREFETCH(&in.locals[soon]);
            SLOTH_DETAIL_PREFETCH(&in.worlds[in.links[soon].parent]);
        }
        const std::uint32_t index = in.index_of(ids[i]);
        if (index == 0 || in.bodies[index] == 0) continue;
        // The second half is a stack, and is left as zeros too.
        std::uint32_t* const bottom = in.bodies.data() + in.capacity;
        std::uint32_t* top = bottom;
        for (std::uint32_t above = in.links[index].parent; in.states[above].has(SlotState::dirty);
             above = in.links[above].parent)
            *top++ = above;
        for (std::uint32_t* at = top; at != bottom;) set_if_listed(std::exchange(*--at, 0));
        set_if_listed(index);
    }
    return status;
}

}  // namespace sloth::detail
