#pragma once

#include <sloth/change_tracker.hpp>

#include "rig/measure.hpp"
#include "shadows/scene/character.hpp"
#include "shadows/scene/park.hpp"

namespace shadows {

/// How a character is placed and moved on its path while one clip plays.
struct Stance {
    Trs fit;            ///< From the model's space to the path's, where the ground is at 0 and ahead is +Z.
    glm::vec3 size{0};  ///< The size of the box around all the clip's poses, in metres.
    float speed = 0;    ///< In metres a second.
    /// How much it reacts to butterflies. 0 for a frozen clip, or one that does not move the arm.
    float attention = 0;
};

/// A clip that the whole crowd plays, each character at its own time.
struct Playing {
    rig::Sampler sampler;
    Stance stance;
    std::vector<std::size_t> cursors;  ///< One for each character.
    std::vector<Trs> locals;           ///< The sampled pose of the character being animated.
    float age = 0, weight = 0;         ///< Seconds since it started, and how far it has faded in.
};

/// A butterfly that a character has noticed. The positions are in the character's space.
struct Sighting {
    rig::Limbs limbs;
    glm::vec3 position, wrist, elbow;  ///< What to look at, and where to put the arm.
    float look, reach;                 ///< The weights of the two IK goals.
};

/// Copies of one model, scaled to human size and stood on the ground. A single character stays at the origin.
/// Several walk round the paths.
class Crowd {
public:
    /// Adds the characters to `stage`. Both `model` and `stage` must outlive the crowd.
    Crowd(const rig::Model& model, std::optional<std::size_t> clip, const app::Options& options,
          Stage& stage);

    /// Advances the cross-fades and the falling props. If `running`, it advances the clips too.
    void advance(float seconds, bool running);

    /// What has to be written after `advance`: the poses, the roots, and which joints.
    /// A still crowd needs no writes.
    bool is_posing() const { return posing_; }
    bool is_moving() const { return moving_; }
    std::span<const std::uint32_t> animated_joints() const {
        return changing_ ? all_joints_ : playing.back().sampler.joints();
    }
    float time_of(const Playing& clip, std::size_t character) const;
    Trs place_of(std::size_t character) const;

    /// The butterfly, if any, that a built-in character at `place` looks at.
    std::optional<Sighting> notice(std::size_t character, const Trs& place, const Park& park) const;

    void next_clip() { start_clip(clip_ + 1); }  ///< The rest pose follows the last clip.
    /// Also makes the next frame write every joint, because a mode that was not running has an old pose.
    void set_mode(Mode mode);
    void toggle_props();  ///< Drops them or picks them up.

    const rig::Clip& clip() const { return playing.back().sampler.clip(); }
    Mode mode() const { return mode_; }
    bool props_dropped() const { return dropped_; }
    int path_count() const { return path_count_; }
    glm::vec3 character_size() const { return stance_.size; }
    std::size_t size() const { return routes_.size(); }
    std::size_t palette_size() const { return model_.skin_joints.size(); }

    /// The crowd in one mode. All three exist at once, with the same slots, so that they can be compared.
    struct Storage {
        std::vector<Character> characters;
        sloth::ChangeTracker<Node> tracker{frames_in_flight};  ///< Tracks the roots and the attachments.
        std::vector<glm::mat3x4>
            undrawn;  ///< Receives the matrices while the panel times this mode and another one is drawn.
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
