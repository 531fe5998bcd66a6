// What the characters play, and what they attend to.

#include "shadows/scene/crowd.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace shadows {
namespace {

constexpr float fade_seconds = 0.4f;

Stance blend(const Stance& from, const Stance& to, float weight) {
    return {sloth::blend(from.fit, to.fit, weight), glm::mix(from.size, to.size, weight),
            glm::mix(from.speed, to.speed, weight), glm::mix(from.attention, to.attention, weight)};
}

}  // namespace

void Crowd::start_clip() {
    const rig::Clip& next = clip_ < model_.clips.size() ? model_.clips[clip_] : rig::rest_pose;
    // On a path the clip plays on the spot and the root moves. One alone plays it as the file has it.
    const rig::Travel travel = path_count_ > 0 ? rig::find_travel(model_, next) : rig::Travel();
    rig::Sampler sampler(model_, next, travel);
    const auto [bounds, floor] = rig::survey(model_, sampler);

    const glm::vec2 velocity = travel.velocity;
    const glm::quat turn = yaw(velocity == glm::vec2(0) ? 0 : -std::atan2(velocity.x, velocity.y));
    const glm::vec3 centre = (bounds.min + bounds.max) / 2.f;
    const bool runs = next.duration > 0 && !frozen_time_;
    const Stance stance{
        .fit = {turn * glm::vec3(centre.x, floor, centre.z) * -scale_, turn, glm::vec3(scale_)},
        .size = bounds.size() * scale_,
        .speed = path_count_ > 0 ? speed_.value_or(runs ? glm::length(velocity) * scale_ : 0) : 0,
        .attention = runs && model_.limbs ? 1.f : 0.f};
    playing.push_back({std::move(sampler), stance, std::vector<std::size_t>(characters.size()), model_.rest});
}

void Crowd::advance(float seconds, bool running) {
    while (playing.size() > 1 && playing[1].weight == 1) playing.erase(playing.begin());
    stance_ = playing.front().stance;
    for (Playing& each : std::span(playing).subspan(1)) {
        each.age += seconds;
        each.weight = glm::smoothstep(0.f, fade_seconds, each.age);
        stance_ = blend(stance_, each.stance, each.weight);
    }
    if (running) {
        clock_ += seconds;
        metres_walked_ += seconds * stance_.speed;
    }
    changing_ = std::exchange(fresh_, false) || playing.size() > 1;
    moving_ = changing_ || (running && stance_.speed > 0);
    posing_ = moving_ || (running && clip().duration > 0 && !animated_joints().empty());
    for (Character& character : characters) character.glide(seconds);
}

float Crowd::time_of(const Playing& clip, std::size_t character) const {
    const rig::Clip& played = clip.sampler.clip();
    const double cycles = played.duration > 0 ? clock_ / played.duration + scatter(character) : 0;
    return rig::clamp_time(played, frozen_time_.value_or(glm::fract(cycles) * played.duration));
}

std::optional<Lure> Crowd::notice(std::size_t character, const Trs& place, const Park& park) const {
    if (!model_.limbs || stance_.attention == 0) return std::nullopt;
    constexpr float sight = 2.5f, behind = -0.5f;
    // They fly further apart than a character sees, so the weights fall to zero between one and the next.
    const std::span<const glm::mat4> worlds = park.world.world_matrices();
    for (const sloth::NodeId body :
         park.flocks[static_cast<std::size_t>(characters[character].path)].bodies) {
        const glm::vec3 offset = glm::vec3(worlds[body.slot()][3]) - place.position;
        const float distance = glm::length(glm::vec2(offset.x, offset.z));
        if (distance >= sight) continue;
        const glm::vec3 at = glm::conjugate(place.rotation) * offset / scale_;
        if (at.z <= behind) continue;
        const float look = stance_.attention * glm::smoothstep(behind, 0.f, at.z) *
                           (1 - glm::smoothstep(sight - 0.7f, sight, distance));
        const float reach =
            look * glm::smoothstep(0.1f, 0.5f, at.x) * (1 - glm::smoothstep(1.2f, 1.8f, distance));
        // The claws go on past the wrist.
        const glm::vec3 shoulder = rest_matrices_[model_.limbs->arm][3];
        const glm::vec3 grasp = glm::mix(shoulder, at, 0.7f), elbow = shoulder + glm::vec3(0.3f, -1, -0.5f);
        return Lure{*model_.limbs, at, grasp, elbow, look, reach};
    }
    return std::nullopt;
}

void Crowd::next_clip() {
    clip_ = (clip_ + 1) % (model_.clips.size() + 1);
    start_clip();
}

void Crowd::next_mode() {
    mode_ = app::modes[(static_cast<std::size_t>(mode_) + 1) % app::modes.size()];
    for (std::size_t i = 0; i < characters.size(); ++i) {
        characters[i].set_mode(spare_pose.skeleton(), mode_);
        characters[i].set_place(place_of(i));
    }
    fresh_ = true;
}

}  // namespace shadows
