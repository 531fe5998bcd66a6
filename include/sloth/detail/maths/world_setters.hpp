#pragma once

// World setters and relative moves. transform.hpp has the contracts.

#include "local_setters.hpp"
#include "world_getters.hpp"

namespace sloth::detail {

/// The local rotation that gives a singular node this world rotation. It has no axes to read one from.
template <NodeView V>
QuatOf<V> singular_rotation_for(V node, const QuatOf<V>& world) noexcept {
    return glm::conjugate(above(node).rotation()) * world;
}

/// Whether the node has no shear and a positive scale of moderate size, so that no rotation makes it singular
/// under a well-conditioned frame.
template <NodeView V>
SLOTH_DETAIL_INLINE bool has_moderate_scale(V node) noexcept {
    using T = ScalarOf<V>;
    const Vec3<T> scale = node.local().scale();
    return !node.local().flags.is_sheared() && (glm::min)((glm::min)(scale.x, scale.y), scale.z) > T(1e-20) &&
           scale.x + scale.y + scale.z < T(1e20);
}

/// The world values that are not null, as local ones.
template <NodeView V>
SLOTH_DETAIL_NOINLINE Status general_local_pose(V node, const Vec3Of<V>* position, const QuatOf<V>* rotation,
                                                Trs<ScalarOf<V>>& trs) noexcept {
    if (position) trs.position = *position;
    if (rotation) trs.rotation = *rotation;
    if (const Status status = normalise(trs.rotation); status != Status::ok) return status;
    const FrameAbove<V> place = above(node);
    if (!place.parent) return Status::ok;

    if (place.is_direct() && has_moderate_scale(node)) {
        if (const FastFrame fast(place.parent.cached_frame()); fast.is_well_conditioned()) {
            if (position) trs.position = fast.inverse_point(*position);
            if (rotation) trs.rotation = fast.template local_rotation<AxesOf<V>>(trs.rotation);
            return normalise(trs.rotation);
        }
    }
    const FrameOf<V> frame = place.frame();
    const InverseOf<V> space = place.inverse(frame);
    if (space.status != Status::ok) return space.status;
    if (position) trs.position = space.point(*position);
    if (rotation && place.has_axes()) {
        // The getter goes by whether the result is singular, so this must too.
        LocalOf<V> turned = node.local();
        store(turned.trs.rotation, space.rotation(glm::mat3_cast(trs.rotation)));
        trs.rotation = place.is_singular(frame * turned.frame()) ? singular_rotation_for(node, trs.rotation)
                                                                 : turned.rotation();
    }
    return normalise(trs.rotation);
}

/// Whether no lane differs by more than the square root of `limit`.
template <class Q>
SLOTH_DETAIL_INLINE bool is_close(Q a, Q b, Q limit) noexcept {
    return ((a - b) * (a - b)).all_at_most(limit);
}

template <NodeView V>
SLOTH_DETAIL_NOINLINE bool has_world_rotation(V node, const QuatOf<V>& rotation) noexcept {
    using T = ScalarOf<V>;
    const Quad<T> present = quad::of(world_rotation(node)), wanted = quad::of(rotation);
    return is_close(wanted.flipped_by(quad::sum(wanted * present)), present,
                    Quad<T>::splat(epsilon<T> * epsilon<T>));
}

/// Sets the world values that are not null, all or none.
template <NodeView V>
SLOTH_DETAIL_INLINE Status set_world_pose(V node, const Vec3Of<V>* position,
                                          const QuatOf<V>* rotation) noexcept {
    using T = ScalarOf<V>;
    using Q = Quad<T>;
    if (!node.parent()) {
        if (position && !is_finite(*position)) return Status::not_finite;
        const Status status = rotation ? set_local_rotation(node, *rotation) : Status::ok;
        if (position && status == Status::ok) node.set_position(*position);
        return status;
    }

    Q place = Q::splat(0), turn = Q::of(0, 0, 0, 1);
    bool is_fast = above(node).is_direct() && (!rotation || has_moderate_scale(node));
    if (is_fast) {
        const UniformFrame space(node.parent().cached_frame());
        is_fast = space.is_uniform();
        if (is_fast) [[likely]] {
            if (rotation) turn = quad::relative_rotation(space.scaled_rotation(), quad::of(*rotation));
            if (position) place = space.inverse_point(quad::of(*position));
            // One test finds whatever is not finite or is too large, and a zero quaternion.
            const Q square = quad::sum(turn * turn);
            is_fast = is_at_most(quad::first(square + quad::sum(place * place)), T(1e36)) &&
                      quad::first(square) > T(1e-30);
            if (is_fast && rotation) turn = turn / square.sqrt();
        }
    }
    if (!is_fast) [[unlikely]] {
        Trs<T> trs;
        if (const Status status = general_local_pose(node, position, rotation, trs); status != Status::ok)
            return status;
        if (!is_finite(trs.position)) return Status::not_finite;
        place = quad::of(trs.position);
        turn = quad::of(trs.rotation);
    }

    // The way to the world and back is off by a few bits, and often by the same ones. So that this does not
    // add up when a value is read and written back each tick, a node that is there already keeps its locals.
    // Asking costs a read, so only a new local that is close to the old one is asked about.
    const Q slack = Q::splat(is_fast ? 1024 * rounding<T> * rounding<T> : T(1e-4));
    const Q old_place = quad::of(node.local().position()), old_turn = quad::of(node.local().rotation());
    if (position && is_close(place, old_place, quad::sum(old_place * old_place) * slack)) [[unlikely]] {
        if (same(node.cached_frame().origin(), *position)) place = old_place;
    }
    if (rotation && is_close(turn * turn, old_turn * old_turn, slack)) [[unlikely]] {
        if (has_world_rotation(node, *rotation)) turn = old_turn;
    }
    if (position && rotation) {
        sole_writer(node).set_pose(quad::to_vec3(place), quad::to_quat(turn));
    } else if (position) {
        sole_writer(node).set_position(quad::to_vec3(place));
    } else {
        sole_writer(node).set_rotation(quad::to_quat(turn));
    }
    return Status::ok;
}

template <NodeView V>
Status set_world_euler(V node, const Vec3Of<V>& angles, EulerOrder order) noexcept {
    if (const Status status = check_euler(angles, order); status != Status::ok) return status;
    const QuatOf<V> rotation = from_euler(angles, order);
    return set_world_pose(node, nullptr, &rotation);
}

template <NodeView V>
Status set_world_scale(V node, Vec3Of<V> scale) noexcept {
    if (const FrameAbove<V> place = above(node); place.parent) {
        const FrameOf<V> frame = place.frame();
        if (const Status status = place.inverse(frame).status; status != Status::ok) return status;
        if (is_finite(scale) && same(scale, world_scale(node))) {
            scale = node.local().scale();
        } else if (place.has_axes()) {
            const FrameOf<V> unscaled{make_affine(frame.linear() * node.local().axes(), frame.origin()),
                                      frame.signs};
            const FastFrame fast(unscaled.ref());
            scale /= fast.is_well_conditioned() ? fast.scale()
                                                : DecompositionOf<V>(unscaled.linear(), frame.signs).scale;
        }
    }
    if (!is_finite(scale)) return Status::not_finite;
    node.set_scale(scale);
    return Status::ok;
}

template <NodeView V>
Status set_world_matrix(V node, const Mat4Of<V>& matrix) {
    if (const Status status = check_affine(matrix); status != Status::ok) return status;
    const InverseOf<V> space = above(node).inverse();
    if (space.status != Status::ok) return space.status;
    if (!same(matrix, node.frame().matrix)) return set_local_matrix(node, space.matrix(matrix));
    node.set_rotation(node.local().rotation());
    return Status::ok;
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
        return set_world_pose(node, nullptr, &rotation);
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
    return set_world_pose(node, &position, &rotation);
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
    return set_decomposed(node, {space.matrix(world), Signs::of(local.scale())}, near_to);
}

template <NodeView V>
SLOTH_DETAIL_NOINLINE Status general_look_at(V node, const Vec3Of<V>& target, const Vec3Of<V>& up) noexcept {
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
                                       world_axis(node, Axes::right) * sign(Axes::right));
    // The getter goes by whether the turned axis is drawn, so this must too.
    LocalOf<V> turned = node.local();
    store(turned.trs.rotation, space.rotation(aimed));
    const bool drawn = has_direction(above(node).frame() * turned.frame(), Axes::forward);
    return set_local_rotation(node,
                              drawn ? turned.rotation() : singular_rotation_for(node, glm::quat_cast(aimed)));
}

