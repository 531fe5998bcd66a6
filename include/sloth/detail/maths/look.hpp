#pragma once

// `look_at` and `look_to`. transform.hpp has the contracts.

#include "world_setters.hpp"

namespace sloth::detail {

/// Whether the line of sight is given by a point on it, or as a direction.
enum class Sight { point, direction };

/// Stores a unit rotation, but marks nothing if the node has it already.
template <NodeView V>
SLOTH_DETAIL_INLINE void turn_to(V node, Quad<ScalarOf<V>> rotation) noexcept {
    const QuatOf<V> present = node.local().rotation();
    if (quad::first(rotation) == present.x && same(quad::to_quat(rotation), present)) [[unlikely]]
        return;
    sole_writer(node).set_rotation(quad::to_quat(rotation));
}

template <NodeView V>
SLOTH_DETAIL_NOINLINE Status general_look(V node, Sight kind, const Vec3Of<V>& target,
                                          const Vec3Of<V>& up) noexcept {
    using T = ScalarOf<V>;
    using Axes = AxesOf<V>;
    const InverseOf<V> space = above(node).inverse();
    if (space.status != Status::ok) return space.status;
    const Frame<T> world = node.frame();
    const Vec3<T> sight = kind == Sight::point ? target - world.origin() : target;
    if (!is_finite(sight, up)) return Status::not_finite;
    if (is_zero(sight)) return Status::degenerate;

    // The axes as drawn are to be aimed, and a negative scale draws one against the rotation.
    const auto sign = [&](Axis axis) { return T(world.signs[index_of(axis)]); };
    const Mat3<T> aimed = facing<Axes>(unit(sight) * sign(Axes::forward), up * sign(Axes::up),
                                       world_axis(node, Axes::right) * sign(Axes::right));
    // The getter goes by whether the turned axis is drawn, so this must too.
    LocalOf<V> turned = node.local();
    store(turned.trs.rotation, space.rotation(aimed));
    const bool drawn = has_direction(above(node).frame() * turned.frame(), Axes::forward);
    return with_unit(drawn ? turned.rotation() : singular_rotation_for(node, glm::quat_cast(aimed)),
                     [&](const Quat<T>& rotation) { turn_to(node, quad::of(rotation)); });
}

template <Sight kind, NodeView V>
Status look(V node, const Vec3Of<V>& target, const Vec3Of<V>& up) noexcept {
    using T = ScalarOf<V>;
    using Axes = AxesOf<V>;
    using Q = Quad<T>;
    if (!above(node).is_direct() || !has_moderate_scale(node)) return general_look(node, kind, target, up);

    // The node's own matrix would be computed only to be outdated at once.
    const FrameRef<T> frame = above(node).ref();
    Q offset = Q::splat(0), position = offset;
    if constexpr (kind == Sight::point) {
        offset = quad::combine(frame.column(0), frame.column(1), frame.column(2),
                               quad::of(node.local().position()));
        position = (frame.column(3) + offset) * Q::of(1, 1, 1, 0);
    }
    constexpr T ahead = sign_of(Axes::forward), upward = sign_of(Axes::up);
    const Q sight = ahead > 0 ? quad::of(target) - position : position - quad::of(target);
    const Q top = quad::of(up * upward), normal = quad::cross(sight, top);

    // The sight must be well above the position's rounding, some degrees off `up`, and of moderate length.
    T squares[4];
    quad::sums(sight * sight, top * top, normal * normal, position * position + offset * offset)
        .store(squares);
    const auto [distance, height, area, size] = squares;
    const bool is_clear = is_at_most(distance, T(1e11)) && is_at_most(height, T(1e2)) && height > T(1e-2) &&
                          distance > size * (16 * rounding<T> * rounding<T>)+T(1e-8) &&
                          area * 256 > distance * height;
    if (!is_clear) [[unlikely]]
        return general_look(node, kind, target, up);

    Q turn = Q::splat(0);
    if (const UniformFrame space(frame); space.is_uniform()) {
        turn = quad::normalised(
            quad::relative_rotation(space.scaled_rotation(), quad::rotation_from<Axes>(sight, normal)));
    } else if (const FastFrame stretched(frame); stretched.is_well_conditioned()) {
        turn = stretched.template local_rotation<Axes>(sight, normal);
    } else {
        return general_look(node, kind, target, up);
    }
    turn_to(node, turn);
    return Status::ok;
}

}  // namespace sloth::detail
