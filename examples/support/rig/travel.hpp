#pragma once

#include "rig/measure.hpp"

namespace rig {

inline constexpr float walking_speed = 1.2f, running_speed = 3;  // Metres a second.

// A few hundred points spread over the character. Exporters put root motion on any node from the top down to
// the hips, or on several. These points show the combined motion, wherever it is.
struct Figure {
    glm::vec3 centre{0};            // On the ground.
    std::vector<glm::vec3> points;  // From the centre.

    Figure(const Model& model, const Clip& clip, float time) {
        const std::vector<glm::mat4> matrices = model_matrices(model, clip, time);
        const bool skinned = std::ranges::any_of(model.parts, &Part::skinned);
        for (const Part& part : model.parts) {
            if (part.skinned != skinned) continue;
            for (const Primitive& primitive : part.primitives) {
                const std::size_t stride = 1 + model.geometry.vertices.size() / 500;
                std::ranges::copy(places_of(model, part, primitive, matrices, stride),
                                  std::back_inserter(points));
            }
        }
        for (const glm::vec3 point : points)
            centre += glm::vec3(point.x, 0, point.z) / static_cast<float>(points.size());
        for (glm::vec3& point : points) point -= centre;
    }

    // The turn about Y that brings `first` closest to this figure.
    float heading(const Figure& first) const {
        float sine = 0, cosine = 0;
        for (std::size_t i = 0; i < points.size(); ++i) {
            sine += glm::cross(first.points[i], points[i]).y;
            cosine += first.points[i].x * points[i].x + first.points[i].z * points[i].z;
        }
        return std::atan2(sine, cosine);
    }
};

inline std::optional<Travel> root_motion(const Model& model, const Clip& clip, float size) {
    constexpr float steps = 48;
    const Figure first(model, clip, 0);
    Figure last = first;
    float turned = 0;
    std::vector<glm::vec3> strides;
    for (int step = 1; step <= static_cast<int>(steps); ++step) {
        const Figure next(model, clip, clip.duration * (static_cast<float>(step) / steps));
        turned += std::remainder(next.heading(first) - turned, tau);
        strides.push_back(next.centre - last.centre);
        last = next;
    }
    glm::vec3 way(0);
    for (std::size_t i = 0; i < strides.size(); ++i)
        way += yaw(-turned * (static_cast<float>(i) + 0.5f) / steps) * strides[i];
    float change = 0;
    for (std::size_t i = 0; i < first.points.size(); ++i)
        change += glm::distance(yaw(turned) * first.points[i], last.points[i]);
    change /= static_cast<float>(std::max<std::size_t>(first.points.size(), 1));

    // The three tests rule out a shuffle, which is too short; a spin, which turns too tightly; and falling or
    // sitting down, which is mostly a change of pose.
    const float length = glm::length(way);
    const bool goes =
        length > 0.1f * size && length > 0.25f * size * std::abs(turned) && length > 2.25f * change;
    if (!goes) return std::nullopt;
    Travel travel{glm::vec2(way.x, way.z) / clip.duration, true, turned / clip.duration, first.centre};
    travel.drift = (last.centre - first.centre - travel.chord(clip.duration)) / clip.duration;
    return travel;
}

/// Returns the clip's root motion, if it moves the character by much more than it changes the pose. Otherwise
/// a clip named as walking or running goes along +Z, glTF's front, and any other stays in place.
inline Travel find_travel(const Model& model, const Clip& clip) {
    if (clip.duration < 1e-3f) return {};
    if (clip.pace) return {{0, *clip.pace}};
    const float scale = fit_scale(model);
    if (const auto travel = root_motion(model, clip, character_size / scale)) return *travel;

    const bool runs = mentions(clip.name, {" run ", " runn", " runcycle", " jog", " sprint"});
    if (!runs && !mentions(clip.name, {" walk"})) return {};
    const float direction = mentions(clip.name, {" back ", " backward"}) ? -1 : 1;
    return {{0, direction * (runs ? running_speed : walking_speed) / scale}};
}

}  // namespace rig
