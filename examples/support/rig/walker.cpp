// The built-in character's joints, body and clips. Lengths are in metres; no joint is turned at rest.

#include <glm/gtc/matrix_transform.hpp>

#include "rig/sculptor.hpp"

namespace rig {
namespace walker {
namespace {

/// Three joints in a row, from the knuckle outwards.
using Claw = std::array<std::uint32_t, 3>;

struct Side {
    float sign;  ///< +1 for the character's left, which is +X.
    std::uint32_t clavicle, arm, forearm, hand, thigh, shin, foot, toe;
    std::array<Claw, 3> fingers;
};

struct Joints {
    std::uint32_t hips, belly, ribs, chest, neck, head, tail, lantern;
    std::array<std::uint32_t, 4> scarf;
    std::array<Side, 2> sides;  ///< Left, then right, which holds the lantern.
};

constexpr float ankle_height = 0.09f, bone_length = 0.29f;  ///< Thigh and shin are equally long.
constexpr float heel_z = -0.03f, ball_z = 0.12f;            ///< Where the sole rolls, from the ankle.

constexpr std::uint32_t fur = 0x9c7552, dark_fur = 0x553a29, cream = 0xf3e2c2, ivory = 0xfff6e2,
                        ink = 0x1d1512;
constexpr std::uint32_t wool = 0xffffff, ribbing = 0xcfcfcf, scarf_wool = 0xf6efe0, iron = 0x38383f,
                        flame = 0xffc65a;

glm::vec3 place_of(const Model& model, std::uint32_t joint) {
    return -glm::vec3(model.inverse_binds[joint][3]);
}

Joints add_joints(Model& model) {
    const auto add = [&](std::uint32_t parent, glm::vec3 offset) {
        const bool is_root = model.rest.empty();
        model.parents.push_back(is_root ? -1 : static_cast<std::int32_t>(parent));
        model.rest.push_back({.position = offset});
        model.inverse_binds.push_back(
            glm::translate(is_root ? glm::mat4(1) : model.inverse_binds[parent], -offset));
        return model.skin_joints.emplace_back(model.skin_joints.size());
    };
    Joints j{};
    j.hips = add(0, {0, ankle_height + 2 * bone_length + 0.04f, 0});
    j.belly = add(j.hips, {0, 0.13f, 0});
    j.ribs = add(j.belly, {0, 0.14f, 0});
    j.chest = add(j.ribs, {0, 0.13f, 0});
    j.neck = add(j.chest, {0, 0.12f, 0.01f});
    j.head = add(j.neck, {0, 0.08f, 0.01f});
    j.tail = add(j.hips, {0, -0.02f, -0.17f});
    j.scarf[0] = add(j.neck, {0.05f, 0, -0.17f});
    for (std::size_t i = 1; i < j.scarf.size(); ++i)
        j.scarf[i] = add(j.scarf[i - 1], {0.01f, -0.095f, -0.03f});

    j.sides[0].sign = 1;
    j.sides[1].sign = -1;
    for (Side& side : j.sides) {
        const float x = side.sign;
        side.clavicle = add(j.chest, {x * 0.07f, 0.04f, 0});
        side.arm = add(side.clavicle, {x * 0.14f, -0.02f, 0});
        side.forearm = add(side.arm, {x * 0.085f, -0.27f, 0});
        side.hand = add(side.forearm, {x * 0.025f, -0.26f, 0});
        float z = -0.034f;
        for (Claw& claw : side.fingers) {
            claw[0] = add(side.hand, {0, -0.09f, z});
            claw[1] = add(claw[0], {-x * 0.004f, -0.045f, 0});
            claw[2] = add(claw[1], {-x * 0.014f, -0.04f, 0});
            z += 0.034f;
        }
        side.thigh = add(j.hips, {x * 0.11f, -0.04f, 0});
        side.shin = add(side.thigh, {0, -bone_length, 0});
        side.foot = add(side.shin, {0, -bone_length, 0});
        side.toe = add(side.foot, {0, -ankle_height, ball_z});
        for (const float across : {-0.04f, 0.f, 0.04f}) add(side.toe, {across, 0.035f, 0.04f});
    }
    j.lantern = add(j.sides[1].hand, {0.03f, -0.13f, 0});
    return j;
}

void sculpt_head(Sculptor& clay, const Joints& j) {
    const glm::vec3 skull(0, 1.43f, 0.04f);
    const auto feature = [&](std::uint32_t colour, glm::vec3 offset, glm::vec3 radius,
                             glm::vec3 turn = glm::vec3(0)) {
        clay.blob(colour, skull + offset, radius, j.head, turn);
    };
    feature(fur, {0, 0, 0}, {0.235f, 0.2f, 0.205f});
    feature(cream, {0, -0.012f, 0.085f}, {0.195f, 0.155f, 0.14f});
    feature(cream, {0, -0.055f, 0.19f}, {0.075f, 0.055f, 0.05f});
    feature(ink, {0, -0.025f, 0.232f}, {0.036f, 0.024f, 0.02f});
    for (const float x : {-1.f, 1.f}) {
        feature(dark_fur, {x * 0.105f, 0.008f, 0.186f}, {0.078f, 0.04f, 0.024f}, {0, x * 0.55f, -x * 0.38f});
        feature(ink, {x * 0.082f, 0.02f, 0.211f}, {0.022f, 0.022f, 0.016f});
        feature(ivory, {x * 0.082f + 0.007f, 0.028f, 0.224f}, glm::vec3(0.006f));
        clay.limb(ink, {{skull + glm::vec3(0, -0.082f, 0.232f), glm::vec2(0.005f), j.head},
                        {skull + glm::vec3(x * 0.03f, -0.077f, 0.229f), glm::vec2(0.005f), j.head},
                        {skull + glm::vec3(x * 0.056f, -0.06f, 0.222f), glm::vec2(0.004f), j.head}});
    }
}

// Makes a knot at an offset from a joint, and binds it to that joint.
struct Knots {
    const Model& model;

