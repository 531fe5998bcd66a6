#pragma once

// Changing the shape of a tree, for any storage. transform.hpp has the contracts. A view needs
// `relink(parent)`, which makes the node the last child, takes it off its joint and marks it, and
// `reorder(sibling)`. For joints it needs `make_room_for_joint()`, `set_joint(pose, joint)` and
// `invalidate()`.

#include "keep_world.hpp"
#include "tree_walks.hpp"

namespace sloth::detail {

template <TreeView V>
SLOTH_DETAIL_INLINE bool would_cycle(V node, V parent) noexcept {
    return parent == node || (node.first_child() && parent && is_above(node, parent));
}

template <TreeView V>
SLOTH_DETAIL_INLINE Status set_parent(V node, V parent, Keep keep) {
    if (!is_within(keep, Keep::world)) return Status::bad_enumerator;
    if (parent == node.parent()) return Status::ok;
    if (would_cycle(node, parent)) return Status::cycle;
    if (keep == Keep::world) {
        const Status status = keep_world(node, above(node), {parent, nullptr, node.inherit()});
        if (status != Status::ok) return status;
    }
    node.relink(parent);
    return Status::ok;
}

/// Puts the node under `character` and on a joint, or on none if `pose` is null.
template <TreeView V>
Status attach(V node, V character, JointSource* pose, std::size_t joint, Keep keep) {
    if (!is_within(keep, Keep::world)) return Status::bad_enumerator;
    if (pose && !character) return Status::no_parent;
    if (pose && joint >= pose->joint_count()) return Status::bad_index;
    const bool moves = character != node.parent();
    if (moves && would_cycle(node, character)) return Status::cycle;
    const Attachment* const present = node.attachment();
    if (!pose && !present) return Status::ok;
    if (!moves && pose && present && present->pose() == pose && present->joint() == joint) return Status::ok;

    node.make_room_for_joint();
    if (keep == Keep::world && pose) {
        const Attachment wanted(pose, joint);
        const Status status = keep_world(node, above(node), {character, &wanted, node.inherit()});
        if (status != Status::ok) return status;
    } else if (keep == Keep::world) {
        bake_joint(node);
    }
    if (moves) node.relink(character);
    node.set_joint(pose, joint);
    return Status::ok;
}

/// Takes the node off its joint, and leaves it in place. A node on a joint has all the room that this needs.
template <TreeView V>
void detach(V node) noexcept {
    if (!node.attachment()) return;
    bake_joint(node);
    node.set_joint(nullptr, 0);
}

/// What a node does when its pose calls.
template <TreeView V>
void on_joint_event(V node, Attachment::Event event) noexcept {
    if (event == Attachment::Event::joint_moved) return node.invalidate();
    detach(node);
}

/// Makes the children roots. Each keeps its place, or its locals if that place is not finite.
template <TreeView V>
void orphan_children(V node) {
    // Worked out once for all the children, and only if one needs it: it costs the depth.
    QuatOf<V> product = identity_rotation<ScalarOf<V>>();
    const QuatOf<V>* known = nullptr;
    while (const V child = node.first_child()) {
        FrameAbove<V> from = above(child);
        const FrameAbove<V> to{V{}, nullptr, from.mode};
        if (!keep_uniform_world(child, from, to)) {
            if (!known && is_singular(child)) known = &(product = rotation_product(node));
            from.known_product = known;
            static_cast<void>(general_keep_world(child, from, to));
        }
        sole_writer(child).relink({});
    }
}

template <TreeView V>
Status place_before(V node, V sibling) noexcept {
    if (sibling == node) return Status::ok;
    if (sibling && (!node.parent() || sibling.parent() != node.parent())) return Status::not_sibling;
    if (node.parent()) node.reorder(sibling);
    return Status::ok;
}

template <TreeView V>
Status set_sibling_index(V node, std::size_t index) noexcept {
    if (node.parent()) {
        for (V sibling = node.parent().first_child(); sibling; sibling = sibling.next())
            if (sibling != node && index-- == 0) return place_before(node, sibling);
    }
    return index == 0 ? place_before(node, V{}) : Status::bad_index;
}

}  // namespace sloth::detail
