#pragma once

// A history has an entry for each tracked node, numbered by its slot. It also has one for each intermediate:
// an untracked node or a joint that lies above a tracked node. Intermediates are numbered apart.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../fwd.hpp"
#include "../changes/slot_set.hpp"
#include "../simd/baseline.hpp"

namespace sloth::detail {

using Entry = std::uint32_t;

inline constexpr Entry first_intermediate = Entry{1} << 31, no_entry = no_slot;

constexpr bool is_intermediate(Entry entry) noexcept { return entry >= first_intermediate; }
constexpr std::uint32_t number_of(Entry entry) noexcept { return entry % first_intermediate; }

struct EntryCounts {
    std::size_t tracked = 0, intermediates = 0;
};

template <class Item>
void grow_to(std::vector<Item>& items, std::size_t count) {
    if (items.size() < count) items.resize(count);
}

/// Starts to load an item. Over a batch of scattered ones, the cache misses then overlap.
template <class Item>
SLOTH_DETAIL_INLINE void prefetch(const Item& item) noexcept {
    prefetch_bytes<sizeof(Item) + 48>(&item, 0);
}

/// An item for each entry.
template <class Item>
class EntryTable {
public:
    EntryCounts size() const noexcept { return {parts_[0].size(), parts_[1].size()}; }

    void grow(EntryCounts counts) {
        grow_to(parts_[0], counts.tracked);
        grow_to(parts_[1], counts.intermediates);
    }

    Item& operator[](Entry entry) noexcept { return parts_[entry / first_intermediate][number_of(entry)]; }
    const Item& operator[](Entry entry) const noexcept {
        return parts_[entry / first_intermediate][number_of(entry)];
    }

private:
    std::array<std::vector<Item>, 2> parts_;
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
    void erase(Entry entry) noexcept { part_of(entry).erase(number_of(entry)); }

    void clear() noexcept {
        tracked.clear();
        intermediates.clear();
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
