#pragma once

// How a node of either tree reaches a joint of a pose of either precision, and hears that it has moved.

#include <cstddef>
#include <cstdint>
#include <utility>

#include "../../trs.hpp"
#include "../shared.hpp"
#include "frame.hpp"

namespace sloth::detail {

class Attachment;

/// One of the locals whose product is a joint's model matrix.
struct JointLocal {
    static constexpr std::size_t no_parent = ~std::size_t{0};

    Trs<double> trs;
    std::uintptr_t id;  ///< Not zero, and the joint's own for as long as it exists.
    std::size_t parent;
};

/// A pose, as nodes see it. It answers in double, which loses nothing.
class JointSource {
public:
    /// Follows the joints through moves of their pose, and holds null once they have been destroyed.
    using Handle = Shared<JointSource*>;

    void* owner = nullptr;  ///< The `Pose`.
    bool is_float = true;
    Handle handle;  ///< There is one whenever there are joints.

    virtual std::size_t joint_count() const noexcept = 0;
    virtual Frame<double> joint_frame(std::size_t joint) const noexcept = 0;

    /// The product of the rotations in that frame, for where its matrix has lost them.
    virtual Quat<double> joint_rotation(std::size_t joint) const noexcept = 0;
    virtual JointLocal joint_local(std::size_t joint) const noexcept = 0;

    /// Puts the attachment in the `AttachmentList` of its joint.
    virtual void add_attachment(Attachment& attachment) noexcept = 0;

protected:
    JointSource() = default;
    ~JointSource() = default;
};

/// Where a joint was when a hierarchy was copied.
struct FrozenJoint {
    Frame<double> frame;
    Quat<double> rotation = identity_rotation<double>();
};

/// The joint between a node and its parent, which counts as part of the parent.
class Attachment {
public:
    enum class Event {
        joint_moved,  ///< It has turned dirty, and stays silent about further writes until it has been read.
        joint_lost,   ///< The last chance to read it. The node has to `leave`.
    };

    /// Whom the pose tells. `storage` and `index` say which node it is.
    struct Listener {
        void (*notify)(void* storage, std::uint32_t index, Event event) noexcept = nullptr;
        void* storage = nullptr;
        std::uint32_t index = 0;
    } listener;

    Attachment() = default;

    /// Reads a joint without following it.
    Attachment(JointSource* pose, std::size_t joint) noexcept : pose_(pose), joint_(joint) {}

    Attachment(const Attachment&) = delete;
    Attachment& operator=(const Attachment&) = delete;
    ~Attachment() { leave(); }

    /// Null when frozen, and when on no joint.
    JointSource* pose() const noexcept { return pose_; }

    /// The joint last followed.
    std::size_t joint() const noexcept { return joint_; }

    /// Relative to the node's parent.
    template <Scalar T>
    Frame<T> frame() const noexcept {
        const Frame<double> wide = pose_ ? pose_->joint_frame(joint_) : frozen_->frame;
        return {Mat4<T>(wide.matrix), wide.signs};
    }
    template <Scalar T>
    Quat<T> rotation() const noexcept {
        return with_precision<T>(pose_ ? pose_->joint_rotation(joint_) : frozen_->rotation);
    }

    void follow(JointSource& pose, std::size_t joint) noexcept {
        leave();
        pose_ = &pose;
        joint_ = joint;
        pose.add_attachment(*this);
    }

    /// Stands still at `place`, which the caller keeps.
    void freeze(const FrozenJoint& place, std::size_t joint) noexcept {
        leave();
        frozen_ = &place;
        joint_ = joint;
    }

    void leave() noexcept {
        pose_ = nullptr;
        if (!link_) return;
        if (next_) next_->link_ = link_;
        *std::exchange(link_, nullptr) = next_;
    }

private:
    friend class AttachmentList;

    void tell(Event event) const noexcept { listener.notify(listener.storage, listener.index, event); }

    JointSource* pose_ = nullptr;
    std::size_t joint_ = 0;
    const FrozenJoint* frozen_ = nullptr;
    Attachment* next_ = nullptr;
    Attachment** link_ = nullptr;  ///< What points here, in a list.
};

/// What is attached to a few joints of a pose. The attachments point at it, so it must not move.
class AttachmentList {
public:
    /// A list for each joint would make a pose a tenth larger.
    static constexpr std::size_t joints = 8;

    Attachment* first() const noexcept { return first_; }

    void add(Attachment& attachment) noexcept {
        attachment.link_ = &first_;
        attachment.next_ = std::exchange(first_, &attachment);
        if (attachment.next_) attachment.next_->link_ = &attachment.next_;
    }

    void joint_moved(std::size_t joint) const noexcept {
        for (const Attachment* each = first_; each; each = each->next_)
            if (each->joint_ == joint) each->tell(Attachment::Event::joint_moved);
    }

    void pose_moved(JointSource& pose) const noexcept {
        for (Attachment* each = first_; each; each = each->next_) each->pose_ = &pose;
    }

    /// The joints from `first_lost` on are about to be destroyed.
    void joints_lost(std::size_t first_lost = 0) noexcept {
        for (Attachment** link = &first_; *link;) {
            if ((*link)->joint_ >= first_lost) {
                (*link)->tell(Attachment::Event::joint_lost);
            } else {
                link = &(*link)->next_;
            }
        }
    }

private:
    Attachment* first_ = nullptr;
};

}  // namespace sloth::detail
