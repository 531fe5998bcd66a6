#pragma once

// Queries and depth-first traversal of an ordered tree, written once for all storages. Nothing here recurses
// or allocates.

#include <concepts>
#include <cstddef>

#include "../config.hpp"

namespace sloth::detail {

/// A handle to one node of a tree. A null view points at no node and converts to false. `next()` and
/// `previous()` return the node's siblings, but `previous()` of a first child is unspecified.
template <class V>
concept TreeView = std::regular<V> && requires(const V node) {
    static_cast<bool>(node);
    { node.parent() } -> std::same_as<V>;
    { node.first_child() } -> std::same_as<V>;
    { node.next() } -> std::same_as<V>;
    { node.previous() } -> std::same_as<V>;
};

/// Returns the node that follows `node`'s subtree in a depth-first traversal of `root`'s subtree, or a null
/// view at the end.
template <TreeView V>
V next_outside(V node, V root) noexcept {
    for (; node != root; node = node.parent())
        if (node.next()) return node.next();
    return {};
}

/// Returns the node that follows `node` in a depth-first traversal of `root`'s subtree, or a null view at the
/// end.
template <TreeView V>
V next_within(V node, V root) noexcept {
    return node.first_child() ? node.first_child() : next_outside(node, root);
}

/// Returns whether `top` is an ancestor of `node`. A node is not its own ancestor. The cost is the smaller of
/// `node`'s depth and the size of `top`'s subtree. It is kept out of line so that `set_parent` stays small
/// enough to be inlined.
template <TreeView V>
SLOTH_DETAIL_NOINLINE bool is_above(V top, V node) noexcept {
    // Climb from `node` and traverse `top`'s subtree in step. A descendant n levels down implies at least n
    // nodes in the subtree, so the climb can stop when the traversal ends.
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

/// Calls `clone(original, parent_copy)` for each node of a subtree, depth first, and returns the copy of
/// `root`. `clone` must return the new copy, linked under `parent_copy`, which is a null view for `root`.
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
