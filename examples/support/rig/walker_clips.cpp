#include <algorithm>

#include "rig/walker.hpp"

namespace rig::walker {
namespace {

constexpr float tau = glm::two_pi<float>();
constexpr float stride = 0.84f;  // Metres in one cycle of two steps.
constexpr float stance = 0.6f;   // The share of the cycle that a foot spends on the ground.

using Locals = std::vector<Trs>;

glm::quat turn(float x, float y = 0, float z = 0) { return glm::quat(glm::vec3(x, y, z)); }

struct Foot {
    glm::vec3 ankle;
    float pitch;     // Positive lifts the heel.
    float toe_bend;  // Keeps the toes flat while it does.
};

// The foot rolls about its heel, lies flat, then rolls about its ball. The point that touches moves back at
// exactly the walking speed, so nothing slides.
Foot planted_foot(float phase) {
    const float pitch = 0.75f * std::pow(std::max(phase - 0.36f, 0.f) / (stance - 0.36f), 2.f) -
                        0.3f * (1 - glm::smoothstep(0.f, 0.12f, phase));
    const float pivot_z = pitch < 0 ? heel_z : ball_z;
    const glm::vec3 pivot(0, 0, 0.22f - stride * phase + pivot_z);
    return {pivot + turn(pitch) * glm::vec3(0, ankle_height, -pivot_z), pitch, std::max(pitch, 0.f)};
}

Foot walking_foot(float phase) {
    if (phase < stance) return planted_foot(phase);
    const Foot from = planted_foot(stance), to = planted_foot(0);
    const float t = (phase - stance) / (1 - stance), eased = glm::smoothstep(0.f, 1.f, t);
    // Easing over the ground, not under the hips, sets the foot down at rest.
    const glm::vec3 travel(0, 0, stride * (1 - stance));
    const glm::vec3 lift(0, 0.055f * std::sin(t * tau / 2), 0);
    return {glm::mix(from.ankle, to.ankle + travel, eased) - travel * t + lift,
            glm::mix(from.pitch, to.pitch, eased), from.toe_bend * (1 - glm::smoothstep(0.f, 0.6f, t))};
}

// Two-bone inverse kinematics, with the knee forwards.
void place_leg(Locals& pose, const Trs& hips, const Side& side, const Foot& foot) {
    const glm::vec3 hip = hips.position + hips.rotation * pose[side.thigh].position;
    const glm::vec3 reach = foot.ankle + glm::vec3(side.sign * 0.11f, 0, 0) - hip;
    const glm::quat aim(glm::vec3(0, -1, 0), glm::normalize(reach));
    const float bend = std::acos(std::min(glm::length(reach) / (2 * bone_length), 1.f));
    pose[side.thigh].rotation = glm::inverse(hips.rotation) * aim * turn(-bend);
    pose[side.shin].rotation = turn(2 * bend);
    pose[side.foot].rotation = glm::inverse(aim * turn(bend)) * turn(foot.pitch);
    pose[side.toe].rotation = turn(-foot.toe_bend);
}

void curl_fingers(Locals& pose, const Side& side, float angle) {
    for (const Claw& claw : side.fingers) {
        for (const std::uint32_t joint : claw) pose[joint].rotation = turn(0, 0, -side.sign * angle);
    }
}

// The right arm holds the lantern out, which hangs plumb but for `swing`.
void carry_lantern(Locals& pose, const Joints& j, float swing) {
    const Side& right = j.sides[1];
    pose[right.arm].rotation = turn(-0.2f + 0.8f * swing, 0, -0.06f);
    pose[right.forearm].rotation = turn(-1.05f + 0.4f * swing, -0.15f);
    pose[right.hand].rotation = turn(0.25f);
    curl_fingers(pose, right, 0.6f);
    glm::quat hand = turn(0);
    for (const std::uint32_t joint :
         {j.hips, j.belly, j.ribs, j.chest, right.clavicle, right.arm, right.forearm, right.hand})
        hand *= pose[joint].rotation;
    pose[j.lantern].rotation = glm::inverse(hand) * turn(swing);
}

// At phase 0 the left heel strikes.
void walk(Locals& pose, const Joints& j, float phase) {
    const auto wave = [&](float per_cycle, float delay) {
        return std::cos(tau * per_cycle * (phase - delay));
    };
    Trs& hips = pose[j.hips];
    hips.position += glm::vec3(0.022f * wave(1, 0.3f), -0.028f + 0.015f * wave(2, 0.29f), 0);
    hips.rotation = turn(0.03f, -0.12f * wave(1, 0), 0.04f * wave(1, 0.2f));
    for (const std::uint32_t joint : {j.belly, j.ribs, j.chest}) {
        pose[joint].rotation =
            turn(0.025f + 0.008f * wave(2, 0.1f), 0.075f * wave(1, 0.02f), -0.022f * wave(1, 0.22f));
    }
    pose[j.neck].rotation = turn(-0.06f, -0.05f * wave(1, 0.04f));
    pose[j.head].rotation =
        turn(-0.07f + 0.025f * wave(2, 0.16f), -0.03f * wave(1, 0.08f), 0.05f * wave(1, 0.35f));
    pose[j.tail].rotation = turn(0, 0.4f * wave(1, 0.15f));
    float delay = 0.1f;
    for (const std::uint32_t joint : j.scarf) {
        pose[joint].rotation = turn(0.1f + 0.07f * wave(2, delay), 0, 0.12f * wave(1, delay));
        delay += 0.09f;
    }

    place_leg(pose, hips, j.sides[0], walking_foot(glm::fract(phase)));
    place_leg(pose, hips, j.sides[1], walking_foot(glm::fract(phase + 0.5f)));
    const Side& left = j.sides[0];
    pose[left.clavicle].rotation = turn(0, 0.06f * wave(1, 0.02f));
    pose[left.arm].rotation = turn(0.42f * wave(1, 0.03f), 0, 0.04f);
    pose[left.forearm].rotation = turn(-0.35f + 0.22f * wave(1, 0.1f));
    pose[left.hand].rotation = turn(0.18f * wave(1, 0.18f));
    curl_fingers(pose, left, 0.18f + 0.08f * wave(1, 0.25f));
    carry_lantern(pose, j, -0.14f * wave(1, 0.1f));
}

void greet(Locals& pose, const Joints& j, float phase) {
    const float sway = std::sin(tau * phase);
    Trs& hips = pose[j.hips];
    hips.position += glm::vec3(-0.015f * sway, -0.015f, 0);
    for (const Side& side : j.sides) place_leg(pose, hips, side, {{0, ankle_height, 0}, 0, 0});
    pose[j.ribs].rotation = turn(0, 0, 0.06f + 0.03f * sway);
    pose[j.head].rotation = turn(-0.08f, 0, 0.1f + 0.04f * sway);
    const Side& left = j.sides[0];
    pose[left.clavicle].rotation = turn(0, 0, 0.25f);
    pose[left.arm].rotation = turn(0, -0.3f, 1.2f);
    pose[left.forearm].rotation = turn(0, 0, 1 + 0.35f * sway);
    pose[left.hand].rotation = turn(0, 0, -0.3f * std::cos(tau * phase)) * turn(0, 1.4f);
    carry_lantern(pose, j, 0.04f * sway);
}

// Keys the position of the hips, and the rotation of each joint that ever turns.
Clip bake(const char* name, float duration, void (*strike)(Locals&, const Joints&, float),
          const Joints& joints, const Locals& rest) {
    constexpr int steps = 48;
    std::vector<Track> tracks{{joints.hips, Property::position, Interpolation::linear, {}, {}}};
    for (std::uint32_t joint = 0; joint < rest.size(); ++joint)
        tracks.push_back({joint, Property::rotation, Interpolation::linear, {}, {}});
    for (int step = 0; step <= steps; ++step) {
        const float phase = static_cast<float>(step) / steps;
        Locals pose = rest;
        strike(pose, joints, phase);
        for (Track& track : tracks) {
            const auto& [position, q, scale] = pose[track.joint];
            track.times.push_back(phase * duration);
            track.values.push_back(track.property == Property::position ? glm::vec4(position, 0)
                                                                        : glm::vec4(q.x, q.y, q.z, q.w));
        }
    }
    std::erase_if(tracks, [](const Track& track) {
        return std::ranges::count(track.values, glm::vec4(0, 0, 0, 1)) > steps;
    });
    return {name, duration, std::move(tracks)};
}

}  // namespace

std::vector<Clip> make_clips(const Joints& joints, const std::vector<Trs>& rest) {
    Clip walking = bake("walk", 1.1f, walk, joints, rest);
    walking.pace = stride / walking.duration;
    return {walking, bake("wave", 1.2f, greet, joints, rest)};
}

}  // namespace rig::walker
