#pragma once

// The one rule for a local value between two ticks.

#include "../../trs.hpp"
#include "vectors.hpp"

namespace sloth::detail {

/// Where a step starts once it has begun. A scale that changes its sign does so at once, since on the way it
/// would pass through zero.
template <Scalar T>
Trs<T> with_mirrors_of(const Trs<T>& to, Trs<T> from) noexcept {
    for (glm::length_t axis = 0; axis < 3; ++axis)
        if (to.scale[axis] != 0 && (from.scale[axis] < 0) != (to.scale[axis] < 0)) from.scale[axis] *= -1;
    return from;
}

/// Exactly `from` at 0 and `to` at 1, and exactly still if they are equal.
template <Scalar T>
Trs<T> between(const Trs<T>& from, const Trs<T>& to, T alpha) noexcept {
    if (alpha == 0) return from;
    if (alpha == 1 || from == to) return to;
    return blend(with_mirrors_of(to, from), to, alpha);
}

}  // namespace sloth::detail
