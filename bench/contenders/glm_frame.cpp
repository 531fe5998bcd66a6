// The whole frame written by hand on GLM, for a tree that never changes: arrays in depth-first order, and a
// bit for each node that moves. It blends rotations by a normalised sum, and uses no intrinsics or
// prefetches.

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <glm/gtc/matrix_inverse.hpp>

#include "frame_job.hpp"

namespace bench {
namespace {

/// parent * T * R * S, without multiplying by the local matrix's constant bottom row.
glm::mat4 child_matrix(const glm::mat4& parent, const Trs& local) {
    const glm::mat3 r = glm::mat3_cast(local.rotation);
    const auto times = [&](const glm::vec3& v) {
        return parent[0] * v.x + parent[1] * v.y + parent[2] * v.z;
    };
    return {times(r[0] * local.scale.x), times(r[1] * local.scale.y), times(r[2] * local.scale.z),
            times(local.position) + parent[3]};
}

Trs between(const Trs& from, const Trs& to, float alpha) {
    const float signed_alpha = std::copysign(alpha, glm::dot(from.rotation, to.rotation));
    return {from.position + (to.position - from.position) * alpha,
            glm::normalize(from.rotation * (1 - alpha) + to.rotation * signed_alpha),
            from.scale + (to.scale - from.scale) * alpha};
}

/// Calls `visit(node)` for each bit that is set in this word of a bit set.
void for_each_node(std::size_t word, std::uint64_t bits, const auto& visit) {
    for (; bits != 0; bits &= bits - 1) visit(64 * word + static_cast<std::size_t>(std::countr_zero(bits)));
}

/// Matrices by node. An identity lies in front of them, so that a root's parent, -1, needs no branch.
class Matrices {
public:
    explicit Matrices(std::size_t count) : all_(count + 1, glm::mat4(1)) {}

    glm::mat4& operator[](std::size_t node) { return all_[node + 1]; }
    const glm::mat4& of_parent(std::int32_t parent) const { return all_.begin()[parent + 1]; }

private:
    LineVector<glm::mat4> all_;
};

class GlmGame {
public:
    using Local = Trs;

    explicit GlmGame(const Scene& scene)
        : script_(*scene.script),
          inverse_binds_(scene.inverse_binds),
          parents_(scene.parents),
          ends_(subtree_ends(parents_)),
          from_(scene.frames[0]),
          to_(from_),
          joints_from_(script_.ticks[0].joint_locals),
          joints_to_(joints_from_),
          worlds_(scene.size()),
          drawn_(scene.size()),
          models_(script_.joints()),
          is_written_(scene.size()) {
        for (std::size_t node = 0; node < scene.size(); ++node) update(node);
        drawn_ = worlds_;
        // A sword hangs from a joint, so it is computed with the pose and not with its character's subtree.
        for (std::size_t character = 0; character < script_.characters; ++character)
            --ends_[script_.node_of(character)];
        for (std::vector<std::uint64_t>& set : moving_) set.resize(scene.size() / 64 + 1);
    }

    [[gnu::flatten]] void tick(const Tick& tick, std::span<const Trs> joint_locals) {
        for (const std::uint32_t node : written_) is_written_[node] = 0;
        written_.clear();
        std::rotate(moving_.begin(), moving_.end() - 1, moving_.end());
        std::ranges::fill(moving_[0], 0);

        for (const Write& write : tick.writes) set_local(write.node, write.position, write.rotation);
        for (std::size_t i = 0; i < script_.bodies.size(); ++i)
            set_world_pose(script_.bodies[i], tick.body_positions[i], tick.body_rotations[i]);
        joints_from_.swap(joints_to_);
        joints_to_.assign(joint_locals.begin(), joint_locals.end());

        for (std::size_t word = 0; word < moving_[0].size(); ++word)
            for_each_node(word, moving_[0][word], [&](std::size_t node) { update(node); });
        for (std::size_t character = 0; character < script_.characters; ++character) update_sword(character);
    }

