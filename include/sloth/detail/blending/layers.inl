// Implements blending.hpp: checks the arguments, and then calls the SIMD kernels. Cross-fades and additive
// layers with a weight above 1 use a scalar loop instead.

#include <cstddef>
#include <cstdint>

#include "kernels.hpp"

#define SLOTH_DETAIL_KERNELS "../blending/mix.inl"
#include "../simd/each_target.inl"

namespace sloth {
namespace detail {

template <Scalar T>
T weight_of(const Layer<T>& layer, std::size_t joint) noexcept {
    return layer.mask.empty() ? layer.weight : layer.weight * layer.mask[joint];
}

template <Scalar T>
LayerView<T> layer_view(const Layer<T>& layer) noexcept {
    return {layer.locals.data(), layer.weight, layer.mask.empty() ? nullptr : layer.mask.data()};
}

/// Checks that an input is as long as the output, and is either the same array or does not overlap it.
template <Scalar T>
Status check_input(std::span<const Trs<T>> input, std::span<Trs<T>> out) noexcept {
    if (input.size() != out.size()) return Status::size_mismatch;
    const auto a = reinterpret_cast<std::uintptr_t>(input.data()),
               b = reinterpret_cast<std::uintptr_t>(out.data());
    return a != b && (a < b ? b - a : a - b) < out.size_bytes() ? Status::overlap : Status::ok;
}

struct LayerCheck {
    Status status = Status::ok;
    bool overshoots = false;  ///< Whether any joint's weight is above 1.
};

template <Scalar T>
LayerCheck check_layer(const Layer<T>& layer, std::span<Trs<T>> out) noexcept {
    const std::size_t joints = out.size();
    if (const Status status = check_input<T>(layer.locals, out); status != Status::ok) return {status};
    if (!layer.mask.empty() && layer.mask.size() != joints) return {Status::size_mismatch};
    if (!is_finite(layer.weight)) return {Status::not_finite};
    if (layer.weight < 0) return {Status::bad_weight};
    if (layer.mask.empty()) return {Status::ok, layer.weight > 1};
    if (with_fastest_backend<T>(
            [&](auto backend) { return all_fractions(backend, layer_view(layer), joints); }))
        return {};

    for (std::size_t joint = 0; joint < joints; ++joint) {
        if (!is_finite(weight_of(layer, joint))) return {Status::not_finite};
        if (layer.mask[joint] < 0) return {Status::bad_weight};
    }
    return {Status::ok, true};
}

template <Scalar T>
Status mix_layers(std::span<const Layer<T>> layers, std::span<Trs<T>> out) noexcept {
    for (const Layer<T>& layer : layers)
        if (const Status status = check_layer(layer, out).status; status != Status::ok) return status;
    if (layers.empty()) return Status::ok;
    with_fastest_backend<T>(
        [&](auto backend) { mix_all(backend, layers.data(), layers.size(), out.size(), out.data()); });
    return Status::ok;
}

}  // namespace detail

template <Scalar T>
Status cross_fade(detail::LocalsIn<T> from, const Layer<T>& to, detail::LocalsOut<T> out) noexcept {
    if (const Status status = detail::check_input(from, out); status != Status::ok) return status;
    const auto [status, overshoots] = detail::check_layer(to, out);
    if (status != Status::ok) return status;
    if (!overshoots) {
        detail::fade_joints(from.data(), detail::layer_view(to), out.size(), out.data());
        return Status::ok;
    }
    for (std::size_t joint = 0; joint < out.size(); ++joint) {
        const T weight = detail::weight_of(to, joint);
        out[joint] = weight == 0   ? from[joint]
                     : weight == 1 ? to.locals[joint]
                                   : blend(from[joint], to.locals[joint], weight);
    }
    return Status::ok;
}

template <Scalar T>
Status mix_layers(std::initializer_list<Layer<T>> layers, detail::LocalsOut<T> out) noexcept {
    return detail::mix_layers<T>({layers.begin(), layers.size()}, out);
}

template <detail::LayerArray Layers>
Status mix_layers(const Layers& layers, detail::LocalsOut<detail::LayerScalar<Layers>> out) noexcept {
    return detail::mix_layers<detail::LayerScalar<Layers>>(layers, out);
}

template <Scalar T>
Status add_layer(detail::LocalsOut<T> locals, const Layer<T>& deltas) noexcept {
    const auto [status, overshoots] = detail::check_layer(deltas, locals);
    if (status != Status::ok) return status;
    if (!overshoots) {
        detail::with_fastest_backend<T>([&](auto backend) {
            add_all(backend, detail::layer_view(deltas), locals.size(), locals.data());
        });
        return Status::ok;
    }
    for (std::size_t joint = 0; joint < locals.size(); ++joint) {
        const T weight = detail::weight_of(deltas, joint);
        if (weight == 0) continue;
        const Trs<T> delta = blend(Trs<T>{}, deltas.locals[joint], weight);
        Trs<T>& local = locals[joint];
        local = {local.position + delta.position, glm::normalize(local.rotation * delta.rotation),
                 local.scale * delta.scale};
    }
    return Status::ok;
}

template <Scalar T>
Trs<T> difference(const Trs<T>& reference, const std::type_identity_t<Trs<T>>& target) noexcept {
    Trs<T> delta{target.position - reference.position,
                 glm::normalize(glm::conjugate(reference.rotation) * target.rotation)};
    for (glm::length_t axis = 0; axis < 3; ++axis) {
        const T factor = reference.scale[axis] == 0 ? T(1) : target.scale[axis] / reference.scale[axis];
        if (detail::is_finite(factor)) delta.scale[axis] = factor;
    }
    return delta;
}

template <std::ranges::contiguous_range Locals, Scalar T>
Status difference(const Locals& reference, detail::LocalsIn<T> target, detail::LocalsOut<T> out) noexcept {
    const std::span<const Trs<T>> from = reference;
    if (const Status status = detail::check_input(from, out); status != Status::ok) return status;
    if (const Status status = detail::check_input(target, out); status != Status::ok) return status;
    for (std::size_t joint = 0; joint < out.size(); ++joint)
        out[joint] = difference(from[joint], target[joint]);
    return Status::ok;
}

}  // namespace sloth
