#pragma once

// Inverse kinematics: reaching with a limb, and aiming one joint.
//
// Points are in the character's space for a pose, and in the world for nodes. The solvers start from the
// present locals and change only rotations. They hold under stretch, shear and mirrors. They compute the
// dirty joints on the way to the root and no others, and neither allocate nor keep state.
//
// A weight fades the result in: 0 changes no bit, and more than 1 counts as 1. A refusal changes nothing:
//
//     not_finite            the goal or a joint's place holds NaN or infinity
//     bad_weight            the weight is negative
//     singular_parent       the frame above the first joint is flat, or scaled to zero
//     bad_index             the pose has no such joint
//     stale_id              the hierarchy has no such node

#include "detail/requirements.hpp"

#include <cstddef>
#include <limits>
#include <numbers>

#include "node_ref.hpp"
#include "pose.hpp"
#include "transform.hpp"

namespace sloth {

template <Scalar T>
struct TwoBoneGoal {
    glm::vec<3, T> target{T(0)};

    /// A point that the middle joint is to face, such as one in front of a knee. If it is left out, or lies
    /// on the line to the target, the limb swings there and keeps the side to which it bends now. The default
    /// stands for none; (0, 0, 0) is the origin.
    glm::vec<3, T> pole{(std::numeric_limits<T>::min)()};

    /// The middle joint's own axis, as for `rotate` in `Space::local`. A positive turn about it folds the
    /// limb. Zero takes the axis and the way of folding from the present bend, or from the pole if there is
    /// none.
    glm::vec<3, T> hinge{T(0)};

    /// The part of its turn that each of the two joints makes.
    T weight = 1;
};

template <Scalar T>
struct AimGoal {
    glm::vec<3, T> target{T(0)};

    /// In the joint's own space, and of any length: +Z for a glTF model.
    glm::vec<3, T> axis{T(0)};

    /// How far the axis may move from where it is now, in radians. Less than 0 counts as 0.
    T max_angle = std::numbers::pi_v<T>;

    /// The part of the limited angle that the axis moves by, and of the roll towards `world_up`.
    T weight = 1;

    /// If not zero, the joint turns only about this axis of its own, and comes as near to the target as that
    /// allows: a turret, a door, a sprite. `max_angle` then limits the turn about the hinge.
    glm::vec<3, T> hinge{T(0)};

    /// If not zero, the joint rolls so that this axis of its own leans towards `world_up`, which keeps a head
    /// upright. With a hinge it has no effect.
    glm::vec<3, T> up{T(0)};

    /// In the same space as `target`. Zero stands for the up axis of the node's convention, or +Y in a pose.
    glm::vec<3, T> world_up{T(0)};

    /// Where the line of sight starts, in the joint's own space: an eye, a muzzle.
    glm::vec<3, T> offset{T(0)};
};

/// Bends `middle` about the hinge and turns `upper`, so that `tip` is on the target, or as near as it can
/// come, and `middle` is on the pole's side. Other joints may lie between the three. O(joints in the chain).
///
/// Refuses with `not_chain` unless each lies below the one before and follows its turns. A node
/// below `upper` breaks the chain if it inherits
/// - `none`;
/// - `position`, unless its parent or joint lies below `middle`;
/// - `rigid`, and `upper` or `middle` is above it and turns in a non-uniformly scaled frame. Its parent must
///   not be singular either (`singular_parent`).
template <Scalar T>
Status solve_two_bone(Pose<T>& pose, std::size_t upper, std::size_t middle, std::size_t tip,
                      const TwoBoneGoal<T>& goal) noexcept;
template <Scalar T, AxisConvention Axes>
Status solve_two_bone(Transform<T, Axes>& upper, Transform<T, Axes>& middle, const Transform<T, Axes>& tip,
                      const TwoBoneGoal<T>& goal) noexcept;
template <Scalar T, AxisConvention Axes>
Status solve_two_bone(const NodeRef<T, Axes>& upper, const NodeRef<T, Axes>& middle,
                      const ConstNodeRef<T, Axes>& tip, const TwoBoneGoal<T>& goal) noexcept;

/// Turns the joint so that its axis, as drawn, moves towards the target along the shortest arc. For a target
/// straight behind, it turns about its up axis (+Y in a pose). A target on the joint changes nothing.
/// Refuses with `zero_axis`. O(1).
template <Scalar T>
Status aim(Pose<T>& pose, std::size_t joint, const AimGoal<T>& goal) noexcept;
template <Scalar T, AxisConvention Axes>
Status aim(Transform<T, Axes>& node, const AimGoal<T>& goal) noexcept;
template <Scalar T, AxisConvention Axes>
Status aim(const NodeRef<T, Axes>& node, const AimGoal<T>& goal) noexcept;

}  // namespace sloth

#include "detail/ik/aim.inl"
#include "detail/ik/two_bone.inl"
