#pragma once

namespace sloth::detail {

/// The links of an intrusive ordered tree, as a base of `Node`. Nothing here recurses or allocates.
template <class Node>
struct TreeLinks {
    Node* parent_ = nullptr;
    Node* first_child_ = nullptr;
    Node* next_ = nullptr;
    Node* previous_ = nullptr;  ///< In a first child this is the last child, which makes appending O(1).

    TreeLinks() = default;
    TreeLinks(const TreeLinks&) = delete;
    TreeLinks& operator=(const TreeLinks&) = delete;

    /// Makes this root a child of `parent`, before `sibling` or else last.
    void link(Node& parent, Node* sibling = nullptr) noexcept {
        Node* const self = static_cast<Node*>(this);
        Node* const first = parent.first_child_;
        Node* const follower = sibling ? sibling : first ? first : self;
        parent_ = &parent;
        next_ = sibling;
        previous_ = follower->previous_;
        follower->previous_ = self;
        (sibling == first ? parent.first_child_ : previous_->next_) = self;
    }

    /// Makes this node a root. It keeps its children.
    void unlink() noexcept {
        if (!parent_) return;
        Node* const first = parent_->first_child_;
        (next_ ? next_ : first)->previous_ = previous_;
        (first == this ? parent_->first_child_ : previous_->next_) = next_;
        parent_ = next_ = previous_ = nullptr;
    }

    /// Puts this unlinked node in the place of `other`, which ends up unlinked. O(children).
    void take_links(Node& other) noexcept {
        if (other.parent_) link(*other.parent_, &other);
        other.unlink();
        first_child_ = other.first_child_;
        other.first_child_ = nullptr;
        for (Node* child = first_child_; child; child = child->next_)
            child->parent_ = static_cast<Node*>(this);
    }

    /// The next node of a depth-first walk below `root` that skips this node's subtree, or null.
    Node* next_outside(const TreeLinks* root) const noexcept {
        for (const TreeLinks* node = this; node != root; node = node->parent_)
            if (node->next_) return node->next_;
        return nullptr;
    }

    /// The next node of a depth-first walk below `root`, or null.
    Node* next_within(const TreeLinks* root) const noexcept {
        return first_child_ ? first_child_ : next_outside(root);
    }
};

}  // namespace sloth::detail
