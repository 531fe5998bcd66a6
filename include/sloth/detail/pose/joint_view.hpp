#pragma once

#include "../maths/above.hpp"
#include "joints.hpp"

namespace sloth::detail {

/// A joint as the shared maths sees it, with the character's space as its world.
template <Scalar T, AxisConvention Axes = RightHandedYUp>
struct JointView {
    using value_type = T;
    using axes_type = Axes;

    Joints<T>* joints = nullptr;
    std::size_t joint = 0;

    /// A root's parent of -1 wraps past the end.
    explicit operator bool() const noexcept { return joints && joint < joints->size(); }
    JointView parent() const noexcept {
        SLOTH_DETAIL_VISIT();
        return {joints, static_cast<std::size_t>(joints->data().parents[joint])};
    }

    Local<T, Axes> local() const noexcept { return {PackedTrs<T>::of(joints->locals()[joint])}; }
    static Inherit inherit() noexcept { return Inherit::all; }
    static const Attachment* attachment() noexcept { return nullptr; }
    Frame<T> frame() const noexcept { return joints->frame(joint); }

    void set_position(const Vec3<T>& position) const noexcept { joints->set_position(joint, position); }
    void set_rotation(const Quat<T>& rotation) const noexcept { joints->set_rotation(joint, rotation); }
    void set_scale(const Vec3<T>& scale) const noexcept { joints->set_scale(joint, scale); }

    friend bool operator==(const JointView&, const JointView&) = default;
};

template <Scalar T>
Quat<double> Joints<T>::joint_rotation(std::size_t joint) const noexcept {
    return with_precision<double>(rotation_product(JointView<T>{const_cast<Joints*>(this), joint}));
}

/// What the rest of the library needs of a pose.
struct PoseAccess {
    /// The view of a const pose must only be read.
    template <AxisConvention Axes = RightHandedYUp, Scalar T>
    static JointView<T, Axes> view(const Pose<T>& pose, std::size_t joint) noexcept {
        return {const_cast<Joints<T>*>(&pose.joints_), joint};
    }
};

}  // namespace sloth::detail
