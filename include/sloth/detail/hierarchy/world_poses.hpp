#pragma once

// Implements `Hierarchy::set_world_poses`, which must set parents before their children, whatever their order
// in the list. A listed node is called a *body*.
//
// First, the bodies that have children and are about to move are marked dirty. After that, a body's parent is
// clean only if no ancestor has yet to move. So climbing through a body's dirty ancestors finds every body
// that must be set before it.

#include <algorithm>
#include <span>

#include "../maths/world_setters.hpp"
#include "update.hpp"

namespace sloth::detail {

/// The state of one call. `set_all` returns the refusal of one of the skipped nodes, or `ok` if none was
/// skipped.
template <Scalar T, AxisConvention Axes>
struct WorldPoses {
    HierarchyStorage<T, Axes>& storage;
    std::span<const NodeId> ids;
    std::span<const Vec3<T>> positions;
    std::span<const Quat<T>> rotations;
    Status status = Status::ok;

    Status set_all() {
        storage.bodies.resize(storage.capacity);
        // Make room for every node, up to 4096, so that the list can grow from call to call in a small world
        // without allocating.
        const std::size_t depth = (std::min)(storage.capacity, (std::max)(ids.size(), std::size_t{4096}));
        if (storage.body_stack.size() < depth) storage.body_stack.resize(depth);
        if (set_leaves()) return status;
        status = Status::ok;
        set_parents_first();
        return status;
    }

private:
    /// The fast path: bodies without children can be set in any order. Returns false on reaching a body that
    /// has children.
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
        // `would_move` reads world matrices, and a read would compute any marked node and make it clean
        // again. So test every body before marking any.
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

    /// Returns whether setting a clean node to its entry in the list would change its local transform. The
    /// answer must be exact. A false positive would report a sleeping body's subtree as moved, and a false
    /// negative would misplace the bodies below it.
    bool would_move(std::uint32_t index, std::size_t entry) const noexcept {
        // Most bodies have clearly moved, and do not need the exact test.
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
