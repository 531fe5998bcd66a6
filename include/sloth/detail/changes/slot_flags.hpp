#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "../simd/byte_bits.hpp"
#include "inbox.hpp"
#include "slot_set.hpp"

namespace sloth::detail {

/// A multi-level array of byte flags. Writers raise flags through an `Inbox`, and one reader gathers them
/// with `collect`, which skips the regions where no flag is raised.
template <std::size_t Levels>
class SlotFlags {
public:
    /// Makes room for the slots below `capacity`.
    void grow(std::size_t capacity) {
        for (auto& level : levels_) {
            capacity = (capacity + 63) / 64;
            level.resize(64 * capacity);
        }
    }

    /// Returns the writer's side, which is valid until the next call to `grow`.
    SLOTH_DETAIL_INLINE Inbox<Levels> inbox() noexcept {
        Inbox<Levels> inbox;
        for (std::size_t level = 0; level < Levels; ++level) inbox.flags[level] = levels_[level].data();
        return inbox;
    }

    /// Lowers every flag, and calls `found(word, bits)` for each block of 64 slots in which a flag was
    /// raised. Bit i of `bits` is the flag of slot 64 * `word` + i.
    template <class Found>
    void collect(Found&& found) noexcept {
        for (std::size_t top = 0; top < levels_.back().size() / 64; ++top) {
            if (top != 0) SLOTH_DETAIL_VISIT();
            take<Levels - 1>(top, found);
        }
    }

private:
    template <std::size_t Level, class Found>
    void take(std::size_t word, Found& found) noexcept {
        unsigned char* const flags = levels_[Level].data() + 64 * word;
        const std::uint64_t bits = bit_of_each<0x80>(flags);
        if (bits == 0) return;
        std::memset(flags, 0, 64);
        if constexpr (Level == 0) {
            found(word, bits);
        } else {
            for_each_bit(word, bits, [&](std::size_t below) { take<Level - 1>(below, found); });
        }
    }

    std::array<std::vector<unsigned char>, Levels> levels_;
};

}  // namespace sloth::detail
