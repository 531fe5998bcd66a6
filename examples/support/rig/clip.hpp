#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <sloth/transform.hpp>

namespace rig {

using Node = sloth::Transform<float>;
using Trs = sloth::Trs<float>;

enum class Property { position, rotation, scale };
enum class Interpolation { step, linear, cubic };
enum class Approach { from_before, from_after };  ///< They differ at a key where a track jumps.

/// One property of one joint over time, as in a glTF channel.
struct Track {
    std::uint32_t joint = 0;
    Property property = Property::position;
    Interpolation interpolation = Interpolation::linear;
    std::vector<float> times;       ///< Never empty, never falling.
    std::vector<glm::vec4> values;  ///< xyz or xyzw. A cubic key has three: in-tangent, value, out-tangent.

    /// Writes its value into `locals`, one per joint. It holds its first and last value beyond its ends.
    void apply(float time, std::span<Trs> locals, Approach approach = Approach::from_after) const;
};

struct Clip {
    std::string name;
    float duration = 0;
    std::vector<Track> tracks;
    std::optional<float> pace = {};  ///< The speed along +Z that it was made for, where that is known.
};

/// The clip that animates nothing.
inline const Clip rest_pose{"none", 0, {}};

inline float clamp_time(const Clip& clip, double time) {
    return static_cast<float>(std::clamp<double>(time, 0, clip.duration));
}

/// Applies each track of `clip`, and leaves the rest of `locals`. A `Sampler` is faster for many samples.
void sample(const Clip& clip, float time, std::span<Trs> locals);

/// The clips as a user may name them: 0 "Walk", 1 "Run".
std::string list_clips(std::span<const Clip> clips);

/// The clip with the index or the name `wanted`; nothing for "none". Failing those, letter case and Blender's
/// "Armature|" prefix do not count. Throws, with the choices, unless that leaves exactly one.
std::optional<std::size_t> find_clip(std::span<const Clip> clips, const std::string& wanted);

}  // namespace rig
