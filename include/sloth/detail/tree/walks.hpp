#pragma once

// Questions about an ordered tree, for any storage. Nothing here recurses or allocates.

#include <concepts>
#include <cstddef>

#include "../config.hpp"

namespace sloth::detail {

/// Points at a node of a tree, or at none. `previous()` of a first child may be anything.
template <class V>
concept TreeView = std::regular<V> && requires(const V node) {
    static_cast<bool>(node);
    { node.parent() } -> std::same_as<V>;
    { node.first_child() } -> std::same_as<V>;
    { node.next() } -> std::same_as<V>;
    { node.previous() } -> std::same_as<V>;
};

/// The next node of a depth-first walk below `root` that skips this node's subtree, or none.
template <TreeView V>
V next_outside(V node, V root) noexcept {
    for (; node != root; node = node.parent())
        if (node.next()) return node.next();
    return {};
}

/// The next node of a depth-first walk below `root`, or none.
template <TreeView V>
V next_within(V node, V root) noexcept {
    return node.first_child() ? node.first_child() : next_outside(node, root);
}

/// Whether `node` lies strictly below `top`. Costs the smaller of its depth and `top`'s subtree.
/// Out of line, so that `set_parent` is small enough to be inlined.
template <TreeView V>
SLOTH_DETAIL_NOINLINE bool is_above(V top, V node) noexcept {
    // A descendant n levels down needs n nodes in the subtree, so the climb ends when the subtree runs out.
    for (V down = top.first_child(); down && node.parent(); down = next_within(down, top)) {
        node = node.parent();
        if (node == top) return true;
    }
    return false;
}

template <TreeView V>
V root_of(V node) noexcept {
    while (node.parent()) node = node.parent();
    return node;
}

template <TreeView V>
V previous_sibling(V node) noexcept {
    return node.parent() && node.parent().first_child() != node ? node.previous() : V{};
}

template <TreeView V>
std::size_t sibling_index(V node) noexcept {
    std::size_t index = 0;
    if (node.parent())
        for (V each = node.parent().first_child(); each != node; each = each.next()) ++index;
    return index;
}

/// Calls `clone(original, copy of its parent)` for a subtree, depth first, and returns the copy of `root`.
template <TreeView V, std::invocable<V, V> Clone>
V clone_tree(V root, Clone&& clone) {
    V last = root, last_copy = clone(root, V{});
    for (V original = root.first_child(); original; original = next_within(original, root)) {
        for (; last != original.parent(); last = last.parent()) last_copy = last_copy.parent();
        last_copy = clone(original, last_copy);
        last = original;
    }
    return root_of(last_copy);
}

}  // namespace sloth::detail
