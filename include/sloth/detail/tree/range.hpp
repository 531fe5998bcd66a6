#pragma once

#include <cstddef>
#include <span>  // The lightest header that declares the ranges opt-ins; <ranges> would double the compile time.
#include <type_traits>

#include "walks.hpp"

namespace sloth::detail {

/// A position in a walk over nodes. `node()` is none before `start`, at the end, and in a default one.
template <class W>
concept Walk = std::semiregular<W> && requires(W walk) {
    walk.start();
    walk.advance();
    { walk.node() } -> TreeView;
};

/// Walks the children of a node, or with `Deep` all its descendants, by views that do not know when their
/// node is destroyed.
///
/// Neither walk touches the visited node again once it has been destroyed or moved elsewhere. The shallow one
/// has noted the next sibling by then. The deep one must know whether to descend, so it notes the link that
/// led to the node, and sees if that still does.
template <class V, bool Deep>
class LinkWalk {
public:
    LinkWalk() = default;
    explicit LinkWalk(V root) noexcept : root_(root), parent_(root) {}

    void start() noexcept { visit(root_.first_child()); }

    V node() const noexcept { return node_; }

    template <class Item>
    Item item() const noexcept {
        return *node_.node();
    }

    void advance() noexcept {
        if constexpr (Deep) step_depth_first();
        visit(Deep ? linked() : following_);
    }

private:
    void visit(V node) noexcept {
        node_ = node;
        if constexpr (!Deep) following_ = node ? node.next() : V{};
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

/// Gives the walk's `item<Item>()` at each node.
template <Walk W, class Item>
class TreeIterator {
public:
    using value_type = std::remove_cvref_t<Item>;
    using difference_type = std::ptrdiff_t;

    TreeIterator() = default;
    explicit TreeIterator(W walk) noexcept : walk_(walk) { walk_.start(); }

    Item operator*() const noexcept { return walk_.template item<Item>(); }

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
        walk_.advance();
        return *this;
    }

    TreeIterator operator++(int) noexcept {
        const TreeIterator before = *this;
        ++*this;
        return before;
    }

    bool operator==(const TreeIterator& other) const noexcept { return walk_.node() == other.walk_.node(); }

private:
    W walk_;
};

/// A borrowed forward view of nodes, whose walk starts from `top`.
template <class W, class Item>
class TreeRange {
    using V = decltype(W().node());

public:
    explicit TreeRange(V top) noexcept : walk_(top) {}

    TreeIterator<W, Item> begin() const noexcept { return TreeIterator<W, Item>(walk_); }
    TreeIterator<W, Item> end() const noexcept { return {}; }
    bool empty() const noexcept { return begin() == end(); }
    Item front() const noexcept { return *begin(); }

private:
    W walk_;
};

template <class Item, bool Deep, class V>
TreeRange<LinkWalk<V, Deep>, Item> range_below(V top) noexcept {
    return TreeRange<LinkWalk<V, Deep>, Item>(top);
}

}  // namespace sloth::detail

template <class W, class Item>
inline constexpr bool std::ranges::enable_borrowed_range<sloth::detail::TreeRange<W, Item>> = true;
template <class W, class Item>
inline constexpr bool std::ranges::enable_view<sloth::detail::TreeRange<W, Item>> = true;