    Sculptor::Knot operator()(std::uint32_t joint, glm::vec3 offset, float width, float depth) const {
        return {place_of(model, joint) + offset, {width, depth}, joint};
    }
    Sculptor::Knot operator()(std::uint32_t joint, float rise, float radius) const {
        return (*this)(joint, {0, rise, 0}, radius, radius);
    }
};

void sculpt_fur(Sculptor& clay, const Knots& knot, const Joints& j) {
    clay.blob(fur, place_of(knot.model, j.hips), {0.215f, 0.15f, 0.185f}, j.hips);
    clay.blob(fur, place_of(knot.model, j.tail), {0.055f, 0.05f, 0.07f}, j.tail);
    for (const Side& s : j.sides) {
        clay.limb(fur,
                  {knot(s.thigh, -0.02f, 0.105f), knot(s.thigh, -0.2f, 0.092f), knot(s.shin, -0.07f, 0.078f),
                   knot(s.shin, -0.21f, 0.068f), knot(s.foot, -0.01f, 0.062f)});
        clay.limb(fur, {knot(s.foot, {0, -0.035f, heel_z}, 0.062f, 0.055f),
                        knot(s.foot, {0, -0.04f, 0.07f}, 0.072f, 0.05f),
                        knot(s.toe, {0, 0.04f, 0.025f}, 0.074f, 0.04f)});
        for (std::uint32_t claw = s.toe + 1; claw <= s.toe + 3; ++claw) {
            clay.limb(ivory, {knot(claw, 0, 0.018f), knot(claw, {0, -0.022f, 0.07f}, 0.007f, 0.007f)});
        }
        clay.limb(fur, {knot(s.forearm, {s.sign * 0.015f, -0.16f, 0}, 0.052f, 0.052f),
                        knot(s.hand, -0.01f, 0.047f), knot(s.hand, {0, -0.065f, 0}, 0.038f, 0.058f)});
        for (const Claw& claw : s.fingers) {
            clay.limb(ivory, {knot(claw[0], 0, 0.016f), knot(claw[1], -0.005f, 0.014f),
                              knot(claw[2], {-s.sign * 0.012f, -0.015f, 0}, 0.006f, 0.006f)});
        }
    }
}

void sculpt_scarf(Sculptor& clay, const Knots& knot, const Joints& j) {
    clay.blob(scarf_wool, place_of(knot.model, j.neck) + glm::vec3(0, 0.005f, 0), {0.195f, 0.07f, 0.19f},
              j.neck);
    std::vector<Sculptor::Knot> tail;
    for (const std::uint32_t joint : j.scarf) tail.push_back(knot(joint, glm::vec3(0), 0.055f, 0.018f));
    clay.limb(scarf_wool, tail);
}

void sculpt_jumper(Sculptor& clay, const Knots& knot, const Joints& j) {
    clay.limb(wool, {knot(j.belly, {0, 0, 0.01f}, 0.24f, 0.21f), knot(j.ribs, {0, 0, 0.005f}, 0.225f, 0.195f),
                     knot(j.chest, {0, 0, 0}, 0.2f, 0.165f)});
    for (const Side& s : j.sides) {
        const float x = s.sign;
        clay.limb(wool, {knot(s.clavicle, {x * 0.09f, 0, 0}, 0.075f, 0.085f),
                         knot(s.arm, {x * 0.035f, -0.08f, 0}, 0.078f, 0.08f),
                         knot(s.arm, {x * 0.07f, -0.2f, 0}, 0.07f, 0.07f),
                         knot(s.forearm, {x * 0.008f, -0.06f, 0}, 0.066f, 0.066f),
                         knot(s.forearm, {x * 0.014f, -0.13f, 0}, 0.063f, 0.063f)});
        clay.blob(ribbing, knot(s.forearm, {x * 0.016f, -0.17f, 0}, 0, 0).centre, {0.068f, 0.035f, 0.068f},
                  s.forearm);
    }
}

// The lantern hangs from the origin of its own joint.
Part sculpt_lantern(Sculptor& clay, std::uint32_t joint) {
    clay.lathe(iron, 6, {{0, -0.34f}, {0.085f, -0.34f}, {0.085f, -0.32f}, {0.06f, -0.3f}});
    clay.lathe(
        iron, 6,
        {{0, -0.16f}, {0.11f, -0.16f}, {0.03f, -0.09f}, {0.009f, -0.08f}, {0.009f, 0.01f}, {0, 0.01f}});
    const Primitive frame = clay.finish();
    clay.lathe(flame, 6, {{0.06f, -0.3f}, {0.082f, -0.16f}});
    return {joint, false, true, {frame, clay.finish({.colour = {2, 2, 2, 1}})}};
}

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
    // The easing is relative to the ground, not to the hips, so the foot is still when it lands.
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

// The right arm holds the lantern out, and the lantern hangs at the angle `swing` from straight down.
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

// Only a leaf turns, so there is no work for laziness to save.
void nod(Locals& pose, const Joints& j, float phase) {
    pose[j.head].rotation = turn(0.3f * std::sin(tau * phase));
}

// Makes a clip with tracks for the hips' position and each joint's rotation.
// Tracks that never leave the rest pose are dropped.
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
    std::erase_if(tracks, [&](const Track& track) {
        const bool turns = track.property == Property::rotation;
        return std::ranges::count(track.values, turns ? glm::vec4(0, 0, 0, 1)
                                                      : glm::vec4(rest[track.joint].position, 0)) > steps;
    });
    return {name, duration, std::move(tracks)};
}

}  // namespace
}  // namespace walker

Model make_walker() {
    using namespace walker;
    Model model;
    const Joints joints = add_joints(model);
    model.scene = model.skin_joints;

    Sculptor clay(model.geometry);
    sculpt_head(clay, joints);
    sculpt_fur(clay, {model}, joints);
    sculpt_scarf(clay, {model}, joints);
    const Primitive body = clay.finish();
    sculpt_jumper(clay, {model}, joints);
    model.parts.push_back({joints.hips, true, false, {body, clay.finish({.tinted = true})}});
    model.parts.push_back(sculpt_lantern(clay, joints.lantern));
    const Side& left = joints.sides[0];
    model.limbs = {joints.head, left.arm, left.forearm, left.hand, {0, 0, 1}, {-1, 0, 0}};
    model.clips = {bake("walk", 1.1f, walk, joints, model.rest),
                   bake("wave", 1.2f, greet, joints, model.rest), bake("nod", 1.2f, nod, joints, model.rest)};
    model.clips[0].pace = stride / model.clips[0].duration;
    return model;
}

}  // namespace rig
