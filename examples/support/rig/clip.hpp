#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <sloth/transform.hpp>

namespace rig {

using Node = sloth::Transform<float>;
using Trs = sloth::Trs<float>;

enum class Property { position, rotation, scale };
enum class Interpolation { step, linear, cubic };

/// One property of one joint over time, as in a glTF channel.
struct Track {
    std::uint32_t joint = 0;
    Property property = Property::position;
    Interpolation interpolation = Interpolation::linear;
    std::vector<float> times;       ///< Never empty, never falling.
    std::vector<glm::vec4> values;  ///< xyz or xyzw. A cubic key has three: in-tangent, value, out-tangent.
};

struct Clip {
    std::string name;
    float duration = 0;
    std::vector<Track> tracks;
};

/// The clip that animates nothing.
inline const Clip rest_pose{"none", 0, {}};

inline float clamp_time(const Clip& clip, double time) {
    return static_cast<float>(std::clamp<double>(time, 0, clip.duration));
}

/// The joints that `clip` has a track for, each once.
std::vector<std::uint32_t> animated_joints(const Clip& clip);

/// Writes the properties that `clip` animates into `locals`, one per joint, and leaves the others.
/// Each track holds its first and last value beyond its ends.
void sample(const Clip& clip, float time, std::span<Trs> locals);

/// The same into nodes, with one setter call per track.
void sample(const Clip& clip, float time, std::span<Node> joints);

}  // namespace rig
