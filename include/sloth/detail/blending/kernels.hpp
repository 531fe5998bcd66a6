#pragma once

// The blending kernels, and their instances for each compiler target. An output may be one of the inputs,
// and no kernel reaches past the last of its `joints`.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include "../../trs.hpp"
#include "../simd/wide.hpp"

namespace sloth::detail {

/// A `Layer` that has been checked.
template <Scalar T>
struct LayerView {
    const Trs<T>* locals;
    T weight;
    const T* mask = nullptr;
};

}  // namespace sloth::detail

#define SLOTH_DETAIL_KERNELS "../blending/kernels.inl"
#include "../simd/each_target.inl"

namespace sloth::detail {

/// `cross_fade` for weights from 0 to 1, unchecked.
template <Scalar T>
void fade_joints(const Trs<T>* from, LayerView<T> to, std::size_t joints, Trs<T>* out) noexcept {
    with_fastest_backend<T>([&](auto backend) { fade_all(backend, from, to, joints, out); });
}

}  // namespace sloth::detail
