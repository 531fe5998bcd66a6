#pragma once

#include "../../joint_ref.hpp"
#include "../tree/edits.hpp"

namespace sloth::detail {

/// Puts a joint between a node and its parent. The view needs `set_bridge(bridge or null)` and
/// `invalidate()`.
template <class V>
class JointBridge final : public Bridge<ScalarOf<V>>, private Rider {
    using T = ScalarOf<V>;

public:
    explicit JointBridge(V node) noexcept : node_(node) {}

    JointRef target() const noexcept { return pose() ? JointRef(kind_, pose(), joint()) : JointRef(); }
    using Rider::joint;

    /// For a node whose storage has moved.
    void follow(V node) noexcept { node_ = node; }

    /// Puts the node under `character` and on the joint, or on none.
    Status attach(V character, const JointRef& to, Keep keep) {
        if (to && !character) return refusal::no_parent;
        if (to && to.joint_ >= to.kind_->size(to.pose_)) return Status::bad_index;
        const bool moves = character != node_.parent();
        if (moves && would_cycle(node_, character)) return Status::cycle;
        if (!moves && to == target()) return Status::ok;
        if (keep == Keep::world && to) {
            const Preview preview(to);
            const Status status = keep_world(node_, above(node_), {character, &preview, node_.inherit()});
            if (status != Status::ok) return status;
        } else if (keep == Keep::world) {
            absorb_bridge(node_);
        }
        if (moves) node_.relink(character);
        ride(to);
        return Status::ok;
    }

    /// The same under the present parent, with the present locals and no check.
    void ride(const JointRef& to) noexcept {
        leave();
        kind_ = to.kind_;
        if (to) kind_->add_rider(to.pose_, *this, to.joint_);
        node_.set_bridge(to ? this : nullptr);
        node_.invalidate();
    }

    void detach() noexcept { static_cast<void>(attach(node_.parent(), {}, Keep::world)); }

    Frame<T> frame() const noexcept override { return Preview(target()).frame(); }
    Quat<T> rotation() const noexcept override { return Preview(target()).rotation(); }
    std::size_t last_stage() const noexcept override { return joint(); }
    Stage<T> stage(std::size_t number) const noexcept override { return Preview(target()).stage(number); }

    void cut() noexcept override {
        leave();
        node_.set_bridge(nullptr);
    }

private:
    /// A joint that is read and not ridden.
    struct Preview final : Bridge<T> {
        JointRef at;

        explicit Preview(const JointRef& joint) noexcept : at(joint) {}
        Frame<T> frame() const noexcept override {
            return with_precision<T>(at.kind_->frame(at.pose_, at.joint_));
        }
        Quat<T> rotation() const noexcept override {
            return with_precision<T>(at.kind_->rotation(at.pose_, at.joint_));
        }
        std::size_t last_stage() const noexcept override { return at.joint_; }
        Stage<T> stage(std::size_t number) const noexcept override {
            return with_precision<T>(at.kind_->stage(at.pose_, number));
        }
        void cut() noexcept override {}
    };

    void joint_moved() noexcept override { node_.invalidate(); }
    void pose_ends() noexcept override { detach(); }

    V node_;
    const PoseKind* kind_ = nullptr;
};

}  // namespace sloth::detail
