#include "rig/clip.hpp"

#include <iomanip>

#include "rig/text.hpp"

namespace rig {
namespace {

glm::quat to_quat(const glm::vec4& xyzw) { return {xyzw.w, glm::vec3(xyzw)}; }

glm::vec4 value_at(const Track& track, float time, Approach approach) {
    const std::vector<float>& times = track.times;
    const bool cubic = track.interpolation == Interpolation::cubic;
    const auto key = [&](std::size_t i) { return track.values[cubic ? 3 * i + 1 : i]; };

    const auto later = approach == Approach::from_after ? std::ranges::upper_bound(times, time)
                                                        : std::ranges::lower_bound(times, time);
    const auto next = static_cast<std::size_t>(later - times.begin());
    if (next == 0) return key(0);
    const glm::vec4 from = key(next - 1);
    if (next == times.size() || time == times[next - 1] || track.interpolation == Interpolation::step)
        return from;

    const glm::vec4 to = key(next);
    if (time == times[next]) return to;
    const float span = times[next] - times[next - 1];
    const float t = (time - times[next - 1]) / span;
    if (cubic) {
        const glm::vec4 leaving = span * track.values[3 * next - 1];
        const glm::vec4 arriving = span * track.values[3 * next];
        return glm::mix(from, to, t * t * (3 - 2 * t)) + t * (1 - t) * ((1 - t) * leaving - t * arriving);
    }
    if (track.property != Property::rotation) return glm::mix(from, to, t);
    const glm::quat turn = glm::slerp(to_quat(from), to_quat(to), t);
    return {turn.x, turn.y, turn.z, turn.w};
}

}  // namespace

void Track::apply(float time, std::span<Trs> locals, Approach approach) const {
    const glm::vec4 value = value_at(*this, time, approach);
    switch (property) {
    case Property::position: locals[joint].position = value; break;
    // A cubic curve may pass through the zero quaternion, which glm::normalize turns into the identity.
    case Property::rotation: locals[joint].rotation = glm::normalize(to_quat(value)); break;
    case Property::scale: locals[joint].scale = value; break;
    }
}

void sample(const Clip& clip, float time, std::span<Trs> locals) {
    for (const Track& track : clip.tracks) track.apply(time, locals);
}

std::string list_clips(std::span<const Clip> clips) {
    std::string list;
    for (std::size_t i = 0; i < clips.size(); ++i)
        list += concat(i > 0 ? ", " : "", i, ' ', std::quoted(clips[i].name));
    return list;
}

std::optional<std::size_t> find_clip(std::span<const Clip> clips, const std::string& wanted) {
    if (wanted == rest_pose.name) return std::nullopt;
    std::optional<std::size_t> exact;
    std::vector<std::size_t> alike;
    std::string choices;
    for (std::size_t i = 0; i < clips.size(); ++i) {
        if (wanted == std::to_string(i)) return i;
        if (!exact && wanted == clips[i].name) exact = i;
        if (!lower_case('|' + clips[i].name).ends_with(lower_case('|' + wanted))) continue;
        choices += concat(alike.empty() ? "" : " or ", i, ' ', std::quoted(clips[i].name));
        alike.push_back(i);
    }
    if (exact) return exact;
    require(!alike.empty(), "has no clip ", std::quoted(wanted), "; choose from: ", list_clips(clips),
            clips.empty() ? "" : ", ", "none");
    require(alike.size() == 1, "has several clips like ", std::quoted(wanted), "; choose ", choices);
    return alike[0];
}

}  // namespace rig
