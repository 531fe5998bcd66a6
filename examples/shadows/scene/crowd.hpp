#pragma once

#include "rig/measure.hpp"
#include "shadows/scene/character.hpp"
#include "shadows/scene/park.hpp"

namespace shadows {

/// How a clip stands a character on its path.
struct Stance {
    Trs fit;  ///< From the model's space to the path's, which has its ground at 0 and leads along +Z.
    glm::vec3 size{0};    ///< Over the clip, in metres.
    float speed = 0;      ///< In metres a second.
    float attention = 0;  ///< For butterflies. The rest pose and a frozen clip are shown as they are.
};

/// A clip that the whole crowd plays, each character at its own time.
struct Playing {
    rig::Sampler sampler;
    Stance stance;
    std::vector<std::size_t> cursors;  ///< One for each character.
    std::vector<Trs> locals;           ///< Of the character in hand.
    float age = 0, weight = 0;         ///< Its weight over the clips before it rises with age.
};

/// Something that a character has noticed, in its own space.
struct Lure {
    rig::Limbs limbs;
    glm::vec3 position, grasp,
        elbow;          ///< Where to look, where to put the wrist, and where to point the elbow.
    float look, reach;  ///< Weights.
};

/// Copies of one model, scaled to human size and stood on the ground. One alone stays at the origin; more
/// walk round the paths.
class Crowd {
public:
    /// Adds the characters to `stage`. Both `model` and `stage` must outlive the crowd.
    Crowd(const rig::Model& model, std::optional<std::size_t> clip, const app::Options& options,
          Stage& stage);

    /// Steps the fades and the falling props and, if `running`, the clips.
    void advance(float seconds, bool running);

    /// What that step calls for. A crowd that stands still is not written to.
    bool is_posing() const { return posing_; }
    bool is_moving() const { return moving_; }
    std::span<const std::uint32_t> animated_joints() const {
        return changing_ ? all_joints_ : playing.back().sampler.joints();
    }
    float time_of(const Playing& clip, std::size_t character) const;
    Trs place_of(std::size_t character) const;

    /// The butterfly, if any, that a built-in character at `place` attends to.
    std::optional<Lure> notice(std::size_t character, const Trs& place, const Park& park) const;

    void next_clip();  ///< After the last comes the rest pose.
    void next_mode();
    void toggle_props();  ///< Drops them or picks them up.

    const rig::Clip& clip() const { return playing.back().sampler.clip(); }
    Mode mode() const { return mode_; }
    bool is_skinned() const { return skinned_; }
    bool props_dropped() const { return dropped_; }
    int path_count() const { return path_count_; }
    glm::vec3 character_size() const { return stance_.size; }
    std::size_t palette_size() const { return characters.size() * model_.rest.size(); }

    std::vector<Character> characters;
    std::vector<Playing> playing;  ///< The oldest first.
    sloth::Pose<float> spare_pose;

private:
    void assign_paths();
    void add_batches(Stage& stage);
    void start_clip();

    const rig::Model& model_;
    const std::vector<glm::mat4> rest_matrices_;
    const float scale_;
    const std::optional<double> frozen_time_;
    const std::optional<float> speed_;
    std::vector<std::uint32_t> all_joints_;
    int path_count_ = 0;
    bool skinned_ = false;

    Mode mode_;
    std::size_t clip_;
    Stance stance_;
    double clock_ = 0, metres_walked_ = 0;
    bool dropped_ = false, fresh_ = true, changing_ = false, posing_ = false, moving_ = false;
};

}  // namespace shadows
