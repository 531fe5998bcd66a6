#pragma once

#include <array>
#include <optional>
#include <utility>

#include <glm/gtc/matrix_inverse.hpp>
#include <sloth/socket.hpp>

#include "app/eager_tree.hpp"
#include "shadows/scene/stage.hpp"

namespace shadows {

/// A mesh that is not skinned, and rides on a joint unless it has been dropped.
struct Rider {
    const rig::Part* part = nullptr;
    sloth::Socket<float> node;  ///< A socket is an ordinary node too, so it serves in every mode.
    bool held = true;
    Trs from, to;  ///< Of its glide to the ground or back, which has come as far as `progress`.
    float progress = 1;
};

/// One character's joints, in the storage that its mode names.
class Character {
public:
    /// `model` must outlive it.
    Character(const rig::Model& model, const sloth::Skeleton<float>& skeleton, Mode mode) : model_(&model) {
        for (const rig::Part& part : model.parts) {
            if (!part.skinned) riders.emplace_back().part = &part;
        }
        set_mode(skeleton, mode);
    }

    /// Replaces the joints, which start at rest. The root and the riders stay, with their slots.
    void set_mode(const sloth::Skeleton<float>& skeleton, Mode mode) {
        // A joint that ends would leave its riders their place in the world, and not their offset.
        for (Rider& rider : riders) rider.node.set_parent(nullptr, sloth::Keep::local);
        mode_ = mode;
        eager_ = mode == Mode::eager ? app::EagerTree(model_->parents, model_->rest) : app::EagerTree();
        packed_ = mode == Mode::packed ? sloth::Pose<float>(skeleton) : sloth::Pose<float>();
        lazy_ = std::vector<Node>(mode == Mode::lazy ? skeleton.size() : 0);
        for (std::size_t joint = 0; joint < lazy_.size(); ++joint) {
            const std::int32_t parent = model_->parents[joint];
            lazy_[joint].set_local_trs(model_->rest[joint]);
            (parent < 0 ? root : lazy_[static_cast<std::size_t>(parent)]).add_child(lazy_[joint]);
        }
        for (Rider& rider : riders) attach(rider, sloth::Keep::local);
        seen_ = {};
    }

    void set_place(const Trs& place) {
        if (mode_ == Mode::eager) {
            eager_.set_local(eager_.root(), place);
        } else {
            root.set_local_trs(place);
        }
        ++node_writes_;
    }

    /// Takes `locals`, one per joint, of which only those listed in `animated` differ from the last pose.
    /// Lazy and packed joints only store and mark. Any read would compute them; it is done here to be timed.
    void set_pose(std::span<const Trs> locals, std::span<const std::uint32_t> animated) {
        if (mode_ == Mode::eager) {
            for (const std::uint32_t joint : animated) eager_.set_local(joint, locals[joint]);
        } else if (mode_ == Mode::lazy) {
            for (const std::uint32_t joint : animated) lazy_[joint].set_local_trs(locals[joint]);
            root.resolve_subtree();
        } else {
            packed_.set_locals(locals);
            packed_.model_matrices();
            root.resolve_subtree();
        }
        ++node_writes_;
    }

    /// To the world; when packed, to the character's space.
    glm::mat4 joint_matrix(std::size_t joint) const {
        if (mode_ == Mode::packed) return packed_.model_matrix(joint);
        return mode_ == Mode::lazy ? lazy_[joint].world_matrix() : eager_.world_matrix(joint);
    }

    /// Whether the joints have changed since this was last asked for `channel`.
    bool take_change(std::size_t channel) {
        const std::uint64_t revision = mode_ == Mode::packed ? packed_.revision() : node_writes_;
        return std::exchange(seen_[channel], revision) != revision;
    }

    void write_palette(std::span<glm::mat3x4> palette) const {
        if (mode_ == Mode::packed) {
            packed_.write_palette(palette);
            return;
        }
        for (std::size_t joint = 0; joint < palette.size(); ++joint)
            palette[joint] = glm::mat3x4(glm::transpose(joint_matrix(joint) * model_->inverse_binds[joint]));
    }

    /// Calls `put(node, world matrix)` for the root and the riders. An eager joint can be no parent of a
    /// sloth node, so a rider stays a root there, with its offset as its local.
    void list_eager_nodes(const auto& put) const {
        put(root, eager_.world_matrix(eager_.root()));
        for (const Rider& rider : riders) {
            const glm::mat4 local = rider.node.local_matrix();
            put(rider.node, rider.held ? joint_matrix(rider.part->joint) * local : local);
        }
    }

    /// Takes a rider off its joint, or puts it back, without moving it. It then glides to `rider.to`.
    void set_held(Rider& rider, bool held) {
        if (mode_ == Mode::eager) {
            const glm::mat4 hand = joint_matrix(rider.part->joint);
            rider.node.set_local_matrix((held ? glm::affineInverse(hand) : hand) * rider.node.local_matrix());
        }
        rider.held = held;
        // A hand scaled to nothing has no space in which to keep a world transform.
        if (attach(rider, sloth::Keep::world) != sloth::Status::ok) attach(rider, sloth::Keep::local);
        rider.from = rider.node.local_trs();
        rider.progress = 0;
    }

    void glide(float seconds) {
        for (Rider& rider : riders) {
            if (rider.progress >= 1) continue;
            rider.progress = glm::min(rider.progress + seconds / 0.4f, 1.f);
            // The square starts from rest and speeds up, as a fall does.
            rider.node.set_local_trs(sloth::blend(rider.from, rider.to, rider.progress * rider.progress));
            ++node_writes_;
        }
    }

    int path = 0;
    float angle = 0;  ///< Where on the path it starts.
    Node root;
    std::vector<Rider> riders;

private:
    sloth::Status attach(Rider& rider, sloth::Keep keep) {
        if (!rider.held || mode_ == Mode::eager) return rider.node.set_parent(nullptr, keep);
        return mode_ == Mode::lazy ? rider.node.set_parent(&lazy_[rider.part->joint], keep)
                                   : rider.node.attach(root, packed_, rider.part->joint, keep);
    }

    const rig::Model* model_;
    Mode mode_ = Mode::packed;
    app::EagerTree eager_;
    std::vector<Node> lazy_;
    sloth::Pose<float> packed_;
    std::uint64_t node_writes_ = 0;
    std::array<std::optional<std::uint64_t>, frames_in_flight> seen_;
};

}  // namespace shadows