template <NodeView V>
Status look_at(V node, const Vec3Of<V>& target, const Vec3Of<V>& up) noexcept {
    using T = ScalarOf<V>;
    using Axes = AxesOf<V>;
    using Q = Quad<T>;
    if (!above(node).is_direct() || !has_moderate_scale(node)) return general_look_at(node, target, up);

    // The node's own matrix would be computed only to be outdated at once.
    const FrameRef<T> frame = above(node).ref();
    const Q offset =
        quad::combine(frame.column(0), frame.column(1), frame.column(2), quad::of(node.local().position()));
    const Q position = (frame.column(3) + offset) * Q::of(1, 1, 1, 0);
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
        return general_look_at(node, target, up);

    Q turn = Q::splat(0);
    if (const UniformFrame space(frame); space.is_uniform()) {
        turn = quad::normalised(
            quad::relative_rotation(space.scaled_rotation(), quad::rotation_from<Axes>(sight, normal)));
    } else if (const FastFrame stretched(frame); stretched.is_well_conditioned()) {
        turn = stretched.template local_rotation<Axes>(sight, normal);
    } else {
        return general_look_at(node, target, up);
    }
    sole_writer(node).set_rotation(quad::to_quat(turn));
    return Status::ok;
}

}  // namespace sloth::detail
