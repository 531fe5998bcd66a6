#pragma once

#include <concepts>
#include <cstddef>
#include <span>

namespace sloth::detail {

template <class Array, class Item>
concept BorrowedArrayOf =
    std::ranges::borrowed_range<Array> && std::convertible_to<Array, std::span<const Item>>;

/// A `std::span<const Item>` that cannot be constructed from a temporary array, since the span would dangle.
template <class Item>
struct BorrowedSpan : std::span<const Item> {
    using Span = std::span<const Item>;

    BorrowedSpan() = default;

    template <BorrowedArrayOf<Item> Array>
    BorrowedSpan(Array&& array) : Span(array) {}  // NOLINT(bugprone-forwarding-reference-overload)

    /// Construct from a pointer or an iterator, followed by a count or an end.
    template <std::contiguous_iterator Iterator>
    BorrowedSpan(Iterator first, std::size_t count) : Span(first, count) {}
    template <std::contiguous_iterator Iterator>
    BorrowedSpan(Iterator first, Iterator end) : Span(first, end) {}
};

}  // namespace sloth::detail

template <class Item>
inline constexpr bool std::ranges::enable_borrowed_range<sloth::detail::BorrowedSpan<Item>> = true;
