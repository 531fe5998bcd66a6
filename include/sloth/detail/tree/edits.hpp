#pragma once

// Reparenting and reordering, written once for all storages. transform.hpp documents the behaviour.
//
// These functions need two view members beyond `TreeView` and `NodeView`:
// - `relink(parent)` makes the node the last child of `parent`, or a root if `parent` is null. It also
//   detaches the node from its joint and marks it dirty.
// - `reorder(sibling)` moves the node in front of `sibling`, or to the end if `sibling` is null.

#include "../maths/keep_world.hpp"
#include "walks.hpp"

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
        const Status status = keep_world(node, above(node), {parent, no_joint, node.inherit()});
        if (status != Status::ok) return status;
    }
    node.relink(parent);
    return Status::ok;
}

/// Turns the node's children into roots. Each child keeps its world transform, or keeps its local transform
/// if the world transform is not finite.
template <TreeView V>
void orphan_children(V node) {
    // A singular child needs the product of its ancestors' rotations. That product costs O(depth), so it is
    // computed on first use and shared by all the children.
    QuatOf<V> product = identity_rotation<ScalarOf<V>>();
    const QuatOf<V>* known = nullptr;
    while (const V child = node.first_child()) {
        FrameAbove<V> from = above(child);
        const FrameAbove<V> to{V{}, no_joint, from.mode};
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
