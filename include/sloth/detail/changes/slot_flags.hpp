#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace sloth::detail {

/// The storage behind an `Inbox`'s flags, and the reading side of it: a byte per slot, per 64 and per 4096.
class SlotFlags {
public:
    /// Makes room for the slots below `capacity`.
    void grow(std::size_t capacity) {
        for (auto& level : levels_) {
            capacity = (capacity + 63) / 64;
            level.resize(64 * capacity);
        }
    }

    unsigned char* level(std::size_t index) noexcept { return levels_[index].data(); }

    /// Lowers every flag, and calls `found(word, bits)` for each group of 64 slots that had one raised.
    template <class Found>
    void collect(Found&& found) noexcept {
        for (std::size_t top = 0; top < levels_[2].size() / 64; ++top) {
            for (std::uint64_t groups = take(2, top); groups != 0; groups &= groups - 1) {
                const std::size_t group = 64 * top + static_cast<std::size_t>(std::countr_zero(groups));
                for (std::uint64_t words = take(1, group); words != 0; words &= words - 1) {
                    const std::size_t word = 64 * group + static_cast<std::size_t>(std::countr_zero(words));
                    if (const std::uint64_t bits = take(0, word); bits != 0) found(word, bits);
                }
            }
        }
    }

private:
    /// Packs 64 flags into bits, and lowers them.
    std::uint64_t take(std::size_t index, std::size_t group) noexcept {
        // The product gathers the low bit of each byte in the top byte, the first in memory lowest.
        constexpr std::uint64_t gather =
            std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
        unsigned char* const flags = level(index) + 64 * group;
        std::uint64_t bits = 0;
        for (std::size_t i = 0; i < 64; i += 8) {
            std::uint64_t eight = 0;
            std::memcpy(&eight, flags + i, 8);
            bits |= (eight * gather) >> 56 << i;
        }
        std::memset(flags, 0, 64);
        return bits;
    }

    std::array<std::vector<unsigned char>, 3> levels_;
};

}  // namespace sloth::detail
