#pragma once

#include <cstddef>
#include <cstdint>

#include "../atomics.hpp"

namespace sloth::detail {

// A flag is a byte that any number of threads may raise, lower and test at once.

SLOTH_DETAIL_INLINE bool is_raised(const unsigned char& flag) noexcept {
    return atomic_load<Order::relaxed>(flag) != 0;
}
SLOTH_DETAIL_INLINE void raise_flag(unsigned char& flag) noexcept {
    atomic_store<Order::relaxed>(flag, 0xFF);
}
SLOTH_DETAIL_INLINE void lower_flag(unsigned char& flag) noexcept { atomic_store<Order::relaxed>(flag, 0); }

/// The writing side of `SlotFlags`, which owns the arrays.
template <std::size_t Levels>
struct Inbox {
    /// Level 0 has a byte for each number, level 1 for each 64 numbers, and so on. With bytes, threads can
    /// flag neighbours by plain stores; bits would need a locked instruction for every node that moves.
    unsigned char* flags[Levels] = {};

    /// True at least for the first post since the flags were last collected.
    SLOTH_DETAIL_INLINE bool post(std::uint32_t number) const noexcept {
        for (std::size_t level = 0; level + 1 < Levels; ++level, number /= 64)
            raise_flag(flags[level][number]);
        // The top level is tested first, or all threads would keep storing to its one cache line. Lower down,
        // such a test would mispredict.
        unsigned char& top = flags[Levels - 1][number];
        if (is_raised(top)) [[likely]]
            return false;
        raise_flag(top);
        return true;
    }
};

}  // namespace sloth::detail
