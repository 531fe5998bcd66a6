#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "pose.hpp"
#include "transform.hpp"

namespace sloth {

/// A `Transform` that rides on a joint of a `Pose`:
///
///     world = parent's world * pose.model_matrix(joint) * local
///
/// Hang a sword or a camera under it, or use it as their node. All of `Transform` works, with the joint
/// counting as part of the parent; a change of parent therefore takes it off the joint. Computing a socket
/// costs the joint's depth. It, its character and its pose may be moved or destroyed in any order. For
/// threads they are one tree.
template <Scalar T, AxisConvention Axes>
class Socket : public detail::JointNode<T, Axes> {
    using Node = Transform<T, Axes>;
    using Hook = detail::JointHook;

public:
    /// On no joint, and until then an ordinary node.
    Socket() noexcept {
        this->joint_frame_ = &joint_frame_of;
        hook().notify_ = &on_joint_event;
    }

    /// Moves as a `Transform` does, and takes the joint along.
    Socket(Socket&& other) noexcept : Socket() { *this = std::move(other); }
    Socket& operator=(Socket&& other) noexcept {
        if (this == &other) return *this;
        // This comes first because it takes `other` off its joint if this node is its character.
        Node::leave_tree_and_tracker();
        Hook* const owner = other.hook().parent_;
        Node::operator=(static_cast<Node&&>(other));
        if (owner) hook_on(*owner, other.joint());
        return *this;
    }

    /// The children are let go while the joint can still be asked where they are.
    ~Socket() { Node::leave_tree_and_tracker(); }

    /// Makes this a child of `character`, the node that `pose` is relative to, and puts it on `joint`.
    /// Its local values stay, as an offset from the joint. Refuses with `bad_index` or `cycle`.
    Status attach(Node& character, Pose<T>& pose, std::size_t joint) noexcept {
        if (joint >= pose.size()) return Status::bad_index;
        if (const Status status = this->set_parent(&character, Keep::local); status != Status::ok)
            return status;
        hook_on(pose, joint);
        return Status::ok;
    }

    /// Leaves the joint, and stays a child of its parent. The joint's matrix goes into the local values, so
    /// it keeps its place; if that is not finite it keeps its locals. The end of the pose does the same.
    void detach() noexcept {
        if (!core().on_joint_) return;
        const detail::JointFrame<T> frame = joint_frame_of(*this);
        core().leave_joint();
        core().invalidate();
        Node::fit_local_matrix(frame.matrix * this->local_matrix(),
                               frame.signs * detail::Signs::of(this->local_scale()),
                               frame.rotation * this->local_rotation());
    }

    /// Null when on no joint.
    const Pose<T>* pose() const noexcept { return static_cast<const Pose<T>*>(hook().parent_); }

    /// The joint last attached to.
    std::size_t joint() const noexcept { return hook().joint_; }

private:
    detail::NodeCore<T, Axes>& core() noexcept { return detail::Access::core<T, Axes>(*this); }
    Hook& hook() noexcept { return *this; }
    const Hook& hook() const noexcept { return *this; }

    void hook_on(Hook& owner, std::size_t joint) noexcept {
        hook().unlink();
        hook().link(owner);
        hook().joint_ = joint;
        core().on_joint_ = true;
        core().invalidate();
    }

    static detail::JointFrame<T> joint_frame_of(const detail::JointNode<T, Axes>& node) noexcept {
        const auto& self = static_cast<const Socket&>(node);
        const Pose<T>& owner = *self.pose();
        detail::JointFrame<T> frame{{owner.model_matrix(self.joint()), {}}, Trs<T>{}.rotation};
        const auto parents = owner.skeleton().parents();
        // A root's parent of -1 wraps past the end.
        for (std::size_t at = self.joint(); at < parents.size(); at = static_cast<std::size_t>(parents[at])) {
            const Trs<T>& local = owner.locals()[at];
            frame.signs = frame.signs * detail::Signs::of(local.scale);
            frame.rotation = local.rotation * frame.rotation;
        }
        frame.rotation = glm::normalize(frame.rotation);
        return frame;
    }

    static void on_joint_event(Hook& from, detail::JointEvent event) noexcept {
        auto& self = static_cast<Socket&>(from);
        if (event == detail::JointEvent::moved) {
            self.core().invalidate();
        } else {
            self.detach();
        }
    }
};

}  // namespace sloth
