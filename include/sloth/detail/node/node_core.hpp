#pragma once

#include <cstdint>
#include <cstring>

#include "../changes/inbox.hpp"
#include "../config.hpp"
#include "../maths/frame.hpp"
#include "../maths/local_parts.hpp"
#include "../pose/joint_hook.hpp"
#include "../simd/baseline.hpp"
#include "../tree_links.hpp"
#include "access.hpp"

namespace sloth::detail {

/// What lies between a socket and its parent: a joint's model matrix, signs and product of local rotations.
template <Scalar T>
struct JointFrame : Frame<T> {
    Quat<T> rotation;
};

/// What every node with `on_joint_` set really is. The tie to the pose is here, since the node has no room
/// for it.
template <Scalar T, AxisConvention Axes>
class JointNode : public Transform<T, Axes>, private JointHook {
    friend NodeCore<T, Axes>;
    friend Socket<T, Axes>;
    JointFrame<T> (*joint_frame_)(const JointNode&) noexcept = nullptr;
};

/// A node's data and its lazy cache. Two invariants carry it:
/// - the descendants of a dirty node are all dirty;
/// - a tracked dirty node is pending on every channel of its tracker.
template <Scalar T, AxisConvention Axes>
struct NodeCore : TreeLinks<NodeCore<T, Axes>> {
    // Marking touches only the links and this group: one cache line.
    Inbox<NodeCore>* inbox_ = nullptr;
    std::uint32_t slot_ = 0;
    mutable bool dirty_ = false;
    mutable Signs world_signs_;
    EulerTag euler_tag_ = EulerTag::none;
    bool sheared_ : 1 = false;
    bool on_joint_ : 1 = false;
    mutable std::uint64_t revision_ = 0;
    std::uint64_t user_data_ = 0;

