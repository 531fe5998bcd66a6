#pragma once

// Setting many world poses at once, parents first whatever their order in the list.
//
// The listed nodes that have children and are about to move are marked dirty to begin with. A listed node's
// parent is then clean only if nothing above it is still to move, so climbing through the dirty ancestors
// finds all that has to come first.

#include <algorithm>
#include <span>

#include "../maths/world_setters.hpp"
#include "update.hpp"

namespace sloth::detail {

/// One call. It gives the first refusal, if any.
template <Scalar T, AxisConvention Axes>
struct WorldPoses {
    HierarchyStorage<T, Axes>& storage;
    std::span<const NodeId> ids;
    std::span<const Vec3<T>> positions;
    std::span<const Quat<T>> rotations;
    Status status = Status::ok;

    Status set_all() {
        storage.bodies.resize(storage.capacity);
        // Up to a few thousand, every node has room, so that a small world's list may grow without
        // allocating.
        const std::size_t depth = (std::min)(storage.capacity, (std::max)(ids.size(), std::size_t{4096}));
        if (storage.body_stack.size() < depth) storage.body_stack.resize(depth);
        if (set_leaves()) return status;
        status = Status::ok;
        set_parents_first();
        return status;
    }

private:
    /// Bodies without children need no order. False at the first that has one.
    bool set_leaves() noexcept {
        mark(storage);
        for (std::size_t i = 0; i < ids.size(); ++i) {
            prefetch_for_set(i);
            const std::uint32_t index = storage.index_of(ids[i]);
            if (index != 0 && storage.links[index].first_child) return false;
            set(index, i);
        }
        return true;
    }

    void set_parents_first() noexcept {
        std::uint32_t* const bottom = storage.body_stack.data();
        std::uint32_t* moving = bottom;
        mark(storage);
        for (std::size_t i = 0; i < ids.size(); ++i) {
            prefetch_for_would_move(i + 16);
            const std::uint32_t index = storage.index_of(ids[i]);
            if (index == 0) {
                status = Status::stale_id;
                continue;
            }
            const bool is_repeat =
                std::exchange(storage.bodies[index], static_cast<std::uint32_t>(i + 1)) != 0;
            if (!is_repeat && storage.links[index].first_child &&
                !storage.states[index].has(SlotState::dirty))
                *moving++ = index;
        }
        // Asking a node reads it, and a read would compute what was marked. So all are asked before any is
        // marked.
        moving = std::remove_if(bottom, moving, [&](std::uint32_t index) {
            return !would_move(index, storage.bodies[index] - 1);
        });
        for (const std::uint32_t index : std::span(bottom, moving)) storage.outdate_unlocked(index);
        mark(storage);

        for (std::size_t i = 0; i < ids.size(); ++i) {
            prefetch_for_set(i);
            std::uint32_t index = storage.index_of(ids[i]);
            if (storage.bodies[index] == 0) continue;
            std::uint32_t* top = bottom;
            for (std::uint32_t above = storage.links[index].parent;
                 storage.states[above].has(SlotState::dirty); above = storage.links[above].parent) {
                if (storage.bodies[above] == 0) continue;
                SLOTH_DETAIL_PREFETCH(&positions[storage.bodies[above] - 1]);
                SLOTH_DETAIL_PREFETCH(&rotations[storage.bodies[above] - 1]);
                SLOTH_DETAIL_PREFETCH(&storage.locals[above]);
                *top++ = std::exchange(index, above);
            }
            for (;; index = *--top) {
                set(index, std::exchange(storage.bodies[index], 0) - 1);
                if (top == bottom) break;
            }
        }
    }

    /// For a clean node. A wrong yes would report a sleeping body's subtree as moved, and a wrong no would
    /// misplace it.
    bool would_move(std::uint32_t index, std::size_t entry) const noexcept {
        // Most are clearly somewhere else than they were, and need no closer look.
        const Vec3<T> origin(storage.worlds[index][3]), step = positions[entry] - origin;
        const Vec3<T> parent(storage.worlds[storage.links[index].parent][3]);
        if (glm::dot(step, step) > T(1e-9) * (glm::dot(origin, origin) + glm::dot(parent, parent)))
            return true;
        bool changes = false;
        static_cast<void>(
            with_locals_for(SlotView<T, Axes>{&storage, index}, &positions[entry], &rotations[entry],
                            [&](bool moves, auto, bool turns, auto) { changes = moves || turns; }));
        return changes;
    }

    SLOTH_DETAIL_INLINE void set(std::uint32_t index, std::size_t entry) noexcept {
        const Status result = index == 0 ? Status::stale_id
                                         : set_world_pose(SlotView<T, Axes>{&storage, index},
                                                          &positions[entry], &rotations[entry]);
        if (status == Status::ok) status = result;
    }

    SLOTH_DETAIL_INLINE void prefetch_for_would_move(std::size_t entry) const noexcept {
        if (entry >= ids.size() || ids[entry].slot() >= storage.last_index()) return;
        const std::uint32_t index = ids[entry].slot() + 1;
        SLOTH_DETAIL_PREFETCH(&storage.links[index]);
        SLOTH_DETAIL_PREFETCH(&storage.bodies[index]);
        SLOTH_DETAIL_PREFETCH(&storage.worlds[index]);
        SLOTH_DETAIL_PREFETCH(&storage.locals[index]);
    }

    SLOTH_DETAIL_INLINE void prefetch_for_set(std::size_t i) const noexcept {
        if (i + 16 >= ids.size()) return;
        const std::uint32_t later = ids[i + 16].slot() + 1, soon = ids[i + 8].slot() + 1;
        if (later >= storage.capacity || soon >= storage.capacity) return;
        SLOTH_DETAIL_PREFETCH(&storage.links[later]);
        SLOTH_DETAIL_PREFETCH(storage.locals[later].position);
        SLOTH_DETAIL_PREFETCH(&storage.locals[later].rotation[3]);
        SLOTH_DETAIL_PREFETCH(&storage.worlds[storage.links[soon].parent]);
    }
};

}  // namespace sloth::detail
