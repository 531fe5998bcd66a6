#pragma once

#include <sloth/bounds.hpp>
#include <sloth/skeleton.hpp>

#include "rig/sampler.hpp"

namespace rig {

using Bounds = sloth::Aabb<float>;

inline void grow(Bounds& box, const Bounds& by) {
    box = {glm::min(box.min, by.min), glm::max(box.max, by.max)};
}

/// The skeleton that all poses of `model` share.
inline sloth::Skeleton<float> make_skeleton(const Model& model) {
    sloth::Skeleton<float> skeleton;
    check(skeleton.assign(model.parents));
    return skeleton;
}

inline std::vector<glm::mat4> matrices_of(const Model& model, std::span<const Trs> locals) {
    std::vector<glm::mat4> matrices(locals.size());
    check(make_skeleton(model).write_model_matrices(locals, matrices));
    return matrices;
}

/// Each joint's matrix in the model's own space at `time` of `clip`.
inline std::vector<glm::mat4> model_matrices(const Model& model, const Clip& clip, float time) {
    std::vector<Trs> locals = model.rest;
    sample(clip, time, locals);
    return matrices_of(model, locals);
}

/// The matrix that the vertex shader applies to a vertex of `part`, when the joints have `matrices`.
inline glm::mat4 vertex_matrix(const Model& model, const Part& part, const Vertex& vertex,
                               std::span<const glm::mat4> matrices) {
    if (!part.skinned) return matrices[part.joint];
    glm::mat4 sum(0);
    for (int i = 0; i < 4; ++i) {
        const std::size_t entry = vertex.joints[i];
        if (vertex.weights[i] > 0)
            sum += vertex.weights[i] * matrices[model.skin_joints[entry]] * model.inverse_binds[entry];
    }
    return sum;
}

/// The position of every `stride`th vertex, after skinning. Throws for one that is not finite.
inline std::vector<glm::vec3> places_of(const Model& model, const Part& part, const Primitive& primitive,
                                        std::span<const glm::mat4> matrices, std::size_t stride = 1) {
    std::vector<glm::vec3> places;
    for (std::size_t i = 0; i < primitive.vertex_count; i += stride) {
        const Vertex& vertex = model.vertices_of(primitive)[i];
        const glm::vec3 place =
            places.emplace_back(vertex_matrix(model, part, vertex, matrices) * glm::vec4(vertex.position, 1));
        require(std::isfinite(glm::dot(place, place)),
                "its transforms put a vertex too far away for a float");
    }
    return places;
}

/// The box of all vertices of `part`, after skinning.
inline Bounds part_bounds(const Model& model, const Part& part, std::span<const glm::mat4> matrices) {
    Bounds bounds;
    for (const Primitive& primitive : part.primitives) {
        for (const glm::vec3 place : places_of(model, part, primitive, matrices))
            grow(bounds, {place, place});
    }
    return bounds;
}

/// The box of the triangles of `part` that have a size. Exporters hide a mesh, or a piece of a skin, by
/// scaling it to a point, and may leave that point far away.
inline Bounds visible_bounds(const Model& model, const Part& part, std::span<const glm::mat4> matrices) {
    Bounds bounds;
    for (const Primitive& primitive : part.primitives) {
        const std::vector<glm::vec3> places = places_of(model, part, primitive, matrices);
        for (std::size_t i = 0; i < primitive.index_count; i += 3) {
            Bounds box;
            for (const std::uint32_t corner :
                 std::span(model.geometry.indices).subspan(primitive.first_index + i, 3))
                grow(box, {places[corner], places[corner]});
            if (glm::distance(box.min, box.max) > 2 * glm::epsilon<float>() * glm::length(box.max))
                grow(bounds, box);
        }
    }
    return bounds;
}

inline constexpr float character_size = 1.8f;

/// The scale that makes the longest visible side of the rest pose `character_size` metres.
inline float fit_scale(const Model& model) {
    const std::vector<glm::mat4> matrices = matrices_of(model, model.rest);
    Bounds bounds;
    for (const Part& part : model.parts) grow(bounds, visible_bounds(model, part, matrices));
    const glm::vec3 size = bounds.max - bounds.min;
    const float scale = character_size / std::max({size.x, size.y, size.z});
    return std::isnormal(scale) ? scale : 1;
}

/// What is needed to aim the camera at a clip and to stand it on the ground, in the model's own units.
struct Survey {
    Bounds bounds;    ///< The box around what is visible in any of its poses.
    float floor = 0;  ///< The height that it stands on.
};

inline Survey survey(const Model& model, const Sampler& sampler) {
    const float duration = sampler.clip().duration;
    Survey result;
    std::vector<float> lowest;
    std::vector<Trs> locals(model.rest.size());
    for (std::size_t step = 0, cursor = 0; step <= (duration > 0 ? 24u : 0u); ++step) {
        sampler.sample(duration * static_cast<float>(step) / 24, cursor, locals);
        const std::vector<glm::mat4> matrices = matrices_of(model, locals);
        Bounds body;  // Without the props, which swing through the ground.
        for (const Part& part : model.parts)
            grow(part.prop ? result.bounds : body, visible_bounds(model, part, matrices));
        grow(result.bounds, body);
        if (!body.is_empty()) lowest.push_back(body.min.y);
    }
    if (result.bounds.is_empty()) result.bounds = {glm::vec3(0), glm::vec3(0)};
    // A runner is often in the air, and a toe may dip below the ground. The lower quartile ignores both.
    std::ranges::sort(lowest);
    const bool skinned = std::ranges::any_of(model.parts, &Part::skinned);
    result.floor = skinned && !lowest.empty() ? lowest[lowest.size() / 4] : result.bounds.min.y;
    return result;
}

}  // namespace rig
