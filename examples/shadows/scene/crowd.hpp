#pragma once

#include <sloth/change_tracker.hpp>

#include "rig/measure.hpp"
#include "shadows/scene/character.hpp"
#include "shadows/scene/park.hpp"

namespace shadows {

/// How a clip stands a character on its path.
struct Stance {
    Trs fit;  ///< From the model's space to the path's, which has its ground at 0 and leads along +Z.
    glm::vec3 size{0};    ///< Over the clip, in metres.
    float speed = 0;      ///< In metres a second.
    float attention = 0;  ///< For butterflies. A frozen clip, or one that rests the arm, is left as it is.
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
struct Sighting {
    rig::Limbs limbs;
    glm::vec3 position, wrist, elbow;  ///< What to look at, and where to put the arm.
    float look, reach;                 ///< Weights.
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
    std::optional<Sighting> notice(std::size_t character, const Trs& place, const Park& park) const;

    void next_clip() { start_clip(clip_ + 1); }  ///< After the last comes the rest pose.
    /// Also makes the next frame write every joint, which a storage needs after a time without writes.
    void set_mode(Mode mode);
    void toggle_props();  ///< Drops them or picks them up.

    const rig::Clip& clip() const { return playing.back().sampler.clip(); }
    Mode mode() const { return mode_; }
    bool props_dropped() const { return dropped_; }
    int path_count() const { return path_count_; }
    glm::vec3 character_size() const { return stance_.size; }
    std::size_t size() const { return routes_.size(); }
    std::size_t palette_size() const { return model_.skin_joints.size(); }

    /// The crowd is kept in every mode, with the same slots, to measure the modes side by side.
    struct Storage {
        std::vector<Character> characters;
        sloth::ChangeTracker<Node> tracker{frames_in_flight};  ///< Of their roots and attachments.
        std::vector<glm::mat3x4>
            undrawn;  ///< Takes its matrices while it is timed and another mode is drawn.
    };
    std::array<Storage, app::modes.size()> storages;
    std::vector<Playing> playing;  ///< The oldest first.
    sloth::Pose<float> spare_pose;

private:
    struct Route {
        int path = 0;
        float angle = 0;  ///< Where on the path it starts.
    };

    void assign_paths();
    void add_batches(Stage& stage);
    void start_clip(std::size_t index);

    const rig::Model& model_;
    const std::vector<glm::mat4> rest_matrices_;
    const float scale_;
    const std::optional<double> frozen_time_;
    const std::optional<float> speed_;
    std::vector<std::uint32_t> all_joints_;
    std::vector<Route> routes_;
    int path_count_ = 0;

    Mode mode_;
    std::size_t clip_ = 0;
    Stance stance_;
    float gliding_ = -1;  ///< Seconds until the props have fallen, or are back in the hand.
    double clock_ = 0, metres_walked_ = 0;
    bool dropped_ = false, fresh_ = true, changing_ = false, posing_ = false, moving_ = false;
};

}  // namespace shadows
