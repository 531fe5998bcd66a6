#pragma once

#include "detail/requirements.hpp"

#include <concepts>
#include <cstddef>

#include "detail/maths/attachment.hpp"
#include "fwd.hpp"

namespace sloth {

/// A joint of a pose of either precision, or none. It lets generic code, such as undo, note where a node is
/// attached and put it back. Like a pointer, it does not follow the pose through a move or outlive it.
class JointRef {
public:
    JointRef() = default;

    template <Scalar T>
    JointRef(Pose<T>& pose, std::size_t joint) noexcept : source_(&pose.joints_), joint_(joint) {}

    explicit operator bool() const noexcept { return source_ != nullptr; }

    /// Null for no joint, and for a pose of the other precision.
    template <Scalar T = float>
    Pose<T>* pose() const noexcept {
        return source_ && source_->is_float == std::same_as<T, float> ? static_cast<Pose<T>*>(source_->owner)
                                                                      : nullptr;
    }

    std::size_t joint() const noexcept { return joint_; }

    /// Whether the node stands where `joint()` was when its hierarchy was copied. There is no pose then.
    bool is_frozen() const noexcept { return is_frozen_; }

    friend bool operator==(const JointRef&, const JointRef&) = default;

private:
    friend detail::Access;

    detail::JointSource* source_ = nullptr;
    std::size_t joint_ = 0;
    bool is_frozen_ = false;
};

}  // namespace sloth
