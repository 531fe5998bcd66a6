#pragma once

// Allocates slots, and seeds the serial numbers that distinguish the successive nodes in one slot.

#include <cstddef>
#include <cstdint>
#include <ctime>

#include "../atomics.hpp"
#include "slot_set.hpp"

namespace sloth::detail {

/// A 64-bit hash. Each bit of the result depends on every input bit, and no two inputs give the same result.
inline std::uint64_t mixed_bits(std::uint64_t bits) noexcept {
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9;
    return bits ^ bits >> 32;
}

/// Returns a number that differs from call to call, and between the modules of a program. A call counter
/// alone is not enough: each module may have its own counter, so its address is mixed in, and a module may be
/// reloaded at the same address, so the clock is mixed in too.
inline std::uint64_t random_number() noexcept {
    static std::int32_t calls = 0;
    const std::uint64_t module = mixed_bits(reinterpret_cast<std::uintptr_t>(&calls));
    const std::uint64_t moment = mixed_bits(module + static_cast<std::uint64_t>(std::clock()));
    return mixed_bits(moment + static_cast<std::uint32_t>(atomic_add(calls, 1)));
}

/// Returns a random base for the serial numbers of a tracker or hierarchy. The base is even and serial
/// numbers are odd, so 0 is never a serial number.
inline std::uint32_t random_serial_base() noexcept {
    return static_cast<std::uint32_t>(random_number()) << 1;
}

/// Allocates slot numbers, always the lowest free number first. Nodes that are created together therefore
/// tend to lie close together and after their parents, however long the world has been running.
class SlotPool {
public:
    /// The numbers start at `first`.
    explicit SlotPool(std::uint32_t first) noexcept : first_(first) {}

    /// Makes room for the numbers below `capacity`. No other member allocates memory.
    void grow(std::size_t capacity) { free_.grow(capacity); }

    /// `count()` includes both used and free numbers. `used()` counts only the used numbers.
    std::uint32_t count() const noexcept { return count_; }
    std::uint32_t used() const noexcept { return count_ - free_count_; }

    bool is_used(std::uint32_t number) const noexcept {
        return number - first_ < count_ && !free_.contains(number);
    }

    /// Allocates the lowest free number. The pool must have room for one more.
    std::uint32_t take() noexcept {
        if (free_count_ == 0) return first_ + count_++;
        const std::uint32_t number = free_.take_lowest(first_group_);
        first_group_ = --free_count_ == 0 ? no_group : number / 4096;
        return number;
    }

    /// Allocates a specific number, which must be unused and within the capacity. Any numbers that this skips
    /// become free.
    std::uint32_t take(std::uint32_t number) noexcept {
        while (first_ + count_ <= number) give_back(first_ + count_++);
        if (--free_count_ == 0) first_group_ = no_group;
        return free_.take(number);
    }

    void give_back(std::uint32_t number) noexcept {
        free_.insert(number);
        ++free_count_;
        if (number / 4096 < first_group_) first_group_ = number / 4096;
    }

    /// Returns what `count()` would be without the free numbers above the highest used number.
    std::uint32_t trimmed_count() const noexcept {
        for (std::size_t word = word_count(); word-- > 0;)
            if (const std::uint64_t bits = used_bits(word)) return highest_bit(word, bits) + 1 - first_;
        return 0;
    }
    void trim() noexcept { assign(*this); }

    /// Copies `other`, without the free numbers above its highest used number. This pool must have room for
    /// the numbers that `other` uses.
    void assign(const SlotPool& other) noexcept {
        const std::uint32_t count = other.trimmed_count();
        if (this != &other) {
            free_.clear();
            free_.insert_all(other.free_);
        }
        free_.erase_from(std::size_t{first_} + count);
        free_count_ = count - other.used();
        count_ = count;
        first_group_ = free_count_ == 0 ? no_group : other.first_group_;
    }

    /// Returns a bit for each used number among the 64 that start at 64 * `word`.
    std::uint64_t used_bits(std::size_t word) const noexcept {
        const std::size_t end = std::size_t{first_} + count_;
        if (64 * word >= end) return 0;
        std::uint64_t bits = ~free_.bits_of(word);
        if (word == 0) bits &= ~std::uint64_t{0} << first_;
        if (end - 64 * word < 64) bits &= (std::uint64_t{1} << end % 64) - 1;
        return bits;
    }

    void insert_used(SlotSet& set) const noexcept {
        for (std::size_t word = 0; word < word_count(); ++word) set.insert_word(word, used_bits(word));
    }

private:
    static constexpr std::uint32_t no_group = ~std::uint32_t{0};

    std::size_t word_count() const noexcept {
        return count_ == 0 ? 0 : (std::size_t{first_} + count_ + 63) / 64;
    }

    SlotSet free_;
    std::uint32_t first_, count_ = 0, free_count_ = 0;
    std::uint32_t first_group_ = no_group;  ///< No earlier group of 4096 has a free number.
};

}  // namespace sloth::detail
