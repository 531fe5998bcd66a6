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

/// A world setter's new locals, and how far from the present ones they may lie and yet be only their
/// rounding. Both limits are squares.
template <Scalar T>
struct NewLocals {
    Trs<T> trs;
    T position_noise = 0, rotation_noise = 0;
};

/// The world values that are not null, as local ones.
template <NodeView V>
SLOTH_DETAIL_NOINLINE Status general_local_pose(V node, const Vec3Of<V>* position, const QuatOf<V>* rotation,
                                                NewLocals<ScalarOf<V>>& found) noexcept {
    using T = ScalarOf<V>;
    Trs<T>& trs = found.trs;
    if (position) trs.position = *position;
    if (rotation) trs.rotation = *rotation;
    if (const Status status = normalise(trs.rotation); status != Status::ok) return status;
    const FrameAbove<V> place = above(node);
    if (!place.parent) return Status::ok;

    if (place.is_direct() && has_moderate_scale(node)) {
        if (const FastFrame fast(place.parent.cached_frame()); fast.is_well_conditioned()) {
            if (position) trs.position = fast.inverse_point(*position);
            if (position) found.position_noise = fast.noise_of(*position);
            if (rotation) trs.rotation = fast.template local_rotation<AxesOf<V>>(trs.rotation);
            found.rotation_noise = T(1e-4);
            return normalise(trs.rotation);
        }
    }
    found.position_noise = found.rotation_noise = (std::numeric_limits<T>::max)();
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

/// Whether the node has a world value already: its getter gives that value, or `local`, which was worked out
/// from it, is what the node has.
template <NodeView V>
SLOTH_DETAIL_NOINLINE bool has_world_position(V node, const Vec3Of<V>& position,
                                              Quad<ScalarOf<V>> local) noexcept {
    return same(quad::to_vec3(local), node.local().position()) ||
           (node.parent() && same(node.cached_frame().origin(), position));
}
template <NodeView V>
SLOTH_DETAIL_NOINLINE bool has_world_rotation(V node, const QuatOf<V>& rotation,
                                              Quad<ScalarOf<V>> local) noexcept {
    using T = ScalarOf<V>;
    return is_same_rotation(quad::to_quat(local), node.local().rotation(), T(0)) ||
           (node.parent() && is_same_rotation(rotation, world_rotation(node), epsilon<T>));
}

/// Works out the locals for the world values that are not null. Unless it refuses, it calls
/// `use(moves, position, turns, rotation)`, where `moves` and `turns` say which of the two differ from the
/// node's.
template <NodeView V, class Use>
SLOTH_DETAIL_INLINE Status with_locals_for(V node, const Vec3Of<V>* position, const QuatOf<V>* rotation,
                                           Use&& use) noexcept {
    using T = ScalarOf<V>;
    using Q = Quad<T>;
    Q place = Q::splat(0), turn = Q::of(0, 0, 0, 1), turn_noise = Q::splat(1024 * rounding<T> * rounding<T>);
    const Q old_place = quad::of(node.local().position());
    bool may_stay = true;
    bool is_fast = above(node).is_direct() && (!rotation || has_moderate_scale(node));
    if (!node.parent()) {
        is_fast = (!position || is_finite(*position)) && (!rotation || is_unit(*rotation));
        if (position) place = quad::of(*position);
        may_stay = quad::first(place) == quad::first(old_place);
        if (rotation) turn = quad::of(*rotation);
    } else if (is_fast) {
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
            if (position) may_stay = space.may_be_rounding(place, old_place, quad::of(*position));
        }
    }
    if (!is_fast) [[unlikely]] {
        NewLocals<T> found;
        if (const Status status = general_local_pose(node, position, rotation, found); status != Status::ok)
            return status;
        if (!is_finite(found.trs.position)) return Status::not_finite;
        place = quad::of(found.trs.position);
        turn = quad::of(found.trs.rotation);
        may_stay = quad::is_close(place, old_place, Q::splat(found.position_noise));
        turn_noise = Q::splat(found.rotation_noise);
    }

    // The way to the world and back is off by a few bits, and often by the same ones. That would add up if a
    // value were read and written back in each tick, so a node that has the value already keeps its locals.
    // Finding out takes a world read, which is spared for every new local that is clearly not the old one.
    bool moves = position != nullptr, turns = rotation != nullptr;
    const Q old_turn = quad::of(node.local().rotation());
    if (position && may_stay) [[unlikely]]
        moves = !has_world_position(node, *position, place);
    if (rotation && quad::is_close(turn * turn, old_turn * old_turn, turn_noise)) [[unlikely]]
        turns = !has_world_rotation(node, *rotation, turn);
    use(moves, place, turns, turn);
    return Status::ok;
}