    [[gnu::flatten]] void draw(float alpha, std::size_t channel, FrameBuffers& buffers) {
        Instance* const out = buffers.instances.data();
        if (!std::exchange(is_filled_[channel], true))
            for (std::size_t node = 0; node < to_.size(); ++node) out[node] = {drawn_[node], drawn_[node]};

        for (std::size_t word = 0; word < moving_[0].size(); ++word) {
            for_each_node(
                word, moving_[0][word] | moving_[1][word] | moving_[2][word], [&](std::size_t node) {
                    const Trs local = is_written_[node] ? between(from_[node], to_[node], alpha) : to_[node];
                    upload(out, node, child_matrix(drawn_.of_parent(parents_[node]), local));
                });
        }
        for (std::size_t character = 0; character < script_.characters; ++character)
            draw_character(character, alpha, buffers);
    }

    glm::mat4 world(std::size_t node) { return worlds_[node]; }

private:
    void set_local(std::uint32_t node, const glm::vec3& position, const glm::quat& rotation) {
        from_[node] = to_[node];
        to_[node].position = position;
        to_[node].rotation = rotation;
        is_written_[node] = 1;
        written_.push_back(node);
        for (std::uint32_t below = node; below < ends_[node]; ++below)
            moving_[0][below / 64] |= std::uint64_t{1} << below % 64;
    }

    /// The parent is at rest and its scale is uniform.
    void set_world_pose(std::uint32_t node, const glm::vec3& position, const glm::quat& rotation) {
        const glm::mat4& parent = worlds_.of_parent(parents_[node]);
        const glm::quat turn = glm::quat_cast(glm::mat3(parent) / glm::length(glm::vec3(parent[0])));
        set_local(node, glm::affineInverse(parent) * glm::vec4(position, 1), glm::conjugate(turn) * rotation);
    }

    void update(std::size_t node) {
        worlds_[node] = child_matrix(worlds_.of_parent(parents_[node]), to_[node]);
    }

    void update_sword(std::size_t character) {
        glm::mat4 hand = worlds_[script_.node_of(character)];
        for (std::size_t joint = 0; joint <= script_.hand; ++joint)
            hand = child_matrix(hand, joints_to_[character * script_.joints() + joint]);
        const std::size_t sword = script_.sword_of(character);
        worlds_[sword] = child_matrix(hand, to_[sword]);
    }

    void upload(Instance* out, std::size_t node, const glm::mat4& matrix) {
        out[node] = {drawn_[node], matrix};
        drawn_[node] = matrix;
    }

    void draw_character(std::size_t character, float alpha, FrameBuffers& buffers) {
        const std::size_t joints = script_.joints();
        for (std::size_t joint = 0, i = character * joints; joint < joints; ++joint, ++i) {
            const Trs local = between(joints_from_[i], joints_to_[i], alpha);
            const glm::mat4 model = child_matrix(models_.of_parent(script_.joint_parents[joint]), local);
            models_[joint] = model;
            buffers.palettes[i] = glm::mat3x4(glm::transpose(model * inverse_binds_[joint]));
        }
        const glm::mat4 hand = drawn_[script_.node_of(character)] * models_[script_.hand];
        const std::size_t sword = script_.sword_of(character);
        upload(buffers.instances.data(), sword, child_matrix(hand, to_[sword]));
    }

    const Script& script_;
    const std::vector<glm::mat4>& inverse_binds_;
    std::vector<std::int32_t> parents_;
    std::vector<std::uint32_t> ends_;
    std::vector<Trs> from_, to_, joints_from_,
        joints_to_;  ///< The locals at the start and the end of the tick.
    Matrices worlds_, drawn_, models_;
    std::vector<std::uint8_t> is_written_;
    std::vector<std::uint32_t> written_;

    /// The nodes that move in this tick and in the two before. By then every buffer has a stopped node at
    /// rest.
    std::array<std::vector<std::uint64_t>, 3> moving_;
    std::array<bool, frames_in_flight> is_filled_{};
};

const bool entered = enter_job<FrameJob<GlmGame>>("by_hand", SLOTH_BENCH_FLAGS, Kind::frame);

}  // namespace
}  // namespace bench
