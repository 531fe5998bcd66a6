#include "rig/sampler.hpp"

#include <sloth/blending.hpp>

#include "rig/gltf/limits.hpp"

namespace rig {

Sampler::Sampler(const Model& model, const Clip& clip, const Travel& travel) : clip_(&clip), travel_(travel) {
    for (std::uint32_t joint = 0; travel.is_root_motion && joint < model.rest.size(); ++joint) {
        if (model.parents[joint] < 0) roots_.push_back(joint);
    }
    std::set<std::uint32_t> joints(roots_.begin(), roots_.end());
    std::set<float> times{0};
    const std::size_t room = limits::baked_locals / (1 + model.rest.size() + clip.tracks.size());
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

    // A key of another track splits a straight line or an arc without changing it.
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

void Sampler::sample(float time, std::size_t& cursor, std::span<Trs> locals) const {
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

}  // namespace rig
