#pragma once

#include <cstdint>

#include "relaxed.hpp"

namespace sloth::detail {

/// The writing side of `SlotFlags`, which owns the arrays.
struct Inbox {
    /// A byte per slot, per 64 slots and per 4096 slots. With bytes, threads can flag neighbouring slots by
    /// plain stores; bits would need a locked instruction for every node that moves.
    unsigned char* flags[3] = {};

    void post(std::uint32_t slot) const noexcept {
        raise_flag(flags[0][slot]);
        raise_flag(flags[1][slot / 64]);
        // Every thread would fight over the top level's one cache line. Lower down the test would mispredict.
        if (unsigned char& top = flags[2][slot / 4096]; !is_raised(top)) raise_flag(top);
    }
};

}  // namespace sloth::detail
