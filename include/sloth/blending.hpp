#pragma once

// Pose blending. These functions work on your own arrays of local transforms, with one `Trs` per joint.
//
// They accept vectors, arrays and spans, and the output may be the same array as an input. They assume that
// rotations are unit quaternions. They do not allocate or keep state, and they cost O(joints) per layer.
//
// The input transforms are not checked. A NaN in one of them reaches the same joint of the output, unless
// that input's weight is 0 at the joint. `Pose::set_locals` then refuses the output.
//
// A refusal leaves the output unchanged. The reasons are:
//
//     size_mismatch    the arrays differ in length
//     overlap          the output overlaps an input but starts at a different address
//     bad_weight       a weight or a mask entry is negative
//     not_finite       a weight or a mask entry is NaN or infinite

#include "detail/requirements.hpp"

#include <initializer_list>
#include <span>  // Also declares the range concepts, and compiles much faster than <ranges>.
#include <type_traits>

#include "detail/borrowed_span.hpp"
#include "fwd.hpp"
#include "trs.hpp"

namespace sloth {

/// A pose and its blend weight. A layer only holds spans of your arrays, so the arrays must outlive it.
/// Passing a temporary array does not compile.
template <Scalar T>
struct Layer {
    using value_type = T;

    detail::BorrowedSpan<Trs<T>> locals;
    T weight = 1;
    detail::BorrowedSpan<T> mask = {};  ///< Per-joint factors for `weight`. Empty means 1 for every joint.
};

namespace detail {

template <class Locals>
using ScalarIn = typename decltype(std::ranges::range_value_t<Locals>::position)::value_type;

template <class Layers>
using LayerScalar = typename std::ranges::range_value_t<Layers>::value_type;

template <class Layers>
concept LayerArray = std::is_convertible_v<const Layers&, std::span<const Layer<LayerScalar<Layers>>>>;

/// Parameter types that accept any array of `Trs<T>`. They take no part in deducing T, so another parameter
/// or the default must supply it.
template <Scalar T>
using LocalsIn = std::type_identity_t<std::span<const Trs<T>>>;
template <Scalar T>
using LocalsOut = std::type_identity_t<std::span<Trs<T>>>;

}  // namespace detail

/// `Layer{locals, weight, mask}` deduces float or double from `locals`.
template <std::ranges::contiguous_range Locals, class... WeightAndMask>
Layer(Locals&&, WeightAndMask&&...) -> Layer<detail::ScalarIn<Locals>>;

/// Interpolates between two poses. Each joint of `out` becomes `blend(from, to.locals, weight)`, to within
/// 2e-5. A joint whose weight is 0 equals `from` bit for bit. A weight above 1 extrapolates past `to`, and
/// makes the call as slow as a plain loop over `blend`.
template <Scalar T = float>
Status cross_fade(detail::LocalsIn<T> from, const Layer<T>& to, detail::LocalsOut<T> out) noexcept;

/// Sets each joint of `out` to the weighted mean of the layers. The order of the layers does not matter, and
/// the weights need not add up to 1. A joint whose weights are all 0 keeps the value that it has in `out`.
///
/// Each quaternion is flipped into the hemisphere of the joint's heaviest layer, and the weighted sum is
/// normalised (nlerp). So, unlike with `cross_fade`, the angular speed is not quite constant as the weights
/// change.
template <Scalar T = float>
Status mix_layers(std::initializer_list<Layer<T>> layers, detail::LocalsOut<T> out) noexcept;
template <detail::LayerArray Layers>
Status mix_layers(const Layers& layers, detail::LocalsOut<detail::LayerScalar<Layers>> out) noexcept;

/// Applies an additive layer. Each joint is combined with `blend(identity, delta, weight)`: positions add,
/// scales multiply, and the rotation becomes rotation * delta, so the delta acts in the joint's own space. A
/// joint whose weight is 0 keeps its value. A weight above 1 exaggerates the delta, and makes the call as
/// slow as a plain loop over `blend`.
template <Scalar T = float>
Status add_layer(detail::LocalsOut<T> locals, const Layer<T>& deltas) noexcept;

/// Returns the delta that `add_layer` needs to turn `reference` into `target`. On an axis where the reference
/// scale is zero, no factor can reach the target, so the delta's scale is 1.
template <Scalar T = float>
Trs<T> difference(const Trs<T>& reference, const std::type_identity_t<Trs<T>>& target) noexcept;

/// Stores the delta from `reference` to `target` in `out`, for every joint of two poses.
template <std::ranges::contiguous_range Locals, Scalar T = detail::ScalarIn<Locals>>
Status difference(const Locals& reference, detail::LocalsIn<T> target, detail::LocalsOut<T> out) noexcept;

}  // namespace sloth

#include "detail/blending/layers.inl"
