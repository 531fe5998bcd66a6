#pragma once

#include <cstring>

namespace sloth::detail {

/// Whether two values are equal bit for bit, so that 0 differs from -0 and a NaN equals itself.
/// Padding may make equal values compare as different, which must be harmless to the caller.
template <class Value>
bool same_bits(const Value& a, const Value& b) noexcept {
    return std::memcmp(&a, &b, sizeof a) == 0;  // NOLINT(bugprone-suspicious-memory-comparison)
}

}  // namespace sloth::detail
