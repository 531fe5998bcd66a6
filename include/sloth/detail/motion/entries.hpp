#pragma once

// A history has an entry for each tracked node, numbered by its slot. It also has one for each intermediate:
// an untracked `Transform` that lies above a tracked one. Intermediates are numbered apart.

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

/// Stands for no element of an array.
inline constexpr std::uint32_t no_index = no_slot;

/// Leaves a sixteenth spare when it has to allocate again, where `resize` alone would double the array.
template <class Items>
void grow_to(Items& items, std::size_t count, const typename Items::value_type& initial = {}) {
    if (items.size() >= count) return;
    if (items.capacity() < count) items.reserve((std::max)(count, items.size() + items.size() / 16));
    items.resize(count, initial);
}

/// Starts to load an element of an array. The index need not be valid.
template <class Item>
SLOTH_DETAIL_INLINE void prefetch(const Item* items, std::size_t index) noexcept {
    prefetch_bytes<sizeof(Item)>(items, index * sizeof(Item));
}

/// For `SlotSet::drain`. A lambda would not do: unless it is inlined, g++ deletes a call that only
/// prefetches.
template <class Item>
struct Prefetcher {
    const Item* items;

    SLOTH_DETAIL_INLINE void operator()(std::uint32_t index) const noexcept { prefetch(items, index); }
};

/// The same as `!=`, but it tests the origin first, since nearly all that moves at all moves that.
template <Scalar T>
SLOTH_DETAIL_INLINE bool differ(const Mat4<T>& a, const Mat4<T>& b) noexcept {
    return a[3].x != b[3].x || a != b;
}

/// An item for each entry.
template <class Item>
class EntryTable {
public:
    EntryCounts size() const noexcept { return {parts_[0].size(), parts_[1].size()}; }

    void grow(EntryCounts counts, const Item& initial = {}) {
        grow_to(parts_[0], counts.tracked, initial);
        grow_to(parts_[1], counts.intermediates, initial);
    }

    /// Becomes the first `counts` items of `other`. There is room for them.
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

    /// `visit` may erase entries. It may still be given one that it has just erased.
    template <class Visit>
    void for_each(Visit&& visit) const {
        tracked.for_each(visit);
        intermediates.for_each([&](std::uint32_t number) { visit(first_intermediate + number); });
    }

    /// Empties the set, and visits what it held.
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
