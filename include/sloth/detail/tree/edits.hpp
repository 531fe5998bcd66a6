#pragma once

// Changing the shape of a tree, for any storage. transform.hpp has the contracts. A view needs
// `relink(parent)`, which makes the node the last child and marks it, and `reorder(sibling)`.

#include "../maths/keep_world.hpp"
#include "walks.hpp"

namespace sloth::detail {

template <TreeView V>
SLOTH_DETAIL_INLINE bool would_cycle(V node, V parent) noexcept {
    return parent == node || (node.first_child() && parent && is_above(node, parent));
}

template <TreeView V>
SLOTH_DETAIL_INLINE Status set_parent(V node, V parent, Keep keep) {
    if (parent == node.parent()) return Status::ok;
    if (would_cycle(node, parent)) return Status::cycle;
    if (keep == Keep::world) {
        const Status status = keep_world(node, above(node), {parent, nullptr, node.inherit()});
        if (status != Status::ok) return status;
    }
    node.relink(parent);
    return Status::ok;
}

/// Makes the children roots. Each keeps its place, or its locals if that place is not finite.
template <TreeView V>
void orphan_children(V node) {
    // Worked out once for all the children, and only if one needs it: it costs the depth.
    QuatOf<V> product = no_turn<ScalarOf<V>>();
    const QuatOf<V>* known = nullptr;
    while (const V child = node.first_child()) {
        if (!known && is_singular(child)) known = &(product = rotation_product(node));
        const Inherit mode = child.inherit();
        static_cast<void>(keep_world(child, {node, child.bridge(), mode, known}, {V{}, nullptr, mode}));
        child.relink(V{});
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
