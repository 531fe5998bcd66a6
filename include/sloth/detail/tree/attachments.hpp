#pragma once

// Attaching nodes to joints. A character is a node that owns a pose. An attached node is a child of the
// character that stores a joint number. The number is always valid, because a node is detached before its
// joint is removed. A pose *watches* the joints that have attached nodes, and notifies the character when a
// watched joint becomes dirty.
//
// Besides the members listed in edits.hpp, a view needs `set_joint(joint)` and `outdate()`. `outdate()`
// invalidates the node's world matrix although its local transform has not changed.

#include <cstddef>
#include <cstdint>

#include "edits.hpp"

namespace sloth::detail {

/// A notification from a pose to the node that owns it.
enum class PoseEvent {
    joints_moved,     ///< A watched joint became dirty. It will not notify again until it is recomputed.
    joints_going,     ///< The pose is about to lose its highest joints, which can still be read.
    joints_replaced,  ///< The pose has been assigned to, and no longer watches any joint.
};

/// Makes the node a child of `character`, and attaches it to a joint of the character's pose.
template <TreeView V>
Status attach(V node, V character, std::size_t joint, Keep keep) noexcept {
    if (!is_within(keep, Keep::world)) return Status::bad_enumerator;
    const auto* const joints = character.joints();
    if (!joints || joint >= joints->size()) return Status::bad_index;
    const auto number = static_cast<std::uint32_t>(joint);
    const bool moves = character != node.parent();
    if (moves && would_cycle(node, character)) return Status::cycle;
    if (!moves && node.joint() == number) return Status::ok;
    if (keep == Keep::world) {
        const Status status = keep_world(node, above(node), {character, number, node.inherit()});
        if (status != Status::ok) return status;
    }
    if (moves) node.relink(character);
    joints->watch(joint);
    node.set_joint(number);
    return Status::ok;
}

/// Folds the joint of the attached `node` into a local transform that gives the same world transform without
/// the joint, and stores the result in `target`. Leaves `target` unchanged if the result is not finite.
template <TreeView V>
void bake_joint(V node, V target) noexcept {
    const FrameAbove<V> from = above(node);
    LocalOf<V> local = node.local();
    Status status = Status::ok;
    if (from.mode == Inherit::all) {
        // The parent's world matrix is not involved, so this also works under a singular parent.
        FrameOf<V> both = joint_frame(from.parent, from.joint) * local.frame();
        if (both.signs.has_zero()) both = without_noise<AxesOf<V>>(both, local.scale());
        status = decompose_into(local, both, joint_rotation(from.parent, from.joint) * local.rotation());
    } else {
        status = local_below(node, from, {from.parent, no_joint, from.mode}, local);
    }
    if (status == Status::ok) target.set_local(local);
}

/// Detaches the node from its joint and keeps its world transform. This never allocates, because an attached
/// node always has storage for shear.
template <TreeView V>
void detach(V node) noexcept {
    if (node.joint() == no_joint) return;
    bake_joint(node, node);
    node.set_joint(no_joint);
}

/// Attaches `copy` to the joint of its own parent that has the same number as `original`'s joint. If the
/// copy's parent has no pose, the joint's current transform is folded into the copy's local transform
/// instead.
template <TreeView V>
void copy_attachment(V original, V copy) noexcept {
    if (attach(copy, copy.parent(), original.joint(), Keep::local) != Status::ok) bake_joint(original, copy);
}

/// Detaches the character's children whose joint number is `first` or higher.
template <TreeView V>
void detach_children(V character, std::size_t first = 0) noexcept {
    for (V child = character.first_child(); child; child = child.next())
        if (child.joint() >= first) detach(child);
}

/// Updates the character's attached children after an event in its pose. For `joints_going`, `kept` is the
/// number of joints that will remain.
template <TreeView V>
void on_pose_event(V character, PoseEvent event, std::size_t kept = 0) noexcept {
    if (event == PoseEvent::joints_going) return detach_children(character, kept);
    const auto* const joints = character.joints();
    for (V child = character.first_child(); joints && child; child = child.next()) {
        if (child.joint() == no_joint) continue;
        if (event == PoseEvent::joints_replaced) joints->watch(child.joint());
        if (event == PoseEvent::joints_replaced || joints->is_dirty(child.joint())) child.outdate();
    }
}

}  // namespace sloth::detail
