#pragma once

#include <cstdint>

namespace sloth::detail {

/// The part of a `ChangeTracker` that its nodes write to. The tracker owns the arrays.
template <class Core>
struct Inbox {
    static constexpr unsigned levels = 3;
    static constexpr int level_bits = 6;

    /// A byte per slot, per 64 slots and per 4096 slots. With bytes, threads can flag neighbouring slots by
    /// plain stores; bits would need a locked instruction for every node that moves.
    unsigned char* flags[levels] = {};
    Core** nodes = nullptr;
    void (*release)(Inbox&, std::uint32_t slot) noexcept = nullptr;

    void post(std::uint32_t slot) const noexcept {
        raise(flags[0][slot]);
        raise(flags[1][slot >> level_bits]);
        // Every thread would fight over the top level's one cache line. Lower down the test would mispredict.
        if (unsigned char& top = flags[2][slot >> 2 * level_bits]; !is_raised(top)) raise(top);
    }

private:
    // Relaxed atomic accesses; <atomic> would double the compile time.
#if defined(__GNUC__) || defined(__clang__)
    static bool is_raised(const unsigned char& flag) noexcept {
        return __atomic_load_n(&flag, __ATOMIC_RELAXED) != 0;
    }
    static void raise(unsigned char& flag) noexcept { __atomic_store_n(&flag, 1, __ATOMIC_RELAXED); }
#else
    static bool is_raised(const volatile unsigned char& flag) noexcept { return flag != 0; }
    static void raise(volatile unsigned char& flag) noexcept { flag = 1; }
#endif
};

}  // namespace sloth::detail
