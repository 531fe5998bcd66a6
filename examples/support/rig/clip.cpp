#include "rig/clip.hpp"

#include <algorithm>
#include <set>

namespace rig {
namespace {

glm::quat to_quat(const glm::vec4& xyzw) { return {xyzw.w, glm::vec3(xyzw)}; }

glm::vec4 value_at(const Track& track, float time) {
    const std::vector<float>& times = track.times;
    const bool cubic = track.interpolation == Interpolation::cubic;
    const auto key = [&](std::size_t i) { return track.values[cubic ? 3 * i + 1 : i]; };

    const auto next =
        static_cast<std::size_t>(std::upper_bound(times.begin(), times.end(), time) - times.begin());
    if (next == 0) return key(0);
    const glm::vec4 from = key(next - 1);
    if (next == times.size() || track.interpolation == Interpolation::step) return from;

    const glm::vec4 to = key(next);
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

// A cubic curve may pass through the zero quaternion, which glm::normalize turns into the identity.
glm::quat unit_rotation(const glm::vec4& xyzw) { return glm::normalize(to_quat(xyzw)); }

}  // namespace

std::vector<std::uint32_t> animated_joints(const Clip& clip) {
    std::set<std::uint32_t> joints;
    for (const Track& track : clip.tracks) joints.insert(track.joint);
    return {joints.begin(), joints.end()};
}

void sample(const Clip& clip, float time, std::span<Trs> locals) {
    for (const Track& track : clip.tracks) {
        const glm::vec4 value = value_at(track, time);
        Trs& local = locals[track.joint];
        switch (track.property) {
        case Property::position: local.position = value; break;
        case Property::rotation: local.rotation = unit_rotation(value); break;
        case Property::scale: local.scale = value; break;
        }
    }
}

void sample(const Clip& clip, float time, std::span<Node> joints) {
    for (const Track& track : clip.tracks) {
        const glm::vec4 value = value_at(track, time);
        Node& joint = joints[track.joint];
        switch (track.property) {
        case Property::position: joint.set_local_position(value); break;
        case Property::rotation: joint.set_local_rotation(unit_rotation(value)); break;
        case Property::scale: joint.set_local_scale(value); break;
        }
    }
}

}  // namespace rig
