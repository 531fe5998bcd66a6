#pragma once

#include <limits>

#include <sloth/pose.hpp>

#include "rig/sampler.hpp"

namespace rig {

struct Bounds {
    glm::vec3 min{std::numeric_limits<float>::max()}, max{std::numeric_limits<float>::lowest()};

    void add(const Bounds& other) { *this = {glm::min(min, other.min), glm::max(max, other.max)}; }
    bool empty() const { return min.x > max.x; }
    glm::vec3 size() const { return max - min; }
};

/// The skeleton that all poses of `model` share.
inline sloth::Skeleton<float> make_skeleton(const Model& model) {
    sloth::Skeleton<float> skeleton;
    const sloth::Status status = skeleton.assign(model.parents, model.inverse_binds);
    require(status == sloth::Status::ok, to_string(status));
    return skeleton;
}

inline std::vector<glm::mat4> matrices_of(const Model& model, std::span<const Trs> locals) {
    sloth::Pose<float> pose(make_skeleton(model));
    const sloth::Status status = pose.set_locals(locals);
    require(status == sloth::Status::ok, to_string(status));
    return {pose.model_matrices().begin(), pose.model_matrices().end()};
}

/// Each joint's matrix in the model's own space at `time` of `clip`.
inline std::vector<glm::mat4> model_matrices(const Model& model, const Clip& clip, float time) {
    std::vector<Trs> locals = model.rest;
    sample(clip, time, locals);
    return matrices_of(model, locals);
}

/// Where a vertex of `part` is drawn when the joints have `matrices`: what the vertex shader computes.
inline glm::mat4 vertex_matrix(const Model& model, const Part& part, const Vertex& vertex,
                               std::span<const glm::mat4> matrices) {
    if (!part.skinned) return matrices[part.joint];
    glm::mat4 sum(0);
    for (int i = 0; i < 4; ++i) {
        const std::size_t joint = vertex.joints[i];
        if (vertex.weights[i] > 0) sum += vertex.weights[i] * matrices[joint] * model.inverse_binds[joint];
    }
    return sum;
}

/// The place of every `stride`th vertex, after skinning. Throws for one that is not finite.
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
        for (const glm::vec3 place : places_of(model, part, primitive, matrices)) bounds.add({place, place});
    }
    return bounds;
}

/// Exporters hide a mesh, or a piece of a skin, by scaling it to a point, and may leave that point far away.
inline Bounds visible_bounds(const Model& model, const Part& part, std::span<const glm::mat4> matrices) {
    Bounds bounds;
    for (const Primitive& primitive : part.primitives) {
        const std::vector<glm::vec3> places = places_of(model, part, primitive, matrices);
        for (std::size_t i = 0; i < primitive.index_count; i += 3) {
            Bounds box;
            for (const std::uint32_t corner :
                 std::span(model.geometry.indices).subspan(primitive.first_index + i, 3))
                box.add({places[corner], places[corner]});
            if (glm::length(box.size()) > 2 * glm::epsilon<float>() * glm::length(box.max)) bounds.add(box);
        }
    }
    return bounds;
}

inline constexpr float character_size = 1.8f;

/// The scale that makes the longest visible side of the rest pose `character_size` metres.
inline float fit_scale(const Model& model) {
    const std::vector<glm::mat4> matrices = matrices_of(model, model.rest);
    Bounds bounds;
    for (const Part& part : model.parts) bounds.add(visible_bounds(model, part, matrices));
    const glm::vec3 size = bounds.size();
    const float scale = character_size / std::max({size.x, size.y, size.z});
    return std::isnormal(scale) ? scale : 1;
}

/// What it takes to frame a clip and put it on the ground, in the model's own units.
struct Survey {
    Bounds bounds;    ///< Of what is visible in any pose.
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
            (part.prop ? result.bounds : body).add(visible_bounds(model, part, matrices));
        result.bounds.add(body);
        if (!body.empty()) lowest.push_back(body.min.y);
    }
    if (result.bounds.empty()) result.bounds = {glm::vec3(0), glm::vec3(0)};
    // A runner is often in the air, and a toe may dip; the lower quartile sees neither.
    std::ranges::sort(lowest);
    const bool skinned = std::ranges::any_of(model.parts, &Part::skinned);
    result.floor = skinned && !lowest.empty() ? lowest[lowest.size() / 4] : result.bounds.min.y;
    return result;
}

}  // namespace rig
