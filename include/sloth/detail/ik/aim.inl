// `aim`, for each storage. ik.hpp has the contract.

#include <algorithm>

#include "../maths/local_setters.hpp"
#include "pivot.hpp"

namespace sloth::detail::ik {

template <NodeView V>
Status aim_joint(V joint, const AimGoal<ScalarOf<V>>& goal) noexcept {
    if (!is_finite(goal.target) || !is_finite(goal.axis) || !is_finite(goal.max_angle))
        return Status::not_finite;
    if (const Status status = check_weight(goal.weight); status != Status::ok) return status;
    if (is_zero(goal.axis)) return Status::zero_axis;
    const Pivot pivot(joint);
    if (pivot.status != Status::ok) return pivot.status;
    Vector sight = direction(Vector(goal.target) - pivot.origin);
    if (goal.weight == 0 || goal.max_angle <= 0 || is_zero(sight)) return Status::ok;

    const LocalOf<V> local = joint.local();
    const Rotation rotation = rotation_in(local);
    const Vector own = direction(Vector(goal.axis)), stretched = stretch_in(local) * own;
    const Vector axis = rotation * (is_zero(stretched) ? own : direction(stretched));
    const Vector up = rotation * axis_vector<double>(AxesOf<V>::up);

    // Non-uniform scale changes angles, so the arc is cut short in the world.
    if (goal.weight < 1 || goal.max_angle < AimGoal<ScalarOf<V>>{}.max_angle) {
        const Vector drawn = glm::normalize(pivot.shape * axis);
        const double whole = std::atan2(glm::length(glm::cross(drawn, sight)), glm::dot(drawn, sight));
        const double angle = std::min<double>(whole, goal.max_angle) * std::min<double>(goal.weight, 1);
        if (angle < whole) {
            Vector side = side_of(drawn, sight);
            if (is_zero(side) && whole < 1) side = direction(perpendicular_part(drawn, sight));
            if (is_zero(side)) side = some_side_of(drawn, pivot.shape * glm::cross(up, axis));
            sight = drawn * std::cos(angle) + side * std::sin(angle);
        }
    }
    const Rotation turn = shortest_arc(axis, direction(pivot.inverse * sight), up);
    return set_local_rotation(joint, with_precision<ScalarOf<V>>(turn * rotation));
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
