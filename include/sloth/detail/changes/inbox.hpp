#pragma once

#include <cstddef>
#include <cstdint>

#include "../atomics.hpp"

namespace sloth::detail {

// A flag is a byte that any number of threads may raise (set), lower (clear) and test at the same time.

SLOTH_DETAIL_INLINE bool is_raised(const unsigned char& flag) noexcept {
    return atomic_load<Order::relaxed>(flag) != 0;
}
SLOTH_DETAIL_INLINE void raise_flag(unsigned char& flag) noexcept {
    atomic_store<Order::relaxed>(flag, 0xFF);
}
SLOTH_DETAIL_INLINE void lower_flag(unsigned char& flag) noexcept { atomic_store<Order::relaxed>(flag, 0); }

/// The writer's side of `SlotFlags`: any number of threads post the numbers of whatever they have changed.
/// `SlotFlags` owns the arrays.
template <std::size_t Levels>
struct Inbox {
    /// Level 0 has a flag for each number, level 1 has a flag for every 64 numbers, and so on. Flags are
    /// bytes so that threads can set neighbouring flags with plain stores. Bits would need an atomic
    /// read-modify-write for every node that moves.
    unsigned char* flags[Levels] = {};

    /// Raises the number's flag at every level. Returns true if this raised the top-level flag, which the
    /// first post after a `SlotFlags::collect` always does.
    SLOTH_DETAIL_INLINE bool post(std::uint32_t number) const noexcept {
        for (std::size_t level = 0; level + 1 < Levels; ++level, number /= 64)
            raise_flag(flags[level][number]);
        // Test the top-level flag before storing, or all threads would keep writing to the same cache line.
        // At the lower levels, the same test would cause branch mispredictions.
        unsigned char& top = flags[Levels - 1][number];
        if (is_raised(top)) [[likely]]
            return false;
        raise_flag(top);
        return true;
    }
};

}  // namespace sloth::detail
