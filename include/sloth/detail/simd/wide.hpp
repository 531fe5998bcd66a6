#pragma once

// The shared parts of the batch kernels: the memory layout of a `Trs`, and lanes.inl compiled for each
// compiler target.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "../../fwd.hpp"
#include "dispatch.hpp"

namespace sloth::detail {

/// The offsets of the members of a `Trs`, counted in scalars. They depend on the user's GLM settings.
template <Scalar T>
struct TrsLayout {
    static constexpr std::size_t position = offsetof(Trs<T>, position) / sizeof(T);
    static constexpr std::size_t rotation = offsetof(Trs<T>, rotation) / sizeof(T);
    static constexpr std::size_t scale = offsetof(Trs<T>, scale) / sizeof(T);
    static constexpr bool w_first = offsetof(decltype(Trs<T>::rotation), w) == 0;

    /// The offset of the last four scalars. A load from here gets the scale without reading past the end of
    /// the `Trs`. The scale's x is then in the lane `scale_lane`.
    static constexpr std::size_t last_quad = sizeof(Trs<T>) / sizeof(T) - 4;
    static constexpr int scale_lane = static_cast<int>(scale - last_quad);

    static const T* scalars(const Trs<T>& trs) noexcept { return reinterpret_cast<const T*>(&trs); }
    static T* scalars(Trs<T>& trs) noexcept { return reinterpret_cast<T*>(&trs); }
};

}  // namespace sloth::detail

#define SLOTH_DETAIL_KERNELS "lanes.inl"
#include "each_target.inl"
