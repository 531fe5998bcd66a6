#pragma once

#include <sloth/blending.hpp>

#include "rig/model.hpp"

namespace rig {

/// How a clip carries a character over the ground, in the model's own units.
struct Travel {
    /// Along X and Z, at the start of the clip. Zero if the character stays in place.
    glm::vec2 velocity{0};
    /// The clip itself moves the character, along the arc that the other members describe.
    bool is_root_motion = false;
    float turn_rate = 0;  ///< About Y, in radians a second.
    glm::vec3 start{0};
    glm::vec3 drift{0};  ///< The velocity that makes a steady arc end where the clip does.

    /// The displacement after `time` seconds along the steady arc.
    glm::vec3 chord(float time) const {
        const float half = turn_rate * time / 2, shortening = half == 0 ? 1 : std::sin(half) / half;
        return yaw(half) * glm::vec3(velocity.x, 0, velocity.y) * time * shortening;
    }

    /// Removes the steady travel up to `time` from a root's local transform. The sway around it remains.
    void take_out(float time, Trs& root) const {
        const glm::quat back = yaw(-turn_rate * time);
        root.position = start + back * (root.position - start - chord(time) - drift * time);
        root.rotation = back * root.rotation;
    }
};

/// Plays one clip for any number of characters. It holds a whole pose for each key time, so that a sample is
/// one `sloth::cross_fade`. Cubic tracks, and clips too large for that, are evaluated track by track.
class Sampler {
public:
    /// `clip` must outlive the sampler. Root motion in `travel` is taken out, so the clip plays on the spot.
    Sampler(const Model& model, const Clip& clip, const Travel& travel = {}) : clip_(&clip), travel_(travel) {
        for (std::uint32_t joint = 0; travel.is_root_motion && joint < model.rest.size(); ++joint) {
            if (model.parents[joint] < 0) roots_.push_back(joint);
        }
        std::set<std::uint32_t> joints(roots_.begin(), roots_.end());
        std::set<float> times{0};
        const std::size_t room = (std::size_t{1} << 20) / (1 + model.rest.size() + clip.tracks.size());
        std::vector<const Track*> baked;
        for (const Track& track : clip.tracks) {
            joints.insert(track.joint);
            const bool fits =
                track.interpolation != Interpolation::cubic &&
                (times.size() + track.times.size() <= room || std::ranges::includes(times, track.times));
            (fits ? baked : unbaked_).push_back(&track);
            if (fits) times.insert(track.times.begin(), track.times.end());
        }
        joints_.assign(joints.begin(), joints.end());

        // Every track is sampled at every key time.
        // Extra keys do not change a linear or spherical interpolation.
        for (const float time : times) {
            std::vector<Trs> arriving = model.rest, leaving = model.rest;
            for (const Track* track : baked) {
                track->apply(time, arriving, Approach::from_before);
                track->apply(time, leaving);
            }
            if (arriving != leaving) poses_.push_back(std::move(arriving));
            poses_.push_back(std::move(leaving));
            times_.resize(poses_.size(), time);
        }
    }

    /// Writes every joint's local transform. `cursor` remembers the last key, to save a search. Keep one for
    /// each character; it may start at any value.
    void sample(float time, std::size_t& cursor, std::span<Trs> locals) const {
        if (cursor >= times_.size() || time < times_[cursor]) cursor = 0;
        while (cursor + 1 < times_.size() && times_[cursor + 1] <= time) ++cursor;

        if (cursor + 1 == times_.size() || time <= times_[cursor]) {
            std::ranges::copy(poses_[cursor], locals.begin());
        } else {
            const float weight = (time - times_[cursor]) / (times_[cursor + 1] - times_[cursor]);
            static_cast<void>(
                sloth::cross_fade(poses_[cursor], sloth::Layer{poses_[cursor + 1], weight}, locals));
        }
        for (const Track* track : unbaked_) track->apply(time, locals);
        for (const std::uint32_t root : roots_) travel_.take_out(time, locals[root]);
    }

    const Clip& clip() const { return *clip_; }
    /// The joints that may differ from the rest pose.
    std::span<const std::uint32_t> joints() const { return joints_; }

private:
    const Clip* clip_;
    Travel travel_;
    std::vector<float> times_;  ///< A time is listed twice where the pose jumps.
    std::vector<std::vector<Trs>> poses_;
    std::vector<const Track*> unbaked_;
    std::vector<std::uint32_t> roots_, joints_;
};

}  // namespace rig
