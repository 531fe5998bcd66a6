#pragma once

#include <limits>

#include "rig/model.hpp"

namespace rig {

struct Bounds {
    glm::vec3 min{std::numeric_limits<float>::max()}, max{std::numeric_limits<float>::lowest()};

    /// Throws for a point that is not finite, as under a long chain of huge scales.
    void add(glm::vec3 point);
    void add(const Bounds& other);
    bool empty() const { return min.x > max.x; }
    glm::vec3 size() const { return max - min; }
};

/// Where a vertex of `part` is drawn when the joints have `matrices`: what the vertex shader computes.
glm::mat4 vertex_matrix(const Model& model, const Part& part, const Vertex& vertex,
                        std::span<const glm::mat4> matrices);

/// The box of all vertices of `part`, after skinning.
Bounds part_bounds(const Model& model, const Part& part, std::span<const glm::mat4> matrices);

/// What it takes to frame a clip and put it on the ground, in the model's own units.
struct Survey {
    Bounds bounds;    ///< Of every pose.
    float floor = 0;  ///< The height that it stands on.
    glm::vec2 velocity{
        0};  ///< Along X and Z: moved at this rate, its planted feet stay put. Zero unless it walks.
};

Survey survey(const Model& model, const Clip& clip);

}  // namespace rig
