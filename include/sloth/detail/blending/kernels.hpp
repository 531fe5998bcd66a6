#pragma once

// Compiles the blending kernels in kernels.inl for each compiler target. A kernel's output may be the same
// array as one of its inputs. No kernel reads or writes past the last joint.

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

/// A `Layer` that has passed the checks, as raw pointers. `mask` is null if the layer has no mask.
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

/// Does the work of `cross_fade` without checking the arguments. All weights must be between 0 and 1.
template <Scalar T>
void fade_joints(const Trs<T>* from, LayerView<T> to, std::size_t joints, Trs<T>* out) noexcept {
    with_fastest_backend<T>([&](auto backend) { fade_all(backend, from, to, joints, out); });
}

}  // namespace sloth::detail
