// Implements `aim` for every storage. ik.hpp documents the behaviour, and pivot.hpp defines pivot space.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "../maths/local_setters.hpp"
#include "pivot.hpp"

namespace sloth::detail::ik {

/// Returns the direction from the joint to the point on the line of sight that is `distance` away from the
/// joint. Rotating that direction on to the target puts the target on the line of sight. If the target is too
/// close for such a point to exist, it uses the point of the line that is nearest to the joint.
inline Vector point_in_sight(const Vector& eye, const Vector& axis, double distance) noexcept {
    if (is_zero(eye)) return axis;
    const double along = glm::dot(eye, axis);
    const double reach = std::sqrt((std::max)(0.0, along * along - squared(eye) + distance * distance));
    const Vector point = eye + axis * (std::max)(0.0, reach - along);
    return is_zero(point) ? axis : direction(point);
}

/// Returns the signed angle from `from` to `to` about the unit vector `axis`. Both vectors must be
/// perpendicular to the axis.
inline double angle_about(const Vector& axis, const Vector& from, const Vector& to) noexcept {
    return std::atan2(glm::dot(axis, glm::cross(from, to)), glm::dot(from, to));
}

/// A joint's line of sight and its target, in pivot space. The line starts at `eye` and runs along `axis`.
struct Aim {
    Vector axis, eye, target;
    Vector up, world_up;  ///< `up` is zero if the joint should not roll.

    /// Returns the angle about `hinge` that brings the line of sight nearest to the target.
    double hinge_angle(const Vector& hinge) const noexcept {
        const Vector flat_axis = side_of(hinge, axis), side = side_of(hinge, target);
        if (is_zero(flat_axis) || is_zero(side)) return 0;
        const Vector point =
            point_in_sight(perpendicular_part(hinge, eye), flat_axis, glm::dot(side, target));
        return angle_about(hinge, point, side);
    }

    /// Returns `turn` followed by a roll about `roll_axis`. The full roll puts `up` in the plane of `axis`
    /// and `world_up`, and `share` is the fraction of it to apply. Non-uniform scale maps planes to planes,
    /// so after the full roll the joint is also upright as drawn.
    Rotation rolled(const Rotation& turn, const Vector& roll_axis, double share) const noexcept {
        const Vector normal = turn * glm::cross(axis, side_of(axis, up));
        const Vector from = side_of(roll_axis, normal), to = side_of(roll_axis, world_up);
        if (is_zero(from) || is_zero(to)) return turn;
        // The roll must make the normal perpendicular to `world_up`. It does not change either vector's
        // component along the roll axis.
        const double fixed = glm::dot(normal, roll_axis) * glm::dot(world_up, roll_axis);
        const double cosine =
            std::clamp(-fixed / (glm::dot(normal, from) * glm::dot(world_up, to)), -1.0, 1.0);
        const double angle =
            std::remainder(angle_about(roll_axis, from, to) + std::acos(cosine), 2 * std::numbers::pi);
        return glm::angleAxis(angle * share, roll_axis) * turn;
    }
};

template <NodeView V>
Status aim_joint(V joint, const AimGoal<ScalarOf<V>>& goal) noexcept {
    using T = ScalarOf<V>;
    if (!is_finite(goal.target, goal.axis, goal.hinge, goal.up, goal.world_up, goal.offset) ||
        !is_finite(goal.max_angle))
        return Status::not_finite;
    if (const Status status = check_weight(goal.weight); status != Status::ok) return status;
    if (is_zero(goal.axis)) return Status::zero_axis;
    const Pivot pivot(joint);
    if (pivot.status != Status::ok) return pivot.status;
    if (goal.weight == 0 || goal.max_angle <= 0 || same(Vector(goal.target), pivot.origin)) return Status::ok;

    const LocalOf<V> local = joint.local();
    const Rotation rotation = rotation_in(local);
    const Matrix stretch = stretch_in(local);
    const auto as_drawn = [&](const Vec3<T>& own) {
        if (is_zero(own)) return Vector(0.0);
        const Vector stretched = stretch * direction(Vector(own));
        return rotation * direction(is_zero(stretched) ? Vector(own) : stretched);
    };
    const Vector convention_up = axis_vector<double>(AxesOf<V>::up);
    const Aim aim{as_drawn(goal.axis), rotation * (stretch * Vector(goal.offset)),
                  pivot.point(Vector(goal.target)), as_drawn(goal.up),
                  pivot.inverse * (is_zero(goal.world_up) ? convention_up : Vector(goal.world_up))};
    const double weight = std::min<double>(goal.weight, 1), limit = goal.max_angle;
    const bool is_limited = goal.max_angle < AimGoal<T>{}.max_angle;
    const auto apply = [&](const Rotation& turn) {
        return set_local_rotation(joint, with_precision<T>(turn * rotation));
    };

    if (!is_zero(goal.hinge)) {
        const Vector hinge = rotation * direction(Vector(goal.hinge));
        return apply(glm::angleAxis(std::clamp(aim.hinge_angle(hinge), -limit, limit) * weight, hinge));
    }

    const Vector fallback_axis = rotation * convention_up, towards = direction(aim.target);
    Rotation turn = shortest_arc(point_in_sight(aim.eye, aim.axis, glm::dot(towards, aim.target)), towards,
                                 fallback_axis);
    if (!is_zero(aim.up)) turn = aim.rolled(turn, towards, 1);
    if (weight == 1 && !is_limited) return apply(turn);

    // Non-uniform scale distorts angles, so the limit and the weight are applied to the arc in world space.
    const Vector drawn = glm::normalize(pivot.shape * aim.axis),
                 sight = glm::normalize(pivot.shape * (turn * aim.axis));
    const double full_angle = std::atan2(glm::length(glm::cross(drawn, sight)), glm::dot(drawn, sight));
    const double angle = (std::min)(full_angle, limit) * weight;
    if (weight == 1 && angle >= full_angle) return apply(turn);
    Vector side = side_of(drawn, sight);
    if (is_zero(side) && full_angle < 1) side = direction(perpendicular_part(drawn, sight));
    if (is_zero(side)) side = some_side_of(drawn, pivot.shape * glm::cross(fallback_axis, aim.axis));
    const Vector reached = direction(pivot.inverse * (drawn * std::cos(angle) + side * std::sin(angle)));
    turn = shortest_arc(aim.axis, reached, fallback_axis);
    return apply(is_zero(aim.up) ? turn : aim.rolled(turn, reached, weight));
}

}  // namespace sloth::detail::ik

namespace sloth {

template <Scalar T>
Status aim(Pose<T>& pose, std::size_t joint, const AimGoal<T>& goal) noexcept {
    if (joint >= pose.size()) return Status::bad_index;
    return detail::ik::aim_joint(detail::PoseAccess::view(pose, joint), goal);
}

template <Scalar T, AxisConvention Axes>
Status aim(Transform<T, Axes>& node, const AimGoal<T>& goal) noexcept {
    return detail::ik::aim_joint(detail::view_of(&node), goal);
}

template <Scalar T, AxisConvention Axes>
Status aim(const NodeRef<T, Axes>& node, const AimGoal<T>& goal) noexcept {
    const auto view = detail::Access::view(node);
    return view ? detail::ik::aim_joint(view, goal) : Status::stale_id;
}

}  // namespace sloth
