#pragma once

#include "detail/requirements.hpp"

#include <cstddef>
#include <cstdint>
#include <utility>

#include "joint_ref.hpp"
#include "pose.hpp"
#include "transform.hpp"

namespace sloth {

/// A `Transform` that is attached to a joint of a `Pose`:
///
///     world = parent's world * pose.model_matrix(joint) * local
///
/// Hang a sword or a camera under it, or use it as their node. All of `Transform` works, with the joint
/// counting as part of the parent; a change of parent therefore takes it off the joint. Computing a socket
/// computes the dirty joints above it, and no others. It, its character and its pose may be moved or
/// destroyed in any order. For threads that write, they are one tree.
template <Scalar T, AxisConvention Axes>
class Socket : public Transform<T, Axes> {
    using Node = Transform<T, Axes>;

public:
    /// On no joint, and until then an ordinary node.
    Socket() noexcept {
        data_.attachment.listener = {&notify, this};
        Node::view().make_socket(data_);
    }

    /// Moves as a `Transform` does, and takes the joint along.
    Socket(Socket&& other) noexcept : Socket() { *this = std::move(other); }
    Socket& operator=(Socket&& other) noexcept {
        if (this == &other) return *this;
        // This comes first because it takes `other` off its joint if this node is its character.
        Node::remove();
        detail::JointSource* const source = other.data_.attachment.pose();
        const std::size_t number = other.joint();
        Node::operator=(static_cast<Node&&>(other));
        if (source) Node::view().set_joint(source, number);
        return *this;
    }

    /// The children are let go while the joint can still be asked where they are.
    ~Socket() { Node::remove(); }

    /// Makes this a child of `character`, the node that `pose` is relative to, and puts it on `joint`.
    /// Refuses with `bad_index` or `cycle`. `Keep::local` leaves the local values, as an offset from the
    /// joint. `Keep::world` picks the node up where it is, and refuses as the world setters do.
    ///
    /// The pose may be of the other precision: a world in double keeps its characters on the float kernels.
    template <Scalar P>
    Status attach(Node& character, Pose<P>& pose, std::size_t joint, Keep keep = Keep::local) noexcept {
        return detail::attach(Node::view(), character.view(), detail::Access::source(JointRef(pose, joint)),
                              joint, keep);
    }

    /// Leaves the joint, and stays a child of its parent. The joint's matrix goes into the local values, so
    /// it keeps its place; if that is not finite it keeps its locals. Destroying the pose does the same.
    void detach() noexcept { detail::detach(Node::view()); }

    /// Null when on no joint, or on a pose of the other precision, which `joint_of` gives.
    const Pose<T>* pose() const noexcept { return detail::Access::joint_of(Node::view()).template pose<T>(); }

    /// The joint last attached to.
    std::size_t joint() const noexcept { return data_.attachment.joint(); }

private:
    static void notify(void* socket, std::uint32_t, detail::Attachment::Event event) noexcept {
        detail::on_joint_event(static_cast<Socket*>(socket)->Node::view(), event);
    }

    detail::SocketData data_;
};

/// The joint that any node is attached to, or none.
template <Scalar T, AxisConvention Axes>
JointRef joint_of(const Transform<T, Axes>& node) noexcept {
    return detail::Access::joint_of(detail::view_of(&node));
}

/// Puts a node on a joint, or on none, under its present parent. Refuses as `Socket::attach` does, and with
/// `no_parent`, or `not_socket` if the node is not part of a `Socket`.
template <Scalar T, AxisConvention Axes>
Status set_joint(Transform<T, Axes>& node, const JointRef& joint, Keep keep) noexcept {
    if (joint && !detail::Access::core(node).is_socket_) return Status::not_socket;
    const auto view = detail::view_of(&node);
    return detail::attach(view, view.parent(), detail::Access::source(joint), joint.joint(), keep);
}

}  // namespace sloth
