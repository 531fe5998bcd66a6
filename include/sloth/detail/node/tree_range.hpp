#pragma once

#include <cstddef>
#include <span>  // The lightest header that declares the ranges opt-ins; <ranges> would double the compile time.
#include <type_traits>

#include "access.hpp"

namespace sloth::detail {

/// Walks the children of a node, or with `Deep` all its descendants. Neither walk touches the visited node
/// again once it has been destroyed or moved elsewhere. The shallow one has noted the next sibling by then.
/// The deep one must know whether to descend, so it notes the link that led to the node, and sees if that
/// still does.
template <class Node, bool Deep>
class TreeIterator {
    using Core = Access::Core<std::remove_const_t<Node>>;

public:
    using value_type = std::remove_const_t<Node>;
    using difference_type = std::ptrdiff_t;

    TreeIterator() = default;
    explicit TreeIterator(const Core& root) noexcept : root_(&root), parent_(&root) {
        visit(root.first_child_);
    }

    Node& operator*() const noexcept { return Access::node(*node_); }
    Node* operator->() const noexcept { return &**this; }

    TreeIterator& operator++() noexcept {
        if constexpr (Deep) step_depth_first();
        visit(Deep ? linked() : following_);
        return *this;
    }

    TreeIterator operator++(int) noexcept {
        const TreeIterator before = *this;
        ++*this;
        return before;
    }

    bool operator==(const TreeIterator& other) const noexcept { return node_ == other.node_; }

private:
    void visit(Core* node) noexcept {
        node_ = node;
        if (!Deep && node) following_ = node->next_;
    }

    void step_depth_first() noexcept {
        if (linked() == node_) {
            if (node_->first_child_) {
                parent_ = node_;
                previous_ = nullptr;
            } else {
                previous_ = node_;
            }
        }
        while (!linked() && parent_ != root_) {
            previous_ = parent_;
            parent_ = parent_->parent_;
        }
    }

    Core* linked() const noexcept { return previous_ ? previous_->next_ : parent_->first_child_; }

    const Core* root_ = nullptr;
    const Core* parent_ = nullptr;
    const Core* previous_ = nullptr;
    Core* following_ = nullptr;
    Core* node_ = nullptr;
};

/// A borrowed forward view of references to nodes.
template <class Node, bool Deep>
class TreeRange {
public:
    explicit TreeRange(Node& root) noexcept : root_(&root) {}

    TreeIterator<Node, Deep> begin() const noexcept { return TreeIterator<Node, Deep>(Access::core(*root_)); }
    TreeIterator<Node, Deep> end() const noexcept { return {}; }
    bool empty() const noexcept { return begin() == end(); }
    Node& front() const noexcept { return *begin(); }

private:
    Node* root_;
};

}  // namespace sloth::detail

template <class Node, bool Deep>
inline constexpr bool std::ranges::enable_borrowed_range<sloth::detail::TreeRange<Node, Deep>> = true;
template <class Node, bool Deep>
inline constexpr bool std::ranges::enable_view<sloth::detail::TreeRange<Node, Deep>> = true;
