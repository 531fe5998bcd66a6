#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "sse2.hpp"

namespace sloth::detail {

/// The top bit of each of 64 bytes, the first in memory lowest.
inline std::uint64_t top_bits(const void* bytes) noexcept {
    std::uint64_t bits = 0;
#ifdef SLOTH_DETAIL_SSE2
    for (int i = 0; i < 4; ++i) {
        const int sixteen = _mm_movemask_epi8(_mm_loadu_si128(static_cast<const __m128i*>(bytes) + i));
        bits |= static_cast<std::uint64_t>(sixteen) << 16 * i;
    }
#else
    // The product gathers the low bit of each byte in the top byte.
    constexpr std::uint64_t gather =
        std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
    for (int i = 0; i < 64; i += 8) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, static_cast<const unsigned char*>(bytes) + i, 8);
        bits |= ((eight >> 7 & 0x0101010101010101) * gather) >> 56 << i;
    }
#endif
    return bits;
}

}  // namespace sloth::detail
