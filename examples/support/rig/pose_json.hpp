#pragma once

#include <optional>

#include "rig/model.hpp"

namespace rig {

/// One JSON object: "model" (`name`), "clip" (null for the rest pose), "time", "nodes" (the column-major
/// matrix of each node of the scene, by its number) and "bounds" (of the skinned vertices; null if there are
/// none).
std::string pose_json(const Model& model, const std::string& name, std::optional<std::size_t> clip,
                      double time, std::span<const glm::mat4> matrices);

}  // namespace rig
