#pragma once

// World setters and relative moves. transform.hpp has the contracts.

#include "getters.hpp"
#include "local_edits.hpp"

namespace sloth::detail {

/// The local rotation that gives a singular node this world rotation. It has no axes to read one from.
template <NodeView V>
QuatOf<V> singular_rotation_for(V node, const QuatOf<V>& world) noexcept {
    return glm::conjugate(above(node).rotation()) * world;
}

/// Sets the world values that are not null, all or none.
template <NodeView V>
Status move_and_turn(V node, const Vec3Of<V>* position, const QuatOf<V>* rotation) noexcept {
    Trs<ScalarOf<V>> trs;
    if (position) trs.position = *position;
    if (rotation) trs.rotation = *rotation;
    if (const Status status = normalise(trs.rotation); status != Status::ok) return status;

    if (const FrameAbove<V> place = above(node); place.parent) {
        const FrameOf<V> frame = place.frame();
        const InverseOf<V> space(frame, place.is_singular(frame));
        if (space.status != Status::ok) return space.status;
        if (position) trs.position = space.point(*position);
        if (rotation && place.has_axes()) {
            // The getter goes by whether the result is singular, so this must too.
            LocalOf<V> turned = node.local();
            store(turned.trs.rotation, space.rotation(glm::mat3_cast(trs.rotation)));
            trs.rotation = place.is_singular(frame * turned.frame())
                               ? singular_rotation_for(node, trs.rotation)
                               : turned.rotation();
        }
    }
    if (!is_finite(trs.position)) return Status::not_finite;

    const Status status = rotation ? set_local_rotation(node, trs.rotation) : Status::ok;
    if (position && status == Status::ok) node.set_position(trs.position);
    return status;
}

template <NodeView V>
Status set_world_euler(V node, const Vec3Of<V>& angles, EulerOrder order) noexcept {
    if (const Status status = check_euler(angles, order); status != Status::ok) return status;
    const QuatOf<V> rotation = from_euler(angles, order);
    return move_and_turn(node, nullptr, &rotation);
}

template <NodeView V>
Status set_world_scale(V node, Vec3Of<V> scale) noexcept {
    if (const FrameAbove<V> place = above(node); place.parent) {
        if (const Status status = place.inverse().status; status != Status::ok) return status;
        const FrameOf<V> frame = place.frame();
        if (place.has_axes()) scale /= BasisOf<V>(frame.linear() * node.local().axes(), frame.signs).scale;
    }
    if (!is_finite(scale)) return Status::not_finite;
    node.set_scale(scale);
    return Status::ok;
}

template <NodeView V>
Status set_world_matrix(V node, const Mat4Of<V>& matrix) {
    if (const Status status = check_affine(matrix); status != Status::ok) return status;
    const InverseOf<V> space = above(node).inverse();
    return space.status == Status::ok ? set_local_matrix(node, space.matrix(matrix)) : space.status;
}

template <NodeView V>
Status translate(V node, const Vec3Of<V>& offset, Space space) noexcept {
    if (!is_within(space, Space::world)) return Status::bad_enumerator;
    const PackedTrs<ScalarOf<V>> trs = node.local().trs;
    Vec3Of<V> step = space == Space::local ? load(trs.rotation) * offset : offset;
    if (space == Space::world && node.parent()) {
        const InverseOf<V> inverse = above(node).inverse();
        if (inverse.status != Status::ok) return inverse.status;
        step = inverse.linear * offset;
    }
    const Vec3Of<V> position = load(trs.position) + step;
    if (!is_finite(position)) return Status::not_finite;
    node.set_position(position);
    return Status::ok;
}

template <NodeView V>
Status rotate(V node, QuatOf<V> turn, Space space) noexcept {
    if (!is_within(space, Space::world)) return Status::bad_enumerator;
    if (const Status status = normalise(turn); status != Status::ok) return status;
    if (space == Space::world) {
        const QuatOf<V> rotation = turn * world_rotation(node);
        return move_and_turn(node, nullptr, &rotation);
    }
    const QuatOf<V> present = node.local().rotation();
    return set_local_rotation(node, space == Space::local ? present * turn : turn * present);
}

template <NodeView V>
Status rotate_euler(V node, const Vec3Of<V>& angles, Space space, EulerOrder order) noexcept {
    const Status status = check_euler(angles, order);
    return status == Status::ok ? rotate(node, from_euler(angles, order), space) : status;
}

template <NodeView V>
Status rotate_around(V node, const Vec3Of<V>& point, QuatOf<V> turn) noexcept {
    if (const Status status = normalise(turn); status != Status::ok) return status;
    const Vec3Of<V> position = point + turn * (node.frame().origin() - point);
    const QuatOf<V> rotation = turn * world_rotation(node);
    return move_and_turn(node, &position, &rotation);
}

template <NodeView V>
Status apply_world(V node, const Mat4Of<V>& delta) {
    using T = ScalarOf<V>;
    if (const Status status = check_affine(delta); status != Status::ok) return status;
    const Mat3<T> linear(delta);
    if (same(linear, Mat3<T>(T(1)))) return translate(node, Vec3<T>(delta[3]), Space::world);
    const InverseOf<V> space = above(node).inverse();
    if (space.status != Status::ok) return space.status;

    const LocalOf<V> local = node.local();
    Quat<T> near_to = local.rotation();
    if (is_singular(node)) {
        // What its axes leave open has to turn as well.
        const Mat3<T> present = glm::mat3_cast(near_to);
        const Mat3<T> turned = space.linear * linear * above(node).frame().linear() * present;
        near_to = glm::quat_cast(decompose<AxesOf<V>>(turned, {}, present).rotation);
    }
    const Mat4<T> world = make_affine(linear, Vec3<T>(delta[3])) * node.frame().matrix;
    return set_fitted(node, {space.matrix(world), Signs::of(local.scale())}, near_to);
}

template <NodeView V>
Status look_at(V node, const Vec3Of<V>& target, const Vec3Of<V>& up) noexcept {
    using T = ScalarOf<V>;
    using Axes = AxesOf<V>;
    const InverseOf<V> space = above(node).inverse();
    if (space.status != Status::ok) return space.status;
    const Frame<T> world = node.frame();
    const Vec3<T> sight = target - world.origin();
    if (!is_finite(sight, up)) return Status::not_finite;
    if (is_zero(sight)) return Status::degenerate;

    // The axes as drawn are to be aimed, and a negative scale draws one against the rotation.
    const auto sign = [&](Axis axis) { return T(world.signs[index_of(axis)]); };
    const Mat3<T> aimed = facing<Axes>(unit(sight) * sign(Axes::forward), up * sign(Axes::up),
                                       drawn_axis(node, Axes::right) * sign(Axes::right));
    // The getter goes by whether the turned axis is drawn, so this must too.
    LocalOf<V> turned = node.local();
    store(turned.trs.rotation, space.rotation(aimed));
    const bool drawn = is_drawn(above(node).frame() * turned.frame(), Axes::forward);
    return set_local_rotation(node,
                              drawn ? turned.rotation() : singular_rotation_for(node, glm::quat_cast(aimed)));
}

}  // namespace sloth::detail
