#pragma once

#include "rig/model.hpp"

/// What the built-in character's body and its clips share. Lengths are in metres; no joint is turned at rest.
namespace rig::walker {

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

inline constexpr float ankle_height = 0.09f, bone_length = 0.29f;  ///< Thigh and shin are equally long.
inline constexpr float heel_z = -0.03f, ball_z = 0.12f;            ///< Where the sole rolls, from the ankle.

/// "walk" and "wave", baked into keys like a clip from a file.
std::vector<Clip> make_clips(const Joints& joints, const std::vector<Trs>& rest);

}  // namespace rig::walker