    alignas(16) mutable T world_[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    LocalParts<T, Axes> local_;

    void invalidate() noexcept {
        if (!dirty_) mark_subtree();
    }

    void resolve() const noexcept {
        if (dirty_) resolve_dirty();
    }

    SLOTH_DETAIL_NOINLINE void resolve_descendants() const noexcept {
        for (const NodeCore* node = this->first_child_; node; node = node->next_within(this))
            if (node->dirty_) node->compute();
    }

    Mat4<T> cached_matrix() const noexcept {
        // Not memcpy: g++ would leave a dead copy on the stack, which doubles the cost of a clean read.
        const auto column = [](const T* at) { return Vec4<T>(at[0], at[1], at[2], at[3]); };
        return {column(world_), column(world_ + 4), column(world_ + 8), column(world_ + 12)};
    }

    Frame<T> frame() const noexcept {
        resolve();
        return {cached_matrix(), world_signs_};
    }

    /// The frame that this node's local values are relative to.
    Frame<T> parent_frame() const noexcept {
        return through_joint(this->parent_ ? this->parent_->frame() : Frame<T>{});
    }

    /// The product of the local rotations from the root down to `node`, which may be null. O(depth).
    static Quat<T> rotation_product(const NodeCore* node) noexcept {
        Quat<T> product = Trs<T>{}.rotation;
        for (; node; node = node->parent_)
            product = glm::normalize(node->joint_rotation() * load(node->local_.rotation) * product);
        return product;
    }

    Quat<T> joint_rotation() const noexcept { return on_joint_ ? joint_frame().rotation : Trs<T>{}.rotation; }

    /// A joint means something only under its character, so every change of parent calls this.
    void leave_joint() noexcept {
        if (on_joint_) unhook();
    }

    void set_shear(const Shear<T, Axes>& shear) noexcept {
        local_.shear = shear;
        sheared_ = shear != Shear<T, Axes>{};
    }

    /// Takes over `other`'s values, links and slot, and leaves it an identity root. This node has no links or
    /// slot.
    void take(NodeCore& other) noexcept {
        this->take_links(other);
        inbox_ = other.inbox_;
        slot_ = other.slot_;
        if (inbox_) inbox_->nodes[slot_] = this;
        dirty_ = other.dirty_;
        world_signs_ = other.world_signs_;
        euler_tag_ = other.euler_tag_;
        sheared_ = other.sheared_;
        // Whoever watched either node must not meet one of its old revisions again.
        revision_ = revision_ < other.revision_ ? other.revision_ : revision_;
        user_data_ = other.user_data_;
        std::memcpy(world_, other.world_, sizeof world_);
        local_ = other.local_;
        if (other.on_joint_) invalidate();

        other.leave_joint();
        other.inbox_ = nullptr;
        other.dirty_ = true;
        other.euler_tag_ = EulerTag::none;
        other.sheared_ = false;
        other.user_data_ = 0;
        other.local_ = {};
    }

    /// Starts to load all that computing this node reads of it.
    SLOTH_DETAIL_INLINE void prefetch() const noexcept {
        SLOTH_DETAIL_PREFETCH(&dirty_);
        SLOTH_DETAIL_PREFETCH(world_);
        SLOTH_DETAIL_PREFETCH(local_.rotation);
        SLOTH_DETAIL_PREFETCH(&local_.shear);
    }

    void leave_tracker() noexcept {
        if (inbox_) inbox_->release(*inbox_, slot_);
    }

private:
    SLOTH_DETAIL_NOINLINE void mark_subtree() noexcept {
        for (NodeCore* node = this; node;) {
            if (node->dirty_) {
                node = node->next_outside(this);
                continue;
            }
            node->dirty_ = true;
            if (node->inbox_) {
                node->inbox_->post(node->slot_);
                node->prefetch();  // A drain is sure to compute it.
            } else {
                // Following links waits for each node in turn. In an array of joints the next ones lie just
                // ahead.
                const auto ahead = reinterpret_cast<std::uintptr_t>(&node->inbox_) + 4 * sizeof(NodeCore);
                SLOTH_DETAIL_PREFETCH(reinterpret_cast<const void*>(ahead));
            }
            node = node->next_within(this);
        }
    }

    SLOTH_DETAIL_NOINLINE void resolve_dirty() const noexcept {
        if (this->parent_ && this->parent_->dirty_) compute_ancestors();
        compute();
    }

    SLOTH_DETAIL_NOINLINE void compute_ancestors() const noexcept {
        // A dirty node's matrix is free space, so each ancestor holds the way back down in place of a stack.
        struct Trail {
            const NodeCore* child;
        };
        const NodeCore* node = this;
        for (; node->parent_ && node->parent_->dirty_; node = node->parent_) {
            const Trail trail{node};
            std::memcpy(node->parent_->world_, &trail, sizeof trail);
        }
        while (node != this) {
            Trail trail{};
            std::memcpy(&trail, node->world_, sizeof trail);
            node->compute();
            node = trail.child;
        }
    }

    /// The parent is clean.
    SLOTH_DETAIL_INLINE void compute() const noexcept {
        SLOTH_DETAIL_COUNT(matrices, 1);
        static constexpr T identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
        const NodeCore* const parent = this->parent_;
        if (sheared_ || on_joint_ || !Quad<T>::load(local_.scale).xyz_positive()) [[unlikely]] {
            compute_unusual();
        } else {
            world_signs_ = parent ? parent->world_signs_ : Signs{};
            compose(parent ? parent->world_ : identity, local_.position, local_.rotation, local_.scale,
                    world_);
        }
        ++revision_;
        dirty_ = false;
    }

    SLOTH_DETAIL_NOINLINE void compute_unusual() const noexcept {
        const NodeCore* const parent = this->parent_;
        const Frame<T> above =
            through_joint(parent ? Frame<T>{parent->cached_matrix(), parent->world_signs_} : Frame<T>{});
        const Mat4<T> world = above.matrix * local_.matrix();
        std::memcpy(world_, &world, sizeof world_);
        world_signs_ = above.signs * Signs::of(load(local_.scale));
    }

    Frame<T> through_joint(const Frame<T>& parent) const noexcept {
        if (!on_joint_) return parent;
        const JointFrame<T> joint = joint_frame();
        return {parent.matrix * joint.matrix, parent.signs * joint.signs};
    }

    SLOTH_DETAIL_NOINLINE void unhook() noexcept {
        static_cast<JointHook&>(static_cast<JointNode<T, Axes>&>(Access::node(*this))).unlink();
        on_joint_ = false;
    }

    SLOTH_DETAIL_NOINLINE JointFrame<T> joint_frame() const noexcept {
        const auto& self = static_cast<const JointNode<T, Axes>&>(Access::node(*this));
        return self.joint_frame_(self);
    }
};

}  // namespace sloth::detail
