#pragma once

#include "walks.hpp"

namespace sloth::detail {

/// The links of an intrusive ordered tree. `Node` derives from this class. Nothing here recurses or
/// allocates.
template <class Node>
struct TreeLinks {
    Node* parent_ = nullptr;
    Node* first_child_ = nullptr;
    Node* next_ = nullptr;
    Node* previous_ = nullptr;  ///< A first child points to the last child, which makes appending O(1).

    TreeLinks() = default;
    TreeLinks(const TreeLinks&) = delete;
    TreeLinks& operator=(const TreeLinks&) = delete;

    /// Inserts this node as a child of `parent`, in front of `sibling`, or last if `sibling` is null. This
    /// node must be a root.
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

    /// Takes over `other`'s position in the tree and its children, and leaves `other` with no links. This
    /// node must have no links. O(children).
    void take_links(Node& other) noexcept {
        if (other.parent_) link(*other.parent_, &other);
        other.unlink();
        first_child_ = other.first_child_;
        other.first_child_ = nullptr;
        for (Node* child = first_child_; child; child = child->next_)
            child->parent_ = static_cast<Node*>(this);
    }

    /// These two wrap the traversal functions in walks.hpp, and return null at the end.
    Node* next_outside(const Node* root) const noexcept {
        return detail::next_outside(walker(), {root}).node();
    }
    Node* next_within(const Node* root) const noexcept {
        return detail::next_within(walker(), {root}).node();
    }

private:
    /// A minimal `TreeView` of these links.
    struct Walker {
        const Node* at = nullptr;

        explicit operator bool() const noexcept { return at != nullptr; }
        friend bool operator==(Walker, Walker) = default;
        Node* node() const noexcept { return const_cast<Node*>(at); }
        Walker parent() const noexcept { return {at->parent_}; }
        Walker first_child() const noexcept { return {at->first_child_}; }
        Walker next() const noexcept { return {at->next_}; }
        Walker previous() const noexcept { return {at->previous_}; }
    };

    Walker walker() const noexcept { return {static_cast<const Node*>(this)}; }
};

}  // namespace sloth::detail