/// Stores what `with_locals_for` has found.
template <NodeView V>
struct StoreLocals {
    V node;

    SLOTH_DETAIL_INLINE void operator()(bool moves, Quad<ScalarOf<V>> place, bool turns,
                                        Quad<ScalarOf<V>> turn) const noexcept {
        if (moves && turns) [[likely]] {
            sole_writer(node).set_pose(quad::to_vec3(place), quad::to_quat(turn));
        } else if (moves) {
            sole_writer(node).set_position(quad::to_vec3(place));
        } else if (turns) {
            sole_writer(node).set_rotation(quad::to_quat(turn));
        }
    }
};

/// Sets the world values that are not null, all or none.
template <NodeView V>
SLOTH_DETAIL_INLINE Status set_world_pose(V node, const Vec3Of<V>* position,
                                          const QuatOf<V>* rotation) noexcept {
    return with_locals_for(node, position, rotation, StoreLocals<V>{node});
}

template <NodeView V>
Status set_world_euler(V node, const Vec3Of<V>& angles, EulerOrder order, EulerUnit unit) noexcept {
    if (const Status status = check_euler(angles, order); status != Status::ok) return status;
    QuatOf<V> rotation = from_euler_in(unit, angles, order);
    // The angles that the getter gives stand for the present rotation, although they have rounded it.
    if (const QuatOf<V> present = world_rotation(node);
        is_same_rotation(rotation, present, ScalarOf<V>(1e-3))) {
        const Vec3Of<V> radians = to_euler(present, order);
        if (same(angles, unit == EulerUnit::degrees ? glm::degrees(radians) : radians)) rotation = present;
    }
    return set_world_pose(node, nullptr, &rotation);
}

template <NodeView V>
Status set_world_scale(V node, Vec3Of<V> scale) noexcept {
    if (const FrameAbove<V> place = above(node); place.parent) {
        const FrameOf<V> frame = place.frame();
        if (const Status status = place.inverse(frame).status; status != Status::ok) return status;
        if (is_finite(scale) && same(scale, world_scale(node))) return Status::ok;
        if (place.has_axes()) {
            const FrameOf<V> unscaled{make_affine(frame.linear() * node.local().axes(), frame.origin()),
                                      frame.signs};
            const FastFrame fast(unscaled.ref());
            scale /= fast.is_well_conditioned() ? fast.scale()
                                                : DecompositionOf<V>(unscaled.linear(), frame.signs).scale;
        }
    }
    if (!is_finite(scale)) return Status::not_finite;
    if (!same(scale, node.local().scale())) node.set_scale(scale);
    return Status::ok;
}

template <NodeView V>
Status set_world_matrix(V node, const Mat4Of<V>& matrix) {
    if (const Status status = check_affine(matrix); status != Status::ok) return status;
    const InverseOf<V> space = above(node).inverse();
    if (space.status != Status::ok) return space.status;
    // The position and the axes each keep their locals if the matrix leaves them as they are.
    const FrameOf<V> world = node.frame();
    Mat4Of<V> local = space.matrix(matrix);
    if (same(Vec3Of<V>(matrix[3]), world.origin())) local[3] = {node.local().position(), 1};
    return same(Mat3Of<V>(matrix), world.linear()) ? move_to(node, Vec3Of<V>(local[3]))
                                                   : set_local_matrix(node, local);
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
    return space == Space::world ? move_to(node, position) : set_local_position(node, position);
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

}  // namespace sloth::detail
