#pragma once

#include <concepts>

#include "../../fwd.hpp"
#include "../config.hpp"

namespace sloth::detail {

template <class Storage, class Node>
concept CopyStorage = requires(Storage& copy_of, const Node& original) {
    { copy_of(original) } -> std::convertible_to<Node&>;
};

template <TransformNode Node, CopyStorage<Node> Storage>
Node& clone_subtree(const Node& root, Storage& copy_of) {
    const auto clone = [&](const Node& original) -> Node& {
        Node& copy = copy_of(original);
        SLOTH_ASSERT(!copy.parent() && copy.children().empty(),
                     "Transform::clone_subtree: a copy must be a node with no parent and no children");
        copy.set_local_state(original.local_state());
        return copy;
    };
    Node& top = clone(root);
    const Node* last = &root;
    Node* last_copy = &top;
    for (const Node& original : root.descendants()) {
        for (; last != original.parent(); last = last->parent()) last_copy = last_copy->parent();
        Node& copy = clone(original);
        last_copy->add_child(copy);
        last = &original;
        last_copy = &copy;
    }
    return top;
}

}  // namespace sloth::detail
