#pragma once

#include <memory>

#include "rig/measure.hpp"
#include "shadows/options.hpp"
#include "shadows/scene/rigid_part.hpp"
#include "shadows/stats.hpp"

namespace shadows {

/// Copies of one model, scaled to human size and stood on the ground. One alone stays at the origin; more
/// walk round the paths, each at its own point of the clip.
class Crowd {
public:
    /// Adds the characters to `stage`. Both `model` and `stage` must outlive the crowd.
    Crowd(const rig::Model& model, const Options& options, Stage& stage);

    /// Steps time, samples the clip and writes to sloth. A crowd that stands still writes nothing.
    void animate(float seconds, Stats& stats);

    /// Writes the skinning matrices that `channel` has not seen, and returns how many there were.
    std::size_t upload_palettes(std::size_t channel, std::span<glm::mat3x4> palettes);
    std::size_t palette_size() const { return characters_.size() * model_.rest.size(); }

    void next_clip();  ///< After the last comes the rest pose.
    void next_mode();
    void toggle_props();  ///< Drops them or picks them up.
    bool paused = false;

    const rig::Clip& clip() const {
        return clip_ < model_.clips.size() ? model_.clips[clip_] : rig::rest_pose;
    }
    rig::Mode mode() const { return mode_; }
    bool props_dropped() const { return dropped_; }
    int path_count() const { return path_count_; }
    glm::vec3 character_size() const {
        return survey_.bounds.size() * scale_;
    }  ///< Over the clip, in metres.

private:
    struct Character {
        int path = 0;
        float angle = 0;  ///< Where on the path it starts.
        Node root;
        std::unique_ptr<rig::Puppet> puppet;
        std::vector<RigidPart> rigid_parts;  ///< In the order of `rigid_parts_`.
        std::vector<Trs> locals;
        std::array<std::optional<std::uint64_t>, frames_in_flight> uploaded_revision;
    };

    void assign_paths();
    void add_batches(Stage& stage);
    void build_puppets();
    Trs place_of(const Character& character) const;

    const rig::Model& model_;
    const sloth::Skeleton<float> skeleton_;
    const std::vector<glm::mat4> rest_matrices_;
    const std::optional<double> frozen_time_;
    std::vector<const rig::Part*> rigid_parts_;
    bool skinned_ = false;

    rig::Mode mode_;
    std::size_t clip_;
    std::vector<std::uint32_t> animated_;
    rig::Survey survey_;
    rig::Travel travel_;
    float scale_ = 1;
    int path_count_ = 0;
    double clock_ = 0, metres_walked_ = 0;
    bool dropped_ = false, posed_ = false;

    sloth::ChangeTracker<Node> joint_tracker_{frames_in_flight};  ///< Empty when packed.
    std::vector<Character> characters_;
};

}  // namespace shadows
