#pragma once

// The world setters and relative moves of every storage. transform.hpp documents their behaviour.

#include "local_setters.hpp"
#include "world_getters.hpp"

namespace sloth::detail {

/// Returns the local rotation that gives a singular node the world rotation `world`. Such a node's matrix
/// shows no rotation, so its world rotation is defined as the product of the local rotations.
template <NodeView V>
QuatOf<V> singular_rotation_for(V node, const QuatOf<V>& world) noexcept {
    return glm::conjugate(above(node).rotation()) * world;
}

/// Returns whether the node has no shear and a positive scale of moderate size. Under a well-conditioned
/// frame, no rotation can make such a node singular.
template <NodeView V>
SLOTH_DETAIL_INLINE bool has_moderate_scale(V node) noexcept {
    using T = ScalarOf<V>;
    const Vec3<T> scale = node.local().scale();
    return !node.local().flags.is_sheared() && (glm::min)((glm::min)(scale.x, scale.y), scale.z) > T(1e-20) &&
           scale.x + scale.y + scale.z < T(1e20);
}

/// The local transform that a world setter has computed. The two noise values are squared distances. A new
/// position or rotation that lies within that distance of the current one may differ from it only by
/// rounding.
template <Scalar T>
struct NewLocals {
    Trs<T> trs;
    T position_noise = 0, rotation_noise = 0;
};

/// Converts a world position and a world rotation to local ones. Either pointer may be null. This is the slow
/// path of `with_locals_for`.
template <NodeView V>
SLOTH_DETAIL_NOINLINE Status general_local_pose(V node, const Vec3Of<V>* position, const QuatOf<V>* rotation,
                                                NewLocals<ScalarOf<V>>& computed) noexcept {
    using T = ScalarOf<V>;
    Trs<T>& trs = computed.trs;
    if (position) trs.position = *position;
    if (rotation) trs.rotation = *rotation;
    if (const Status status = normalise(trs.rotation); status != Status::ok) return status;
    const FrameAbove<V> frame_above = above(node);
    if (!frame_above.parent) return Status::ok;

    if (frame_above.is_direct() && has_moderate_scale(node)) {
        if (const FastFrame fast(frame_above.parent.cached_frame()); fast.is_well_conditioned()) {
            if (position) trs.position = fast.inverse_point(*position);
            if (position) computed.position_noise = fast.squared_rounding_error(*position);
            if (rotation) trs.rotation = fast.template local_rotation<AxesOf<V>>(trs.rotation);
            computed.rotation_noise = T(1e-4);
            return normalise(trs.rotation);
        }
    }
    computed.position_noise = computed.rotation_noise = (std::numeric_limits<T>::max)();
    const FrameOf<V> frame = frame_above.frame();
    const InverseOf<V> inverse = frame_above.inverse(frame);
    if (inverse.status != Status::ok) return inverse.status;
    if (position) trs.position = inverse.point(*position);
    if (rotation && frame_above.has_axes()) {
        // `world_rotation` uses the product of the local rotations if the node is singular. Make the same
        // choice, so that the getter returns what was set.
        LocalOf<V> rotated = node.local();
        store(rotated.trs.rotation, inverse.rotation(glm::mat3_cast(trs.rotation)));
        trs.rotation = frame_above.is_singular(frame * rotated.frame())
                           ? singular_rotation_for(node, trs.rotation)
                           : rotated.rotation();
    }
    return normalise(trs.rotation);
}

/// These two return whether the node already has a world position or rotation. It does if the getter returns
/// that value, or if the node's local value equals `local`, which was computed from the world value.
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

/// Converts a world position and a world rotation to local ones. Either pointer may be null. On success it
/// calls `use(moves, local_position, turns, local_rotation)`, where `moves` and `turns` say whether the
/// position and the rotation need to be stored.
template <NodeView V, class Use>
SLOTH_DETAIL_INLINE Status with_locals_for(V node, const Vec3Of<V>* position, const QuatOf<V>* rotation,
                                           Use&& use) noexcept {
    using T = ScalarOf<V>;
    using Q = Quad<T>;
    Q new_position = Q::splat(0), new_rotation = Q::of(0, 0, 0, 1),
      rotation_noise = Q::splat(1024 * rounding<T> * rounding<T>);
    const Q old_position = quad::of(node.local().position());
    bool may_be_unmoved = true;
    bool is_fast = above(node).is_direct() && (!rotation || has_moderate_scale(node));
    if (!node.parent()) {
        is_fast = (!position || is_finite(*position)) && (!rotation || is_unit(*rotation));
        if (position) new_position = quad::of(*position);
        may_be_unmoved = quad::first(new_position) == quad::first(old_position);
        if (rotation) new_rotation = quad::of(*rotation);
    } else if (is_fast) {
        const UniformFrame parent_frame(node.parent().cached_frame());
        is_fast = parent_frame.is_uniform();
        if (is_fast) [[likely]] {
            if (rotation)
                new_rotation = quad::relative_rotation(parent_frame.scaled_rotation(), quad::of(*rotation));
            if (position) new_position = parent_frame.inverse_point(quad::of(*position));
            // This one test catches NaN, infinity, values that are too large and a zero quaternion.
            const Q square = quad::sum(new_rotation * new_rotation);
            is_fast = is_at_most(quad::first(square + quad::sum(new_position * new_position)), T(1e36)) &&
                      quad::first(square) > T(1e-30);
            if (is_fast && rotation) new_rotation = new_rotation / square.sqrt();
            if (position)
                may_be_unmoved =
                    parent_frame.may_be_rounding(new_position, old_position, quad::of(*position));
        }
    }
    if (!is_fast) [[unlikely]] {
        NewLocals<T> computed;
        if (const Status status = general_local_pose(node, position, rotation, computed);
            status != Status::ok)
            return status;
        if (!is_finite(computed.trs.position)) return Status::not_finite;
        new_position = quad::of(computed.trs.position);
        new_rotation = quad::of(computed.trs.rotation);
        may_be_unmoved = quad::is_close(new_position, old_position, Q::splat(computed.position_noise));
        rotation_noise = Q::splat(computed.rotation_noise);
    }

    // Converting from local to world space and back is off by a few bits, often in the same direction each
    // time. If a game read a value and wrote it back every tick, the node would drift. So a node that already
    // has the requested world value keeps its local one. That check costs a world read, so it only runs if
    // the new local value is close to the old one.
    bool moves = position != nullptr, turns = rotation != nullptr;
    const Q old_rotation = quad::of(node.local().rotation());
    if (position && may_be_unmoved) [[unlikely]]
        moves = !has_world_position(node, *position, new_position);
    if (rotation && quad::is_close(new_rotation * new_rotation, old_rotation * old_rotation, rotation_noise))
        [[unlikely]]
        turns = !has_world_rotation(node, *rotation, new_rotation);
    use(moves, new_position, turns, new_rotation);
    return Status::ok;
}

/// The callback for `with_locals_for` that stores the results in the node.
template <NodeView V>
struct StoreLocals {
    V node;

