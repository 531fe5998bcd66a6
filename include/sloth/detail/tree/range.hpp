#pragma once

// The iterator and range types behind `children()`, `descendants()` and `roots()`.

#include <cstddef>
#include <span>  // The lightest header that declares the ranges opt-ins; <ranges> would double the compile time.
#include <type_traits>

#include "walks.hpp"

namespace sloth::detail {

/// The state of a traversal. It is constructed from a `W::Top`, which identifies the node to start from.
/// `node()` returns the current node, or a null view if the walk has ended or was default-constructed.
template <class W>
concept Walk = std::semiregular<W> && requires(W walk) {
    walk.advance();
    { walk.node() } -> TreeView;
};

/// A forward iterator over a walk. Dereferencing it returns the walk's `item<Item>()` for the current node.
template <Walk W, class Item>
class TreeIterator {
public:
    using value_type = std::remove_cvref_t<Item>;
    using difference_type = std::ptrdiff_t;

    TreeIterator() noexcept {}  // Not defaulted, or `{}` would fill the walk's stack with zeros.
    explicit TreeIterator(typename W::Top top) noexcept : walk_(top) {}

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
        TreeIterator before = *this;
        ++*this;
        return before;
    }

    bool operator==(const TreeIterator& other) const noexcept { return walk_.node() == other.walk_.node(); }

private:
    W walk_;
};

/// A borrowed forward view of the nodes that a walk from `top` visits.
template <class W, class Item>
class TreeRange {
public:
    explicit TreeRange(typename W::Top top) noexcept : top_(top) {}

    TreeIterator<W, Item> begin() const noexcept { return TreeIterator<W, Item>(top_); }
    TreeIterator<W, Item> end() const noexcept { return {}; }
    bool empty() const noexcept { return begin() == end(); }
    Item front() const noexcept { return *begin(); }

private:
    typename W::Top top_;
};

}  // namespace sloth::detail

template <class W, class Item>
inline constexpr bool std::ranges::enable_borrowed_range<sloth::detail::TreeRange<W, Item>> = true;
template <class W, class Item>
inline constexpr bool std::ranges::enable_view<sloth::detail::TreeRange<W, Item>> = true;
