#pragma once

// Entries, and the containers that are indexed by them.
//
// A history keeps its own copy of the scene graph, whose nodes are called *entries*. Each tracked node has an
// entry, numbered by its slot. So does each *intermediate*: an untracked `Transform` that is an ancestor of a
// tracked one. Intermediates are numbered from `first_intermediate` up.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../fwd.hpp"
#include "../changes/slot_set.hpp"
#include "../maths/vectors.hpp"
#include "../simd/baseline.hpp"
#include "../simd/line_allocator.hpp"

namespace sloth::detail {

using Entry = std::uint32_t;

inline constexpr Entry first_intermediate = Entry{1} << 31, no_entry = no_slot;

constexpr bool is_intermediate(Entry entry) noexcept { return entry >= first_intermediate; }
constexpr std::uint32_t number_of(Entry entry) noexcept { return entry % first_intermediate; }

struct EntryCounts {
    std::size_t tracked = 0, intermediates = 0;
};

/// An array index that means "none".
inline constexpr std::uint32_t no_index = no_slot;

/// Grows `items` to at least `count` elements. A reallocation adds a sixteenth, or more if needed, where
/// `resize` alone could double the capacity.
template <class Items>
void grow_to(Items& items, std::size_t count, const typename Items::value_type& initial = {}) {
    if (items.size() >= count) return;
    if (items.capacity() < count) items.reserve((std::max)(count, items.size() + items.size() / 16));
    items.resize(count, initial);
}

/// Prefetches an array element. The index may be out of range.
template <class Item>
SLOTH_DETAIL_INLINE void prefetch(const Item* items, std::size_t index) noexcept {
    prefetch_bytes<sizeof(Item)>(items, index * sizeof(Item));
}

/// A prefetch callback for `SlotSet::drain`. It is not a lambda because it must be force-inlined: g++ deletes
/// a call to a function that only prefetches.
template <class Item>
struct Prefetcher {
    const Item* items;

    SLOTH_DETAIL_INLINE void operator()(std::uint32_t index) const noexcept { prefetch(items, index); }
};

/// Returns `a != b`. It compares the position's x first, because almost any motion changes it.
template <Scalar T>
SLOTH_DETAIL_INLINE bool differ(const Mat4<T>& a, const Mat4<T>& b) noexcept {
    return a[3].x != b[3].x || a != b;
}

/// An array with one item per entry.
template <class Item>
class EntryTable {
public:
    EntryCounts size() const noexcept { return {parts_[0].size(), parts_[1].size()}; }

    void grow(EntryCounts counts, const Item& initial = {}) {
        grow_to(parts_[0], counts.tracked, initial);
        grow_to(parts_[1], counts.intermediates, initial);
    }

    /// Replaces the contents with the first `counts` items of `other`. The caller must have made room for
    /// them.
    void assign(const EntryTable& other, EntryCounts counts) noexcept {
        parts_[0].assign(other.parts_[0].data(), other.parts_[0].data() + counts.tracked);
        parts_[1].assign(other.parts_[1].data(), other.parts_[1].data() + counts.intermediates);
    }

    Item& operator[](Entry entry) noexcept { return parts_[entry / first_intermediate][number_of(entry)]; }
    const Item& operator[](Entry entry) const noexcept {
        return parts_[entry / first_intermediate][number_of(entry)];
    }

    SLOTH_DETAIL_INLINE void prefetch(Entry entry) const noexcept {
        detail::prefetch(parts_[entry / first_intermediate].data(), number_of(entry));
    }

    Prefetcher<Item> tracked_prefetcher() const noexcept { return {parts_[0].data()}; }

private:
    std::array<LineVector<Item>, 2> parts_;
};

/// A set of entries.
struct EntrySet {
    SlotSet tracked, intermediates;

    void grow(EntryCounts counts) {
        tracked.grow(counts.tracked);
        intermediates.grow(counts.intermediates);
    }

    bool contains(Entry entry) const noexcept {
        return (is_intermediate(entry) ? intermediates : tracked).contains(number_of(entry));
    }
    void insert(Entry entry) noexcept { part_of(entry).insert(number_of(entry)); }
    bool erase(Entry entry) noexcept { return part_of(entry).erase(number_of(entry)); }

    void clear() noexcept {
        tracked.clear();
        intermediates.clear();
    }

    std::size_t count() const noexcept { return tracked.count() + intermediates.count(); }

    /// Visits each entry. `visit` may erase entries, but may then still be called for an entry that it has
    /// just erased.
    template <class Visit>
    void for_each(Visit&& visit) const {
        tracked.for_each(visit);
        intermediates.for_each([&](std::uint32_t number) { visit(first_intermediate + number); });
    }

    /// Visits each entry, and empties the set.
    template <class Visit>
    void take_each(Visit&& visit) noexcept {
        tracked.take_words([&](std::size_t word, std::uint64_t bits) { for_each_bit(word, bits, visit); });
        intermediates.take_words([&](std::size_t word, std::uint64_t bits) {
            for_each_bit(word + first_intermediate / 64, bits, visit);
        });
    }

private:
    SlotSet& part_of(Entry entry) noexcept { return is_intermediate(entry) ? intermediates : tracked; }
};

}  // namespace sloth::detail
