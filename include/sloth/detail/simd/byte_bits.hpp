#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "sse2.hpp"

namespace sloth::detail {

/// Collects one bit from each of 64 bytes into a word. `Mask` selects the bit. The first byte in memory gives
/// the lowest bit of the result.
template <unsigned Mask>
std::uint64_t bit_of_each(const void* bytes) noexcept {
    constexpr int position = std::countr_zero(Mask);
    std::uint64_t bits = 0;
#ifdef SLOTH_DETAIL_SSE2
    for (int i = 0; i < 4; ++i) {
        const __m128i sixteen = _mm_loadu_si128(static_cast<const __m128i*>(bytes) + i);
        bits |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_slli_epi64(sixteen, 7 - position)))
                << 16 * i;
    }
#else
    // Multiplying by this constant collects the lowest bit of each of eight bytes in the top byte.
    constexpr std::uint64_t gather =
        std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
    for (int i = 0; i < 64; i += 8) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, static_cast<const unsigned char*>(bytes) + i, 8);
        bits |= ((eight >> position & 0x0101010101010101) * gather) >> 56 << i;
    }
#endif
    return bits;
}

}  // namespace sloth::detail
