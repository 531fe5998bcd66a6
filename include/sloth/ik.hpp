#pragma once

// Inverse kinematics: `solve_two_bone` reaches for a point with a limb, and `aim` points one joint at a
// target.
//
// Points are in the character's model space for a pose, and in world space for nodes. The solvers start from
// the current local transforms and change only rotations. They work under non-uniform scale, shear and
// mirroring. They compute the dirty matrices between the joints and the root, and no others. They do not
// allocate or keep state.
//
// The goal's weight fades the result in. A weight of 0 leaves the joints unchanged bit for bit, and a weight
// above 1 is treated as 1.
//
// A refusal changes nothing. Both solvers can refuse with:
//
//     not_finite            the goal or a joint's transform contains NaN or infinity
//     bad_weight            the weight is negative
//     singular_parent       the first joint's parent space is flat or scaled to zero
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

/// The input of `solve_two_bone`.
template <Scalar T>
struct TwoBoneGoal {
    glm::vec<3, T> target{T(0)};

    /// A point for the middle joint to face, such as a point in front of a knee. If there is no pole, or it
    /// lies on the line to the target, the limb swings to the target and keeps bending to the same side. The
    /// default value means no pole. (0, 0, 0) is a real pole at the origin.
    glm::vec<3, T> pole{(std::numeric_limits<T>::min)()};

    /// The axis that the middle joint bends about, in the joint's own space (as for `rotate` in
    /// `Space::local`). A positive rotation about it folds the limb. If it is zero, the solver takes the axis
    /// and the folding direction from the current bend, or from the pole if the limb is straight.
    glm::vec<3, T> hinge{T(0)};

    /// The fraction of the solved rotation that is applied to each of the two joints.
    T weight = 1;
};

/// The input of `aim`.
template <Scalar T>
struct AimGoal {
    glm::vec<3, T> target{T(0)};

    /// The axis to point at the target, in the joint's own space: +Z for a glTF model. It need not be
    /// normalised, but must not be zero.
    glm::vec<3, T> axis{T(0)};

    /// The largest angle, in radians, by which the axis may move from its current direction. A negative angle
    /// is treated as 0.
    T max_angle = std::numbers::pi_v<T>;

    /// The fraction of the rotation that is applied, after `max_angle` has limited it. It also scales the
    /// roll towards `world_up`.
    T weight = 1;

    /// If this is not zero, the joint rotates only about this axis in its own space, and points as near to
    /// the target as it can. Use it for a turret, a door or a sprite. `max_angle` then limits the rotation
    /// about the hinge.
    glm::vec<3, T> hinge{T(0)};

    /// If this is not zero, the joint rolls so that this axis in its own space leans towards `world_up`. Use
    /// it to keep a head upright. It is ignored if there is a hinge.
    glm::vec<3, T> up{T(0)};

    /// The direction that `up` leans towards, in the same space as `target`. Zero means the up axis of the
    /// node's axis convention, or +Y for a pose.
    glm::vec<3, T> world_up{T(0)};

    /// The point where the line of sight starts, in the joint's own space, such as an eye or a muzzle.
    glm::vec<3, T> offset{T(0)};
};

/// Bends `middle` about the hinge and rotates `upper`, so that `tip` reaches the target and `middle` is on
/// the pole's side. If the target is out of reach, `tip` gets as near as it can. Other joints may lie between
/// the three. O(joints in the chain).
///
/// Refuses with `not_chain` unless `middle` is a descendant of `upper`, `tip` is a descendant of `middle`,
/// and both follow the rotations above them. A node below `upper` in the chain breaks the chain if its
/// inheritance mode is:
/// - `none`;
/// - `position`, unless its parent, or the joint that it is attached to, lies below `middle`;
/// - `rigid`, if `upper` or `middle` is above the node and has a non-uniformly scaled parent space.
///
/// Refuses with `singular_parent` if a `rigid` node in the chain has a singular parent.
template <Scalar T>
Status solve_two_bone(Pose<T>& pose, std::size_t upper, std::size_t middle, std::size_t tip,
                      const TwoBoneGoal<T>& goal) noexcept;
template <Scalar T, AxisConvention Axes>
Status solve_two_bone(Transform<T, Axes>& upper, Transform<T, Axes>& middle, const Transform<T, Axes>& tip,
                      const TwoBoneGoal<T>& goal) noexcept;
template <Scalar T, AxisConvention Axes>
Status solve_two_bone(const NodeRef<T, Axes>& upper, const NodeRef<T, Axes>& middle,
                      const ConstNodeRef<T, Axes>& tip, const TwoBoneGoal<T>& goal) noexcept;

/// Rotates the joint so that the goal's axis, as drawn, moves towards the target along the shortest arc. If
/// the target is straight behind, the joint rotates about its up axis (+Y for a pose). A target at the
/// joint's own position changes nothing. Refuses with `zero_axis` if the goal's axis is zero. O(1), apart
/// from computing dirty ancestors.
template <Scalar T>
Status aim(Pose<T>& pose, std::size_t joint, const AimGoal<T>& goal) noexcept;
template <Scalar T, AxisConvention Axes>
Status aim(Transform<T, Axes>& node, const AimGoal<T>& goal) noexcept;
template <Scalar T, AxisConvention Axes>
Status aim(const NodeRef<T, Axes>& node, const AimGoal<T>& goal) noexcept;

}  // namespace sloth

#include "detail/ik/aim.inl"
#include "detail/ik/two_bone.inl"
