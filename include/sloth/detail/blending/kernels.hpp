#pragma once

// The blending kernels, and their instances for each compiler target.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include "../pose/trs_layout.hpp"
#include "../simd/dispatch.hpp"

namespace sloth::detail {

/// A `Layer` that has been checked.
template <Scalar T>
struct LayerView {
    const Trs<T>* locals;
    T weight;
    const T* mask = nullptr;
};

/// The output may be one of the inputs. No kernel reaches past the last of its `joints`.
template <Scalar T>
struct BlendKernels {
    /// Whether no mask entry is negative and no weight is above 1, as `fade` and `add` need. False for NaN.
    bool (*all_fractions)(LayerView<T> layer, std::size_t joints) noexcept;

    void (*fade)(const Trs<T>* from, LayerView<T> to, std::size_t joints, Trs<T>* out) noexcept;
    void (*add)(LayerView<T> deltas, std::size_t joints, Trs<T>* locals) noexcept;
    void (*mix)(const Layer<T>* layers, std::size_t count, std::size_t joints, Trs<T>* out) noexcept;
};

}  // namespace sloth::detail

#define SLOTH_DETAIL_KERNELS "../blending/kernels.inl"
#include "../simd/each_target.inl"

namespace sloth::detail {

template <Scalar T>
const BlendKernels<T>& blend_kernels() noexcept {
    static const BlendKernels<T> fastest =
        with_fastest_backend<T>([](auto backend) { return blend_kernels_of(backend); });
    return fastest;
}

}  // namespace sloth::detail
