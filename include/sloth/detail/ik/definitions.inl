// From each storage to the solvers.

#include "aim.hpp"
#include "chain.hpp"

namespace sloth {

template <Scalar T>
Status solve_two_bone(Pose<T>& pose, std::size_t upper, std::size_t middle, std::size_t tip,
                      const TwoBoneGoal<T>& goal) noexcept {
    if (upper >= pose.size() || middle >= pose.size() || tip >= pose.size()) return Status::bad_index;
    const auto view = [&](std::size_t joint) { return detail::PoseAccess::view(pose, joint); };
    return detail::ik::solve_chain(view(upper), view(middle), view(tip), goal);
}

template <Scalar T, AxisConvention Axes>
Status solve_two_bone(Transform<T, Axes>& upper, Transform<T, Axes>& middle, const Transform<T, Axes>& tip,
                      const TwoBoneGoal<T>& goal) noexcept {
    return detail::ik::solve_chain(detail::view_of(&upper), detail::view_of(&middle), detail::view_of(&tip),
                                   goal);
}

template <Scalar T, AxisConvention Axes>
Status solve_two_bone(const NodeRef<T, Axes>& upper, const NodeRef<T, Axes>& middle,
                      const ConstNodeRef<T, Axes>& tip, const TwoBoneGoal<T>& goal) noexcept {
    const auto a = detail::Access::view(upper), b = detail::Access::view(middle),
               c = detail::Access::view(tip);
    if (!a || !b || !c) return Status::stale_id;
    if (a.in != b.in || a.in != c.in) return Status::not_chain;
    return detail::ik::solve_chain(a, b, c, goal);
}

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
