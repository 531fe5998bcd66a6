#pragma once

#include <concepts>
#include <cstddef>

#include "detail/socket/any_pose.hpp"
#include "fwd.hpp"

namespace sloth {

/// A joint of a pose of either precision, or none. It lets generic code, such as undo, note where a node
/// rides and put it back. Like a pointer, it does not follow the pose through a move or outlive it.
class JointRef {
public:
    JointRef() = default;

    template <Scalar T>
    JointRef(Pose<T>& pose, std::size_t joint) noexcept
        : kind_(&detail::pose_kind<T>), pose_(&pose), joint_(joint) {}

    explicit operator bool() const noexcept { return pose_ != nullptr; }

    /// Null for no joint, and for a pose of the other precision.
    template <Scalar T = float>
    Pose<T>* pose() const noexcept {
        return pose_ && kind_->is_float == std::same_as<T, float> ? static_cast<Pose<T>*>(pose_) : nullptr;
    }

    std::size_t joint() const noexcept { return joint_; }

    friend bool operator==(const JointRef& a, const JointRef& b) noexcept {
        return a.pose_ == b.pose_ && a.joint_ == b.joint_;
    }

private:
    template <class>
    friend class detail::JointBridge;

    JointRef(const detail::PoseKind* kind, void* pose, std::size_t joint) noexcept
        : kind_(kind), pose_(pose), joint_(joint) {}

    const detail::PoseKind* kind_ = nullptr;
    void* pose_ = nullptr;
    std::size_t joint_ = 0;
};

}  // namespace sloth
