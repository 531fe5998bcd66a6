#pragma once

#include <glm/gtc/type_ptr.hpp>
#include <nlohmann/json.hpp>

#include "rig/measure.hpp"

namespace rig {

/// One JSON object: "model" (`name`), "clip" (null for the rest pose), "time", "nodes" (the column-major
/// matrix of each node of the scene, by its number) and "bounds" (of the skinned vertices, or null).
inline std::string pose_json(const Model& model, const std::string& name, std::optional<std::size_t> clip,
                             double time, std::span<const glm::mat4> matrices) {
    using nlohmann::json;
    json pose{{"model", name},
              {"clip", clip ? json(*clip) : json()},
              {"time", time},
              {"nodes", json::object()},
              {"bounds", nullptr}};
    for (const std::uint32_t node : model.scene) {
        const float* numbers = glm::value_ptr(matrices[node]);
        pose["nodes"][std::to_string(node)] = std::vector(numbers, numbers + 16);
    }

    Bounds bounds;
    for (const Part& part : model.parts) grow(bounds, part_bounds(model, part, matrices));
    const auto& [min, max] = bounds;
    if (!bounds.is_empty()) pose["bounds"] = {{"min", {min.x, min.y, min.z}}, {"max", {max.x, max.y, max.z}}};
    // A path need not be UTF-8.
    return pose.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace rig
