#pragma once

#include <cstdint>

#include "relaxed.hpp"

namespace sloth::detail {

/// The writing side of `SlotFlags`, which owns the arrays.
struct Inbox {
    /// A byte per slot, per 64 slots and per 4096 slots. With bytes, threads can flag neighbouring slots by
    /// plain stores; bits would need a locked instruction for every node that moves.
    unsigned char* flags[3] = {};

    /// True at least for the first post since the flags were last collected.
    bool post(std::uint32_t slot) const noexcept {
        raise_flag(flags[0][slot]);
        raise_flag(flags[1][slot / 64]);
        // Every thread would fight over the top level's one cache line. Lower down the test would mispredict.
        unsigned char& top = flags[2][slot / 4096];
        if (is_raised(top)) return false;
        raise_flag(top);
        return true;
    }
};

}  // namespace sloth::detail
