#pragma once

#include "../maths/above.hpp"
#include "riders.hpp"

namespace sloth::detail {

/// A joint as the shared maths sees it, with the character's space as its world.
template <Scalar T, AxisConvention Axes = RightHandedYUp>
struct JointView {
    using value_type = T;
    using axes_type = Axes;

    const Pose<T>* pose = nullptr;
    std::size_t joint = 0;

    /// A root's parent of -1 wraps past the end.
    explicit operator bool() const noexcept { return pose && joint < pose->size(); }
    JointView parent() const noexcept {
        return {pose, static_cast<std::size_t>(pose->skeleton().parents()[joint])};
    }

    Local<T, Axes> local() const noexcept { return {PackedTrs<T>::of(pose->local(joint))}; }
    static Inherit inherit() noexcept { return Inherit::all; }
    static const Bridge<T>* bridge() noexcept { return nullptr; }

    Frame<T> frame() const noexcept {
        Signs signs;
        for (JointView at = *this; at; at = at.parent())
            signs = signs * Signs::of(pose->local(at.joint).scale);
        return {pose->model_matrix(joint), signs};
    }
};

/// What the rest of the library needs of a pose.
struct PoseAccess {
    template <Scalar T>
    static JointView<T> view(const Pose<T>& pose, std::size_t joint) noexcept {
        return {&pose, joint};
    }

    template <Scalar T>
    static void add_rider(Pose<T>& pose, Rider& rider, std::size_t joint) noexcept {
        pose.riders_.add(rider, &pose, joint);
    }
};

}  // namespace sloth::detail
