#pragma once

#include <array>
#include <optional>
#include <utility>

#include <glm/gtc/matrix_inverse.hpp>
#include <sloth/character.hpp>

#include "app/eager_tree.hpp"
#include "shadows/scene/stage.hpp"

namespace shadows {

/// A mesh that is not skinned. It is attached to a joint unless it has been dropped.
struct Attachment {
    const rig::Part* part = nullptr;
    Node node;
    /// The node in the eager tree that stands in for `node`, which cannot be a child of an eager joint.
    std::size_t eager_node = 0;
    bool held = true;
    Trs from, to;  ///< The local transforms at the two ends of its glide to the ground or back.
};

/// One character's joints. Depending on the mode, they are eager nodes, lazy nodes or a packed pose.
class Character {
public:
    /// `model` must outlive it.
    Character(const rig::Model& model, const sloth::Skeleton<float>& skeleton, Mode mode)
        : model_(&model), mode_(mode), lazy_(mode == Mode::lazy ? skeleton.size() : 0) {
        if (mode == Mode::eager) eager_ = app::EagerTree(model.parents, model.rest, model.parts.size());
        if (mode == Mode::packed) root.pose() = sloth::Pose<float>(skeleton);
        for (std::size_t joint = 0; joint < lazy_.size(); ++joint) {
            const std::int32_t parent = model_->parents[joint];
            lazy_[joint].set_local_trs(model_->rest[joint]);
            (parent < 0 ? root : lazy_[static_cast<std::size_t>(parent)]).add_child(lazy_[joint]);
        }
        for (const rig::Part& part : model.parts) {
            if (part.skinned) continue;
            attachments.emplace_back().part = &part;
            attachments.back().eager_node = model.rest.size() + attachments.size();
            attach(attachments.back(), sloth::Keep::local);
        }
    }

    void set_place(const Trs& place) {
        if (mode_ == Mode::eager) {
            eager_.set_local(model_->rest.size(), place);
        } else {
            root.set_local_trs(place);
        }
        ++node_writes_;
    }

    /// Sets the joints' local transforms. Only the joints listed in `animated` may differ from the last pose.
    /// Lazy and packed joints are only marked dirty. The next read computes their matrices.
    void set_pose(std::span<const Trs> locals, std::span<const std::uint32_t> animated) {
        if (mode_ == Mode::eager) {
            for (const std::uint32_t joint : animated) eager_.set_local(joint, locals[joint]);
        } else if (mode_ == Mode::lazy) {
            for (const std::uint32_t joint : animated) lazy_[joint].set_local_trs(locals[joint]);
        } else {
            root.pose().set_locals(locals);
        }
        ++node_writes_;
    }

    /// The joint's world matrix. In packed mode, it is relative to the character instead.
    glm::mat4 joint_matrix(std::size_t joint) const {
        if (mode_ == Mode::packed) return root.pose().model_matrix(joint);
        return mode_ == Mode::lazy ? lazy_[joint].world_matrix() : eager_.world_matrix(joint);
    }

    /// Whether the joints have changed since the last call with this `channel`.
    bool take_change(std::size_t channel) {
        const std::uint64_t revision = mode_ == Mode::packed ? root.pose().revision() : node_writes_;
        return std::exchange(seen_[channel], revision) != revision;
    }

    void write_palette(std::span<glm::mat3x4> palette) const {
        if (mode_ == Mode::packed) {
            rig::check(root.pose().write_palette(
                sloth::Skin<float>{model_->skin_joints, model_->inverse_binds}, palette));
            return;
        }
        for (std::size_t i = 0; i < palette.size(); ++i)
            palette[i] = glm::transpose(joint_matrix(model_->skin_joints[i]) * model_->inverse_binds[i]);
    }

    /// Calls `put(node, world matrix)` for the root and the attachments.
    void list_eager_nodes(const auto& put) const {
        put(root, eager_.world_matrix(model_->rest.size()));
        for (const Attachment& attachment : attachments)
            put(attachment.node, eager_.world_matrix(attachment.eager_node));
    }

    /// Takes an attachment off its joint, or puts it back, without moving it.
    void set_held(std::size_t index, bool held) {
        Attachment& attachment = attachments[index];
        if (mode_ == Mode::eager) {
            const glm::mat4 hand = joint_matrix(attachment.part->joint);
            attachment.node.set_local_matrix((held ? glm::affineInverse(hand) : hand) *
                                             attachment.node.local_matrix());
        }
        attachment.held = held;
        // Keep::world fails under a hand whose scale is zero, since its matrix has no inverse.
        if (attach(attachment, sloth::Keep::world) != sloth::Status::ok)
            attach(attachment, sloth::Keep::local);
        attachment.from = attachment.node.local_trs();
    }

    void glide(float progress) {
        for (Attachment& attachment : attachments) {
            if (!attachment.part->prop) continue;
            // Squaring the progress makes the prop start slowly and speed up, as if it fell.
            attachment.node.set_local_trs(sloth::blend(attachment.from, attachment.to, progress * progress));
            if (mode_ == Mode::eager) eager_.set_local(attachment.eager_node, attachment.node.local_trs());
            ++node_writes_;
        }
    }

    sloth::Character<float> root;  ///< Its pose has joints only in the packed mode.
    std::vector<Attachment> attachments;

private:
    sloth::Status attach(Attachment& attachment, sloth::Keep keep) {
        if (mode_ == Mode::eager) {
            eager_.unlink(attachment.eager_node);
            if (attachment.held) eager_.link(attachment.eager_node, attachment.part->joint);
            eager_.set_local(attachment.eager_node, attachment.node.local_trs());
        }
        if (!attachment.held || mode_ == Mode::eager) return attachment.node.set_parent(nullptr, keep);
        return mode_ == Mode::lazy ? attachment.node.set_parent(&lazy_[attachment.part->joint], keep)
                                   : attachment.node.attach(root, attachment.part->joint, keep);
    }

    const rig::Model* model_;
    Mode mode_;
    app::EagerTree eager_;
    std::vector<Node> lazy_;
    std::uint64_t node_writes_ = 0;
    std::array<std::optional<std::uint64_t>, frames_in_flight> seen_;
};

}  // namespace shadows
