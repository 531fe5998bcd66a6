#pragma once

#include "rig/model.hpp"

namespace rig {

/// How a clip carries a character over the ground, in the model's own units.
struct Travel {
    glm::vec2 velocity{0};        ///< Along X and Z, as it faces at the start. Zero if it stays.
    bool is_root_motion = false;  ///< The clip moves it by itself, along the arc that the rest describes.
    float turn_rate = 0;          ///< About Y, in radians a second.
    glm::vec3 start{0};
    glm::vec3 drift{0};  ///< The velocity that makes a steady arc end where the clip does.

    /// Moves the local of a root back by the way made until `time`. Sway and surge stay in.
    void take_out(float time, Trs& root) const;
};

/// Root motion, if `clip` moves the character over the ground by much more than it changes its pose.
/// Otherwise a clip named as walking or running goes along +Z, glTF's front, and any other stays.
Travel find_travel(const Model& model, const Clip& clip);

}  // namespace rig
