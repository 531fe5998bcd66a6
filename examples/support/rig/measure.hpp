#pragma once

#include <functional>
#include <limits>

#include <sloth/skeleton.hpp>

#include "rig/sampler.hpp"

namespace rig {

struct Bounds {
    glm::vec3 min{std::numeric_limits<float>::max()}, max{std::numeric_limits<float>::lowest()};

    void add(const Bounds& other) { *this = {glm::min(min, other.min), glm::max(max, other.max)}; }
    bool empty() const { return min.x > max.x; }
    glm::vec3 size() const { return max - min; }
};

/// The skeleton that all poses of `model` share.
sloth::Skeleton<float> make_skeleton(const Model& model);

/// Each joint's matrix in the model's own space at `time` of `clip`.
std::vector<glm::mat4> model_matrices(const Model& model, const Clip& clip, float time);

/// Where a vertex of `part` is drawn when the joints have `matrices`: what the vertex shader computes.
glm::mat4 vertex_matrix(const Model& model, const Part& part, const Vertex& vertex,
                        std::span<const glm::mat4> matrices);

/// Visits the place of every `stride`th vertex of `part`, after skinning. Throws for one that is not finite,
/// as under a long chain of huge scales.
void for_each_place(const Model& model, const Part& part, std::span<const glm::mat4> matrices,
                    std::size_t stride, const std::function<void(glm::vec3)>& visit);

/// The box of all vertices of `part`, after skinning.
Bounds part_bounds(const Model& model, const Part& part, std::span<const glm::mat4> matrices);

/// The scale that makes the longest side of the rest pose `character_size` metres.
float fit_scale(const Model& model);
inline constexpr float character_size = 1.8f;

/// What it takes to frame a clip and put it on the ground, in the model's own units.
struct Survey {
    Bounds bounds;    ///< Of every pose.
    float floor = 0;  ///< The height that it stands on.
};

Survey survey(const Model& model, const Sampler& sampler);

}  // namespace rig
