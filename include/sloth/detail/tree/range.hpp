#pragma once

#include <cstddef>
#include <span>  // The lightest header that declares the ranges opt-ins; <ranges> would double the compile time.
#include <type_traits>

#include "walks.hpp"

namespace sloth::detail {

/// Walks the children of a node, or with `Deep` all its descendants, and gives each view's `as<Item>()`.
///
/// Neither walk touches the visited node again once it has been destroyed or moved elsewhere. The shallow one
/// has noted the next sibling by then. The deep one must know whether to descend, so it notes the link that
/// led to the node, and sees if that still does.
template <class V, class Item, bool Deep>
class TreeIterator {
public:
    using value_type = std::remove_cvref_t<Item>;
    using difference_type = std::ptrdiff_t;

    TreeIterator() = default;
    explicit TreeIterator(V root) noexcept : root_(root), parent_(root) {
        if (root) visit(root.first_child());
    }

    Item operator*() const noexcept { return node_.template as<Item>(); }

    auto operator->() const noexcept {
        if constexpr (std::is_reference_v<Item>) {
            return &**this;
        } else {
            struct Arrow {
                Item item;
                const Item* operator->() const noexcept { return &item; }
            };
            return Arrow{**this};
        }
    }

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
    void visit(V node) noexcept {
        node_ = node;
        if (!Deep && node) following_ = node.next();
    }

    void step_depth_first() noexcept {
        if (linked() == node_) {
            if (node_.first_child()) {
                parent_ = node_;
                previous_ = {};
            } else {
                previous_ = node_;
            }
        }
        while (!linked() && parent_ != root_) {
            previous_ = parent_;
            parent_ = parent_.parent();
        }
    }

    V linked() const noexcept { return previous_ ? previous_.next() : parent_.first_child(); }

    V root_{}, parent_{}, previous_{}, following_{}, node_{};
};

/// A borrowed forward view of nodes.
template <class V, class Item, bool Deep>
class TreeRange {
public:
    explicit TreeRange(V root) noexcept : root_(root) {}

    TreeIterator<V, Item, Deep> begin() const noexcept { return TreeIterator<V, Item, Deep>(root_); }
    TreeIterator<V, Item, Deep> end() const noexcept { return {}; }
    bool empty() const noexcept { return begin() == end(); }
    Item front() const noexcept { return *begin(); }

private:
    V root_;
};

}  // namespace sloth::detail

template <class V, class Item, bool Deep>
inline constexpr bool std::ranges::enable_borrowed_range<sloth::detail::TreeRange<V, Item, Deep>> = true;
template <class V, class Item, bool Deep>
inline constexpr bool std::ranges::enable_view<sloth::detail::TreeRange<V, Item, Deep>> = true;
