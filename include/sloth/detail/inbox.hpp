#pragma once

#include <cstdint>

namespace sloth::detail {

/// The part of a `ChangeTracker` that its nodes write to. The tracker owns the arrays.
template <class Core>
struct Inbox {
    static constexpr int levels = 3;
    static constexpr int level_bits = 6;

    /// A byte per slot, per 64 slots and per 4096 slots. With bytes, threads can flag neighbouring slots by
    /// plain stores; bits would need a locked instruction for every node that moves.
    unsigned char* flags[levels] = {};
    Core** nodes = nullptr;
    void (*release)(Inbox&, std::uint32_t slot) noexcept = nullptr;

    void post(std::uint32_t slot) const noexcept {
        for (int level = 0; level < levels; ++level) raise(flags[level][slot >> (level * level_bits)]);
    }

private:
    /// A relaxed atomic store; <atomic> would double the compile time. Reading first lets threads share the
    /// line.
    static void raise(unsigned char& flag) noexcept {
#if defined(__GNUC__) || defined(__clang__)
        if (__atomic_load_n(&flag, __ATOMIC_RELAXED) == 0) __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
#else
        volatile unsigned char& shared = flag;
        if (shared == 0) shared = 1;
#endif
    }
};

}  // namespace sloth::detail
