#pragma once

#include <array>
#include <iomanip>
#include <optional>
#include <span>
#include <vector>

#include <sloth/transform.hpp>

#include "rig/text.hpp"

namespace rig {

using Node = sloth::Transform<float>;
using Trs = sloth::Trs<float>;

inline constexpr float tau = glm::two_pi<float>();
inline glm::quat yaw(float angle) { return glm::angleAxis(angle, glm::vec3(0, 1, 0)); }

inline void check(sloth::Status status) { require(status == sloth::Status::ok, to_string(status)); }

enum class Property { position, rotation, scale };
enum class Interpolation { step, linear, cubic };
/// The side from which a time is approached. It matters only at a key where a track jumps.
enum class Approach { from_before, from_after };

/// One property of one joint over time, as in a glTF channel.
struct Track {
    std::uint32_t joint = 0;
    Property property = Property::position;
    Interpolation interpolation = Interpolation::linear;
    std::vector<float> times;       ///< Not empty, and sorted.
    std::vector<glm::vec4> values;  ///< xyz or xyzw. A cubic key has three: in-tangent, value, out-tangent.

    /// Writes the value at `time` to this track's joint in `locals`. Before its first key and after its last,
    /// a track keeps that key's value.
    void apply(float time, std::span<Trs> locals, Approach approach = Approach::from_after) const {
        const glm::vec4 value = value_at(time, approach);
        switch (property) {
        case Property::position: locals[joint].position = value; break;
        // A cubic curve may pass through the zero quaternion, which glm::normalize turns into the identity.
        case Property::rotation: locals[joint].rotation = glm::normalize(to_quat(value)); break;
        case Property::scale: locals[joint].scale = value; break;
        }
    }

    static glm::quat to_quat(const glm::vec4& xyzw) { return {xyzw.w, glm::vec3(xyzw)}; }

    glm::vec4 value_at(float time, Approach approach = Approach::from_after) const {
        const bool cubic = interpolation == Interpolation::cubic;
        const auto key = [&](std::size_t i) { return values[cubic ? 3 * i + 1 : i]; };

        const auto later = approach == Approach::from_after ? std::ranges::upper_bound(times, time)
                                                            : std::ranges::lower_bound(times, time);
        const auto next = static_cast<std::size_t>(later - times.begin());
        if (next == 0) return key(0);
        const glm::vec4 from = key(next - 1);
        if (next == times.size() || time == times[next - 1] || interpolation == Interpolation::step)
            return from;

        const glm::vec4 to = key(next);
        if (time == times[next]) return to;
        const float span = times[next] - times[next - 1];
        const float t = (time - times[next - 1]) / span;
        if (cubic) {
            const glm::vec4 leaving = span * values[3 * next - 1];
            const glm::vec4 arriving = span * values[3 * next];
            return glm::mix(from, to, t * t * (3 - 2 * t)) + t * (1 - t) * ((1 - t) * leaving - t * arriving);
        }
        if (property != Property::rotation) return glm::mix(from, to, t);
        const glm::quat turn = glm::slerp(to_quat(from), to_quat(to), t);
        return {turn.x, turn.y, turn.z, turn.w};
    }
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

/// Applies each track of `clip`, and leaves the rest of `locals` unchanged.
/// A `Sampler` is faster for many samples.
inline void sample(const Clip& clip, float time, std::span<Trs> locals) {
    for (const Track& track : clip.tracks) track.apply(time, locals);
}

/// The clips as a user may name them: 0 "Walk", 1 "Run".
inline std::string list_clips(std::span<const Clip> clips) {
    std::string list;
    for (std::size_t i = 0; i < clips.size(); ++i)
        list += concat(i > 0 ? ", " : "", i, ' ', std::quoted(clips[i].name));
    return list;
}

/// Whether `clip` only holds a pose. Exporters save a T-pose as a clip of a frame or two, or of equal keys.
inline bool is_still(const Clip& clip) {
    const auto moves = [](const Track& track) {
        return std::ranges::any_of(track.times, [&](float time) {
            return glm::distance(track.value_at(time), track.value_at(0)) > 1e-4f;
        });
    };
    return clip.duration < 0.1f || std::ranges::none_of(clip.tracks, moves) ||
           mentions(clip.name,
                    {" reset ", " t pose ", " tpose ", " bind pose ", " bindpose ", " rest pose "});
}

/// The first clip that moves, or else the first of all.
inline std::size_t default_clip(std::span<const Clip> clips) {
    const auto moving = std::ranges::find_if_not(clips, is_still);
    return moving == clips.end() ? 0 : static_cast<std::size_t>(moving - clips.begin());
}

/// Finds the clip with the index or the name `wanted`, and returns nothing for "none". Otherwise it takes the
/// shortest name that contains those words, in any letter case, and then the shortest with a word that starts
/// with them. If no clip fits, it throws a message that lists them all.
inline std::optional<std::size_t> find_clip(std::span<const Clip> clips, const std::string& wanted) {
    // Only a clip that is really called "None" can take that spelling from the rest pose.
    const bool is_taken = wanted != rest_pose.name && std::ranges::count(clips, wanted, &Clip::name) > 0;
    if (lower_case(wanted) == rest_pose.name && !is_taken) return std::nullopt;
    const std::string words = words_of(wanted), start = words.substr(0, words.size() - 1);
    // An index that is out of range must not find "Attack_7".
    const bool is_name = words.find_first_not_of(" 0123456789") != std::string::npos;
    std::optional<std::size_t> best;
    std::array<std::size_t, 4> best_fit{};
    for (std::size_t i = 0; i < clips.size(); ++i) {
        if (wanted == std::to_string(i)) return i;
        const std::string& name = clips[i].name;
        const bool alike = lower_case('|' + name).ends_with(lower_case('|' + wanted));
        if (!alike && !(is_name && mentions(name, {start}))) continue;
        const bool whole = mentions(name, {words, start + "ing ", start + "ning "});
        const std::array<std::size_t, 4> fit{name == wanted, alike, whole, SIZE_MAX - name.size()};
        if (fit > best_fit) best = i;
        best_fit = std::max(best_fit, fit);
    }
    require(best.has_value(), "has no clip ", std::quoted(wanted), "; choose from: ", list_clips(clips),
            clips.empty() ? "" : ", ", "none");
    return best;
}

}  // namespace rig
