#pragma once

// Attaching nodes to joints. A character's node owns its pose, and an attached node is a child of that node
// which stores a joint number. The joint always exists: a node is detached before its joint goes.
//
// Besides what edits.hpp asks for, a view needs `set_joint(joint)` and `outdate()`. The second marks the node
// dirty although its own values have not changed.

#include <cstddef>
#include <cstdint>

#include "edits.hpp"

namespace sloth::detail {

/// What a pose tells the node that owns it.
enum class PoseEvent {
    joints_moved,     ///< A watched joint has turned dirty. It stays silent until it has been computed again.
    joints_going,     ///< The pose is about to lose its last joints. They can still be read.
    joints_replaced,  ///< The pose has been assigned to, and no longer watches any joint.
};

/// Puts the node under `character`, and on a joint of its pose.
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

/// Gives `target` the locals with which `node`, which is attached, would keep its place without its joint.
/// If that place is not finite, `target` keeps its locals.
template <TreeView V>
void bake_joint(V node, V target) noexcept {
    const FrameAbove<V> from = above(node);
    LocalOf<V> local = node.local();
    Status status = Status::ok;
    if (from.mode == Inherit::all) {
        // The parent's matrix plays no part, so this also works under a singular one.
        FrameOf<V> both = joint_frame(from.parent, from.joint) * local.frame();
        if (both.signs.has_zero()) both = without_noise<AxesOf<V>>(both, local.scale());
        status = decompose_into(local, both, joint_rotation(from.parent, from.joint) * local.rotation());
    } else {
        status = local_below(node, from, {from.parent, no_joint, from.mode}, local);
    }
    if (status == Status::ok) target.set_local(local);
}

/// Takes the node off its joint, and leaves it in place. An attached node always has room for shear.
template <TreeView V>
void detach(V node) noexcept {
    if (node.joint() == no_joint) return;
    bake_joint(node, node);
    node.set_joint(no_joint);
}

/// Puts the clone of an attached node on the same joint of its own parent. If that parent has no pose, the
/// clone takes the original's present place instead.
template <TreeView V>
void copy_attachment(V original, V copy) noexcept {
    if (attach(copy, copy.parent(), original.joint(), Keep::local) != Status::ok) bake_joint(original, copy);
}

/// Detaches the character's children that are on joint `first` or a higher one.
template <TreeView V>
void detach_children(V character, std::size_t first = 0) noexcept {
    for (V child = character.first_child(); child; child = child.next())
        if (child.joint() >= first) detach(child);
}

/// A character's answer to an event of its pose. For `joints_going`, `kept` is how many joints will be left.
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
