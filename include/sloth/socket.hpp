#pragma once

#include <cstddef>
#include <utility>

#include "detail/socket/joint_bridge.hpp"
#include "joint_ref.hpp"
#include "pose.hpp"
#include "transform.hpp"

namespace sloth {

/// A `Transform` that rides on a joint of a `Pose`:
///
///     world = parent's world * pose.model_matrix(joint) * local
///
/// Hang a sword or a camera under it, or use it as their node. All of `Transform` works, with the joint
/// counting as part of the parent; a change of parent therefore takes it off the joint. Computing a socket
/// computes the dirty joints above it, and no others. It, its character and its pose may be moved or
/// destroyed in any order. For threads they are one tree.
template <Scalar T, AxisConvention Axes>
class Socket : public Transform<T, Axes> {
    using Node = Transform<T, Axes>;

public:
    /// On no joint, and until then an ordinary node.
    Socket() noexcept { detail::view_of<T, Axes>(this).set_annex(annex_of_socket_); }

    /// Moves as a `Transform` does, and takes the joint along.
    Socket(Socket&& other) noexcept : Socket() { *this = std::move(other); }
    Socket& operator=(Socket&& other) noexcept {
        if (this == &other) return *this;
        // This comes first because it takes `other` off its joint if this node is its character.
        Node::leave_tree_and_tracker();
        const JointRef target = other.joint_bridge_.target();
        Node::operator=(static_cast<Node&&>(other));
        if (target) joint_bridge_.ride(target);
        return *this;
    }

    /// The children are let go while the joint can still be asked where they are.
    ~Socket() { Node::leave_tree_and_tracker(); }

    /// Makes this a child of `character`, the node that `pose` is relative to, and puts it on `joint`.
    /// Its local values stay, as an offset from the joint. Refuses with `bad_index` or `cycle`.
    Status attach(Node& character, Pose<T>& pose, std::size_t joint) noexcept {
        return attach(character, pose, joint, Keep::local);
    }

    /// `Keep::world` picks the node up where it is, and refuses as the world setters do. The pose may be of
    /// the other precision: a world in double keeps its characters on the float kernels.
    template <Scalar P>
    Status attach(Node& character, Pose<P>& pose, std::size_t joint, Keep keep = Keep::local) noexcept {
        return joint_bridge_.attach(detail::view_of(&character), {pose, joint}, keep);
    }

    /// Leaves the joint, and stays a child of its parent. The joint's matrix goes into the local values, so
    /// it keeps its place; if that is not finite it keeps its locals. The end of the pose does the same.
    void detach() noexcept { joint_bridge_.detach(); }

    /// Null when on no joint, or on a pose of the other precision, which `joint_of` gives.
    const Pose<T>* pose() const noexcept { return joint_bridge_.target().template pose<T>(); }

    /// The joint last attached to.
    std::size_t joint() const noexcept { return joint_bridge_.joint(); }

private:
    detail::JointBridge<detail::CoreView<T, Axes>> joint_bridge_{detail::view_of<T, Axes>(this)};
    detail::Annex<T> annex_of_socket_{&joint_bridge_};
};

namespace detail {

/// Null unless the node is a `Socket`.
template <Scalar T, AxisConvention Axes>
auto* joint_bridge_of(const Transform<T, Axes>& node) noexcept {
    const auto& core = Access::core(node);
    return core.has_annex_ ? static_cast<JointBridge<CoreView<T, Axes>>*>(core.annex_->bridge) : nullptr;
}

}  // namespace detail

/// The joint that any node rides on, or none.
template <Scalar T, AxisConvention Axes>
JointRef joint_of(const Transform<T, Axes>& node) noexcept {
    const auto* const bridge = detail::joint_bridge_of(node);
    return bridge ? bridge->target() : JointRef();
}

/// Puts a node on a joint, or on none, under its present parent. Refuses as `Socket::attach` does, and with
/// `refusal::no_parent`, or `refusal::not_socket` if the node is not part of a `Socket`.
template <Scalar T, AxisConvention Axes>
Status set_joint(Transform<T, Axes>& node, const JointRef& joint, Keep keep) noexcept {
    auto* const bridge = detail::joint_bridge_of(node);
    if (!bridge) return joint ? refusal::not_socket : Status::ok;
    return bridge->attach(detail::view_of(node.parent()), joint, keep);
}

}  // namespace sloth
