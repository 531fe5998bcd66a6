#pragma once

// Implements `look_at` and `look_to` for every storage. transform.hpp documents their behaviour.

#include "world_setters.hpp"

namespace sloth::detail {

/// Says whether the `target` argument is a point to look at or a direction to look in.
enum class Sight { point, direction };

/// Stores a unit quaternion as the local rotation. If the node already has that rotation, nothing is marked
/// dirty.
template <NodeView V>
SLOTH_DETAIL_INLINE void turn_to(V node, Quad<ScalarOf<V>> rotation) noexcept {
    const QuatOf<V> present = node.local().rotation();
    if (quad::first(rotation) == present.x && same(quad::to_quat(rotation), present)) [[unlikely]]
        return;
    sole_writer(node).set_rotation(quad::to_quat(rotation));
}

/// The slow path of `look`, which handles every frame and reports the refusals.
template <NodeView V>
SLOTH_DETAIL_NOINLINE Status general_look(V node, Sight kind, const Vec3Of<V>& target,
                                          const Vec3Of<V>& up) noexcept {
    using T = ScalarOf<V>;
    using Axes = AxesOf<V>;
    const InverseOf<V> inverse = above(node).inverse();
    if (inverse.status != Status::ok) return inverse.status;
    const Frame<T> world = node.frame();
    const Vec3<T> sight = kind == Sight::point ? target - world.origin() : target;
    if (!is_finite(sight, up)) return Status::not_finite;
    if (is_zero(sight)) return Status::degenerate;

    // Aim the axes as they are drawn. A negative scale reverses an axis, so the rotation must point that axis
    // the opposite way.
    const auto sign = [&](Axis axis) { return T(world.signs[index_of(axis)]); };
    const Mat3<T> aimed = facing<Axes>(unit(sight) * sign(Axes::forward), up * sign(Axes::up),
                                       world_axis(node, Axes::right) * sign(Axes::right));
    // `world_axis` reads the forward axis from the world matrix if it has a direction there, and from the
    // product of the rotations otherwise. Make the same choice, so that the getter returns what was set.
    LocalOf<V> rotated = node.local();
    store(rotated.trs.rotation, inverse.rotation(aimed));
    const bool has_forward = has_direction(above(node).frame() * rotated.frame(), Axes::forward);
    return with_unit(has_forward ? rotated.rotation() : singular_rotation_for(node, glm::quat_cast(aimed)),
                     [&](const Quat<T>& rotation) { turn_to(node, quad::of(rotation)); });
}

template <Sight kind, NodeView V>
Status look(V node, const Vec3Of<V>& target, const Vec3Of<V>& up) noexcept {
    using T = ScalarOf<V>;
    using Axes = AxesOf<V>;
    using Q = Quad<T>;
    if (!above(node).is_direct() || !has_moderate_scale(node)) return general_look(node, kind, target, up);

    // Derive the node's position from the parent's frame. Computing the node's own world matrix would be
    // wasted, because the new rotation invalidates it.
    const FrameRef<T> frame = above(node).ref();
    Q offset = Q::splat(0), position = offset;
    if constexpr (kind == Sight::point) {
        offset = quad::combine(frame.column(0), frame.column(1), frame.column(2),
                               quad::of(node.local().position()));
        position = (frame.column(3) + offset) * Q::of(1, 1, 1, 0);
    }
    constexpr T ahead = sign_of(Axes::forward), upward = sign_of(Axes::up);
    const Q sight = ahead > 0 ? quad::of(target) - position : position - quad::of(target);
    const Q signed_up = quad::of(up * upward), normal = quad::cross(sight, signed_up);

    // The fast path needs a line of sight that is much longer than the position's rounding error, and at
    // least a few degrees away from `up`. Both vectors must have a moderate length.
    T squares[4];
    quad::sums(sight * sight, signed_up * signed_up, normal * normal, position * position + offset * offset)
        .store(squares);
    const auto [sight_squared, up_squared, normal_squared, position_squared] = squares;
    const bool is_fast = is_at_most(sight_squared, T(1e11)) && is_at_most(up_squared, T(1e2)) &&
                         up_squared > T(1e-2) &&
                         sight_squared > position_squared * (16 * rounding<T> * rounding<T>)+T(1e-8) &&
                         normal_squared * 256 > sight_squared * up_squared;
    if (!is_fast) [[unlikely]]
        return general_look(node, kind, target, up);

    Q rotation = Q::splat(0);
    if (const UniformFrame uniform(frame); uniform.is_uniform()) {
        rotation = quad::normalised(
            quad::relative_rotation(uniform.scaled_rotation(), quad::rotation_from<Axes>(sight, normal)));
    } else if (const FastFrame stretched(frame); stretched.is_well_conditioned()) {
        rotation = stretched.template local_rotation<Axes>(sight, normal);
    } else {
        return general_look(node, kind, target, up);
    }
    turn_to(node, rotation);
    return Status::ok;
}

}  // namespace sloth::detail
