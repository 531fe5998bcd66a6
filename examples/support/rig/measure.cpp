#include "rig/measure.hpp"

#include <cmath>

#include <sloth/pose.hpp>

#include "rig/text.hpp"

namespace rig {
namespace {

std::vector<glm::mat4> matrices_of(const Model& model, std::span<const Trs> locals) {
    sloth::Pose<float> pose(make_skeleton(model));
    const sloth::Status status = pose.set_locals(locals);
    require(status == sloth::Status::ok, to_string(status));
    return {pose.model_matrices().begin(), pose.model_matrices().end()};
}

}  // namespace

sloth::Skeleton<float> make_skeleton(const Model& model) {
    sloth::Skeleton<float> skeleton;
    const sloth::Status status = skeleton.assign(model.parents, model.inverse_binds);
    require(status == sloth::Status::ok, to_string(status));
    return skeleton;
}

std::vector<glm::mat4> model_matrices(const Model& model, const Clip& clip, float time) {
    std::vector<Trs> locals = model.rest;
    sample(clip, time, locals);
    return matrices_of(model, locals);
}

glm::mat4 vertex_matrix(const Model& model, const Part& part, const Vertex& vertex,
                        std::span<const glm::mat4> matrices) {
    if (!part.skinned) return matrices[part.joint];
    glm::mat4 sum(0);
    for (int i = 0; i < 4; ++i) {
        const std::size_t joint = vertex.joints[i];
        if (vertex.weights[i] > 0) sum += vertex.weights[i] * matrices[joint] * model.inverse_binds[joint];
    }
    return sum;
}

void for_each_place(const Model& model, const Part& part, std::span<const glm::mat4> matrices,
                    std::size_t stride, const std::function<void(glm::vec3)>& visit) {
    for (const Primitive& primitive : part.primitives) {
        for (std::size_t i = 0; i < primitive.vertex_count; i += stride) {
            const Vertex& vertex = model.geometry.vertices[primitive.first_vertex + i];
            const glm::vec3 place(vertex_matrix(model, part, vertex, matrices) *
                                  glm::vec4(vertex.position, 1));
            require(std::isfinite(glm::dot(place, place)),
                    "its transforms put a vertex too far away for a float");
            visit(place);
        }
    }
}

Bounds part_bounds(const Model& model, const Part& part, std::span<const glm::mat4> matrices) {
    Bounds bounds;
    for_each_place(model, part, matrices, 1, [&](glm::vec3 place) { bounds.add({place, place}); });
    return bounds;
}

float fit_scale(const Model& model) {
    const std::vector<glm::mat4> matrices = matrices_of(model, model.rest);
    Bounds bounds;
    for (const Part& part : model.parts) bounds.add(part_bounds(model, part, matrices));
    const glm::vec3 size = bounds.size();
    const float scale = character_size / std::max({size.x, size.y, size.z});
    return std::isnormal(scale) ? scale : 1;
}

Survey survey(const Model& model, const Sampler& sampler) {
    const float duration = sampler.clip().duration;
    Survey result;
    std::vector<float> lowest;
    std::vector<Trs> locals(model.rest.size());
    for (std::size_t step = 0, cursor = 0; step <= (duration > 0 ? 24u : 0u); ++step) {
        sampler.sample(duration * static_cast<float>(step) / 24, cursor, locals);
        const std::vector<glm::mat4> matrices = matrices_of(model, locals);
        Bounds body;  // Without the props, which swing through the ground.
        for (const Part& part : model.parts)
            (part.prop ? result.bounds : body).add(part_bounds(model, part, matrices));
        result.bounds.add(body);
        lowest.push_back(body.min.y);
    }
    // A runner is in the air much of the time, and a toe may dip for a moment; the lower quartile sees
    // neither.
    std::ranges::sort(lowest);
    const bool skinned = std::ranges::any_of(model.parts, &Part::skinned);
    result.floor = skinned ? lowest[lowest.size() / 4] : result.bounds.min.y;
    return result;
}

}  // namespace rig
