#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sloth::detail {

/// A map that empties in O(1) and keeps its memory. `std::unordered_map` would allocate for each entry.
template <class Value>
class AddressMap {
public:
    std::size_t size() const noexcept { return entries_.size(); }
    void clear() noexcept { entries_.clear(); }

    /// Whether the next insertion allocates.
    bool is_full() const noexcept { return 2 * size() >= cells_.size() || size() == entries_.capacity(); }

    void reserve(std::size_t count) {
        entries_.reserve(count);
        while (2 * count > cells_.size()) grow();
    }

    /// Null if it is not there.
    const Value* find(const void* key) const noexcept {
        if (entries_.empty()) return nullptr;
        const std::size_t cell = cell_of(key);
        return is_used(cell) ? &entries_[cells_[cell]].value : nullptr;
    }

    /// The key is new.
    void insert(const void* key, const Value& value) {
        if (2 * size() >= cells_.size()) grow();
        const std::size_t cell = cell_of(key);
        entries_.push_back({key, cell, value});
        cells_[cell] = size() - 1;
    }

private:
    struct Entry {
        const void* key;
        std::size_t cell;
        Value value;
    };

    /// Cells are never wiped: one counts only if its entry points back at it.
    bool is_used(std::size_t cell) const noexcept {
        return cells_[cell] < size() && entries_[cells_[cell]].cell == cell;
    }

    std::size_t cell_of(const void* key) const noexcept {
        // Fibonacci hashing, twice, since the addresses of an array's elements have a regular stride.
        constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
        const std::uint64_t once = reinterpret_cast<std::uintptr_t>(key) * golden;
        std::size_t cell = static_cast<std::uint32_t>((once ^ once >> 32) * golden >> 32);
        for (;; ++cell) {
            cell &= cells_.size() - 1;
            if (!is_used(cell) || entries_[cells_[cell]].key == key) return cell;
        }
    }

    void grow() {
        cells_ = std::vector<std::size_t>(cells_.empty() ? 64 : 2 * cells_.size(), ~std::size_t{0});
        for (std::size_t index = 0; index < size(); ++index) {
            entries_[index].cell = cell_of(entries_[index].key);
            cells_[entries_[index].cell] = index;
        }
    }

    std::vector<Entry> entries_;
    std::vector<std::size_t> cells_;
};

}  // namespace sloth::detail