    SLOTH_DETAIL_INLINE void operator()(bool moves, Quad<ScalarOf<V>> new_position, bool turns,
                                        Quad<ScalarOf<V>> new_rotation) const noexcept {
        if (moves && turns) [[likely]] {
            sole_writer(node).set_pose(quad::to_vec3(new_position), quad::to_quat(new_rotation));
        } else if (moves) {
            sole_writer(node).set_position(quad::to_vec3(new_position));
        } else if (turns) {
            sole_writer(node).set_rotation(quad::to_quat(new_rotation));
        }
    }
};

/// Sets the world position, the world rotation or both. Either pointer may be null. A refusal sets neither.
template <NodeView V>
SLOTH_DETAIL_INLINE Status set_world_pose(V node, const Vec3Of<V>* position,
                                          const QuatOf<V>* rotation) noexcept {
    return with_locals_for(node, position, rotation, StoreLocals<V>{node});
}

template <NodeView V>
Status set_world_euler(V node, const Vec3Of<V>& angles, EulerOrder order, EulerUnit unit) noexcept {
    if (const Status status = check_euler(angles, order); status != Status::ok) return status;
    QuatOf<V> rotation = from_euler_in(unit, angles, order);
    // If these are exactly the angles that the getter returns, keep the current rotation. Converting the
    // angles back would give a slightly rounded one.
    if (const QuatOf<V> present = world_rotation(node);
        is_same_rotation(rotation, present, ScalarOf<V>(1e-3))) {
        const Vec3Of<V> radians = to_euler(present, order);
        if (same(angles, unit == EulerUnit::degrees ? glm::degrees(radians) : radians)) rotation = present;
    }
    return set_world_pose(node, nullptr, &rotation);
}

template <NodeView V>
Status set_world_scale(V node, Vec3Of<V> scale) noexcept {
    if (const FrameAbove<V> frame_above = above(node); frame_above.parent) {
        const FrameOf<V> frame = frame_above.frame();
        if (const Status status = frame_above.inverse(frame).status; status != Status::ok) return status;
        if (is_finite(scale) && same(scale, world_scale(node))) return Status::ok;
        if (frame_above.has_axes()) {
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
    const InverseOf<V> inverse = above(node).inverse();
    if (inverse.status != Status::ok) return inverse.status;
    // If the new matrix leaves the world position unchanged, keep the local position exactly. Likewise, if it
    // leaves the world axes unchanged, keep the local rotation, shear and scale.
    const FrameOf<V> world = node.frame();
    Mat4Of<V> local = inverse.matrix(matrix);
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
    const InverseOf<V> inverse = above(node).inverse();
    if (inverse.status != Status::ok) return inverse.status;

    const LocalOf<V> local = node.local();
    Quat<T> rotation_hint = local.rotation();
    if (is_singular(node)) {
        // A singular matrix does not fully determine the rotation, so apply the delta to the hint as well.
        const Mat3<T> present = glm::mat3_cast(rotation_hint);
        const Mat3<T> turned = inverse.linear * linear * above(node).frame().linear() * present;
        rotation_hint = glm::quat_cast(decompose<AxesOf<V>>(turned, {}, present).rotation);
    }
    const Mat4<T> world = make_affine(linear, Vec3<T>(delta[3])) * node.frame().matrix;
    return set_decomposed(node, {inverse.matrix(world), Signs::of(local.scale())}, rotation_hint);
}

}  // namespace sloth::detail
