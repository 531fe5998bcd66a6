#pragma once

#include <cstring>

namespace sloth::detail {

/// Returns whether two values are equal bit for bit, so 0 differs from -0 and a NaN equals itself. Padding
/// bytes can make equal values compare as different, so use this only where that is harmless.
template <class Value>
bool same_bits(const Value& a, const Value& b) noexcept {
    return std::memcmp(&a, &b, sizeof a) == 0;  // NOLINT(bugprone-suspicious-memory-comparison)
}

}  // namespace sloth::detail
