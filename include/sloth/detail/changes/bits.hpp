#pragma once

// Words of 64 slots, a bit each. Word w holds the slots from 64 * w.

#include <bit>
#include <cstddef>
#include <cstdint>

namespace sloth::detail {

/// In rising order.
template <class Visit>
void for_each_bit(std::size_t word, std::uint64_t bits, Visit&& visit) {
    for (; bits != 0; bits &= bits - 1)
        visit(static_cast<std::uint32_t>(64 * word + static_cast<std::size_t>(std::countr_zero(bits))));
}

/// Not std::popcount, which without an -m flag is a call into the runtime.
inline std::size_t bit_count(std::uint64_t bits) noexcept {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return static_cast<std::size_t>(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}

/// Writes a word's slots in rising order, and returns their number. Going by fours spares most
/// mispredictions, and may write that many more.
inline std::size_t list_bits(std::size_t word, std::uint64_t bits, std::uint32_t* to) noexcept {
    const auto first = static_cast<std::uint32_t>(64 * word);
    if (bits == ~std::uint64_t{0}) {
        for (std::uint32_t i = 0; i < 64; ++i) to[i] = first + i;
        return 64;
    }
    const std::size_t count = bit_count(bits);
    do {
        for (int i = 0; i < 4; ++i, bits &= bits - 1)
            *to++ = first + static_cast<std::uint32_t>(std::countr_zero(bits | std::uint64_t{1} << 63));
    } while (bits != 0);
    return count;
}

}  // namespace sloth::detail
