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

#include "../pose/lanes.hpp"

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

/// The kernel that `pick(backend)` gives for the fastest back end. Each is picked alone, so that a program
/// compiles only those that it calls.
template <Scalar T, class Pick>
auto fastest_kernel(Pick pick) noexcept {
    static const auto kernel = with_fastest_backend<T>(pick);
    return kernel;
}

template <Scalar T>
void fade_joints(const Trs<T>* from, LayerView<T> to, std::size_t joints, Trs<T>* out) noexcept {
    fastest_kernel<T>([](auto backend) { return fade_kernel(backend); })(from, to, joints, out);
}

}  // namespace sloth::detail
