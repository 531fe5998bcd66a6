#pragma once

// Blending of whole poses, as functions on your own arrays of locals, one for each joint.
//
// They take vectors, arrays and spans, and the output may be one of the inputs. Rotations count as having
// unit length. NaN in a local reaches that joint of the output, where `Pose::set_locals` refuses it, unless
// that input has no weight at the joint.
// Nothing allocates or keeps state, and the cost is O(joints) for each layer.
//
// They refuse with `size_mismatch` unless all arrays are equally long, with `overlap` if the output is a
// shifted part of an input, with `bad_weight` for a negative weight or mask entry, and with `not_finite` for
// one that is NaN or infinite. A refusal leaves the output as it was.

#include "detail/requirements.hpp"

#include <initializer_list>
#include <span>  // It declares the range concepts too, and compiles much faster than <ranges>.
#include <type_traits>

#include "detail/borrowed_span.hpp"
#include "fwd.hpp"
#include "trs.hpp"

namespace sloth {

/// A pose, and how much it counts. It holds spans of your arrays, so a temporary array does not compile.
template <Scalar T>
struct Layer {
    using value_type = T;

    detail::BorrowedSpan<Trs<T>> locals;
    T weight = 1;
    detail::BorrowedSpan<T> mask = {};  ///< Multiplies the weight joint by joint. Empty for 1 everywhere.
};

namespace detail {

template <class Locals>
using ScalarIn = typename decltype(std::ranges::range_value_t<Locals>::position)::value_type;

template <class Layers>
using LayerScalar = typename std::ranges::range_value_t<Layers>::value_type;

template <class Layers>
concept LayerArray = std::is_convertible_v<const Layers&, std::span<const Layer<LayerScalar<Layers>>>>;

/// As parameters, these take any array of `Trs<T>` and leave T to be deduced elsewhere.
template <Scalar T>
using LocalsIn = std::type_identity_t<std::span<const Trs<T>>>;
template <Scalar T>
using LocalsOut = std::type_identity_t<std::span<Trs<T>>>;

}  // namespace detail

/// `Layer{locals, weight, mask}` has the precision of its locals.
template <std::ranges::contiguous_range Locals, class... WeightAndMask>
Layer(Locals&&, WeightAndMask&&...) -> Layer<detail::ScalarIn<Locals>>;

/// Each joint of `out` becomes `blend(from, to.locals, weight)`, within 2e-5. A joint of weight 0 is `from`'s
/// bit for bit. A weight above 1 goes on past `to`, at the speed of a loop over `blend`.
template <Scalar T = float>
Status cross_fade(detail::LocalsIn<T> from, const Layer<T>& to, detail::LocalsOut<T> out) noexcept;

/// Each joint of `out` becomes the weighted mean of the layers, in whatever order they come. The weights need
/// not add up to 1. Rotations are summed on the side of the joint's heaviest layer and then normalised, so
/// unlike `cross_fade` they do not turn at a quite steady rate. A joint with no weight keeps its value in
/// `out`.
template <Scalar T = float>
Status mix_layers(std::initializer_list<Layer<T>> layers, detail::LocalsOut<T> out) noexcept;
template <detail::LayerArray Layers>
Status mix_layers(const Layers& layers, detail::LocalsOut<detail::LayerScalar<Layers>> out) noexcept;

/// Applies `blend(identity, delta, weight)` to each joint: positions add, scales multiply, and the rotation
/// goes on the joint's side, as rotation * delta. A joint of weight 0 keeps its value. A weight above 1
/// exaggerates, at the speed of a loop over `blend`.
template <Scalar T = float>
Status add_layer(detail::LocalsOut<T> locals, const Layer<T>& deltas) noexcept;

/// The delta with which `add_layer` turns `reference` into `target`. No factor undoes a scale of zero, so on
/// such an axis it is 1.
template <Scalar T = float>
Trs<T> difference(const Trs<T>& reference, const std::type_identity_t<Trs<T>>& target) noexcept;

/// The same for each joint of two poses.
template <std::ranges::contiguous_range Locals, Scalar T = detail::ScalarIn<Locals>>
Status difference(const Locals& reference, detail::LocalsIn<T> target, detail::LocalsOut<T> out) noexcept;

}  // namespace sloth

#include "detail/blending/layers.inl"
