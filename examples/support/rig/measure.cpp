#include "rig/measure.hpp"

#include "rig/puppet.hpp"
#include "rig/text.hpp"

namespace rig {
namespace {

glm::vec3 place_of(const Model& model, const Part& part, const Vertex& vertex,
                   std::span<const glm::mat4> matrices) {
    return vertex_matrix(model, part, vertex, matrices) * glm::vec4(vertex.position, 1);
}

template <class Visitor>
void for_each_vertex(const Model& model, const Part& part, const Visitor& visit) {
    for (const Primitive& primitive : part.primitives) {
        for (std::uint32_t i = 0; i < primitive.vertex_count; ++i)
            visit(model.geometry.vertices[primitive.first_vertex + i]);
    }
}

// The lowest vertex at one moment, leaving out props, which swing through the ground.
struct Contact {
    float height = std::numeric_limits<float>::max();
    glm::vec3 velocity{0};
};

Contact find_contact(const Model& model, const Clip& clip, float time, Bounds& bounds) {
    constexpr float instant = 0.005f;
    const auto now = model_matrices(model, clip, time, Mode::packed);
    const auto next = model_matrices(model, clip, time + instant, Mode::packed);
    Contact contact;
    for (const Part& part : model.parts) {
        for_each_vertex(model, part, [&](const Vertex& vertex) {
            const glm::vec3 place = place_of(model, part, vertex, now);
            bounds.add(place);
            if (!part.prop && place.y < contact.height)
                contact = {place.y, (place_of(model, part, vertex, next) - place) / instant};
        });
    }
    return contact;
}

float median_velocity(std::span<Contact> contacts, int axis) {
    std::ranges::sort(contacts, {}, [&](const Contact& contact) { return contact.velocity[axis]; });
    return contacts[contacts.size() / 2].velocity[axis];
}

}  // namespace

void Bounds::add(glm::vec3 point) {
    require(std::isfinite(glm::dot(point, point)), "its transforms put a vertex too far away for a float");
    min = glm::min(min, point);
    max = glm::max(max, point);
}

void Bounds::add(const Bounds& other) {
    min = glm::min(min, other.min);
    max = glm::max(max, other.max);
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

Bounds part_bounds(const Model& model, const Part& part, std::span<const glm::mat4> matrices) {
    Bounds bounds;
    for_each_vertex(model, part,
                    [&](const Vertex& vertex) { bounds.add(place_of(model, part, vertex, matrices)); });
    return bounds;
}

Survey survey(const Model& model, const Clip& clip) {
    const int steps = clip.duration > 0 ? 24 : 0;
    Survey result;
    std::vector<Contact> contacts;
    for (int step = 0; step <= steps; ++step) {
        contacts.push_back(
            find_contact(model, clip, clip.duration * static_cast<float>(step) / 24, result.bounds));
    }
    result.floor = result.bounds.min.y;
    if (std::ranges::none_of(model.parts, &Part::skinned)) return result;

    // A runner is in the air much of the time, and a toe may dip for a moment; the lower quartile sees
    // neither.
    std::ranges::sort(contacts, {}, &Contact::height);
    result.floor = contacts[contacts.size() / 4].height;
    const std::span<Contact> planted(contacts.data(), (contacts.size() + 1) / 2);
    const glm::vec2 velocity = -glm::vec2(median_velocity(planted, 0), median_velocity(planted, 2));
    const float pace = glm::length(velocity) / result.bounds.size().y;
    if (pace > 0.1f && pace < 20) result.velocity = velocity;
    return result;
}

}  // namespace rig
