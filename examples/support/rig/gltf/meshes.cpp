#include <cmath>
#include <numeric>

#include "rig/gltf/reader.hpp"

namespace rig::gltf {
namespace {

// How a texture is mapped: the set of texture coordinates, and a matrix that is applied to (u, v, 1).
struct Mapping {
    int set;
    glm::mat3x2 matrix{1};
};

// Blender writes KHR_texture_transform for a Mapping node.
Mapping mapping_of(const tinygltf::TextureInfo& texture) {
    const auto found = texture.extensions.find("KHR_texture_transform");
    if (found == texture.extensions.end() || !found->second.IsObject()) return {texture.texCoord};
    const tinygltf::Value& transform = found->second;
    const auto pair = [&](const char* key, float absent) {
        const tinygltf::Value& value = transform.Get(key);
        return value.IsArray() ? glm::vec2(value.Get(0).GetNumberAsDouble(), value.Get(1).GetNumberAsDouble())
                               : glm::vec2(absent);
    };
    const double angle = transform.Get("rotation").GetNumberAsDouble();
    const glm::vec2 turn(std::cos(angle), std::sin(angle)), scale = pair("scale", 1);
    const tinygltf::Value& set = transform.Get("texCoord");
    return {set.IsInt() ? set.GetNumberAsInt() : texture.texCoord,
            {scale.x * glm::vec2(turn.x, -turn.y), scale.y * glm::vec2(turn.y, turn.x), pair("offset", 0)}};
}

void keep_if_stronger(Vertex& vertex, std::uint32_t joint, float weight) {
    int weakest = 0;
    for (int i = 1; i < 4; ++i) {
        if (vertex.weights[i] < vertex.weights[weakest]) weakest = i;
    }
    if (weight <= vertex.weights[weakest]) return;
    vertex.joints[weakest] = static_cast<std::uint16_t>(joint);
    vertex.weights[weakest] = weight;
}

}  // namespace

void Reader::read_part(std::uint32_t node, bool in_hand) {
    const tinygltf::Node& source = document_.nodes[node];
    const std::vector<tinygltf::Primitive>& primitives = at(document_.meshes, source.mesh).primitives;
    limits::check(primitives_ += primitives.size(), limits::primitives, "primitives");

    Part part;
    part.joint = node;
    part.skinned = source.skin >= 0 && std::ranges::any_of(primitives, [](const tinygltf::Primitive& p) {
                       return p.attributes.contains("JOINTS_0");
                   });
    part.prop = in_hand && !part.skinned;
    std::span<const std::uint32_t> skin;
    if (part.skinned) skin = skin_joints(source.skin);
    for (const tinygltf::Primitive& primitive : primitives) {
        if (primitive.attributes.contains("POSITION"))
            part.primitives.push_back(read_primitive(primitive, skin));
    }
    if (!part.primitives.empty()) model_.parts.push_back(std::move(part));
}

Primitive Reader::read_primitive(const tinygltf::Primitive& source, std::span<const std::uint32_t> skin) {
    Geometry& geometry = model_.geometry;
    const std::size_t first = geometry.vertices.size();
    const std::size_t count = at(document_.accessors, source.attributes.at("POSITION")).count;
    limits::check(first + count, limits::vertices, "vertices");
    if (!source.targets.empty()) model_.warnings.insert("morph targets are not played");

    static const tinygltf::Material plain;
    const tinygltf::Material& material =
        source.material < 0 ? plain : at(document_.materials, source.material);
    const auto positions = read_attribute(source, "POSITION", {TINYGLTF_TYPE_VEC3}, count);
    const auto normals = read_attribute(source, "NORMAL", {TINYGLTF_TYPE_VEC3}, count);
    const auto colours = read_attribute(source, "COLOR_0", {TINYGLTF_TYPE_VEC3, TINYGLTF_TYPE_VEC4}, count);
    for (std::size_t i = 0; i < count; ++i) {
        Vertex& vertex = geometry.vertices.emplace_back();
        vertex.position = positions[i];
        if (!normals.empty()) vertex.normal = normals[i];
        if (!colours.empty()) vertex.colour = colours[i];
    }
    const auto map = [&](const tinygltf::TextureInfo& texture, glm::vec2 Vertex::*uv) {
        const auto [set, matrix] = mapping_of(texture);
        const auto uvs = read_attribute(source, concat("TEXCOORD_", set), {TINYGLTF_TYPE_VEC2}, count);
        for (std::size_t i = 0; i < uvs.size(); ++i)
            geometry.vertices[first + i].*uv = matrix * glm::vec3(uvs[i].x, uvs[i].y, 1);
    };
    map(material.pbrMetallicRoughness.baseColorTexture, &Vertex::uv);
    if (material.emissiveTexture.index >= 0) map(material.emissiveTexture, &Vertex::emission_uv);
    if (!skin.empty()) read_weights(source, skin, std::span(geometry.vertices).subspan(first));

    Primitive primitive;
    primitive.first_vertex = static_cast<std::uint32_t>(first);
    primitive.vertex_count = static_cast<std::uint32_t>(count);
    primitive.first_index = static_cast<std::uint32_t>(geometry.indices.size());
    read_triangles(source, primitive.vertex_count);
    primitive.index_count = static_cast<std::uint32_t>(geometry.indices.size()) - primitive.first_index;
    primitive.material = read_material(material);
    return primitive;
}

std::vector<glm::vec4> Reader::read_attribute(const tinygltf::Primitive& source, const std::string& name,
                                              std::initializer_list<int> types, std::size_t count) {
    const auto found = source.attributes.find(name);
    if (found == source.attributes.end()) return {};
    const std::size_t given = at(document_.accessors, found->second).count;
    require(given == count, "a mesh has ", given, ' ', name, " elements for ", count, " positions");
    return read_vectors(found->second, types);
}

void Reader::read_weights(const tinygltf::Primitive& source, std::span<const std::uint32_t> skin,
                          std::span<Vertex> vertices) {
    for (int set = 0; source.attributes.contains(concat("JOINTS_", set)); ++set) {
        const auto joints =
            read_attribute(source, concat("JOINTS_", set), {TINYGLTF_TYPE_VEC4}, vertices.size());
        const auto weights =
            read_attribute(source, concat("WEIGHTS_", set), {TINYGLTF_TYPE_VEC4}, vertices.size());
        require(!weights.empty(), "a mesh has JOINTS_", set, " without WEIGHTS_", set);
        if (set > 0)
            model_.warnings.insert("vertices have more than four influences; the strongest four are kept");
        for (std::size_t v = 0; v < vertices.size(); ++v) {
            for (int i = 0; i < 4; ++i) {
                // Exporters leave any joint number beside a zero weight.
                if (weights[v][i] <= 0) continue;
                const float joint = joints[v][i];
                require(joint >= 0 && joint < static_cast<float>(skin.size()), "a vertex uses joint ", joint,
                        ", beyond its skin of ", skin.size());
                keep_if_stronger(vertices[v], skin[static_cast<std::size_t>(joint)], weights[v][i]);
            }
        }
    }
    for (Vertex& vertex : vertices) {
        if (vertex.weights == glm::vec4(0)) keep_if_stronger(vertex, skin[0], 1);
        vertex.weights /= glm::dot(vertex.weights, glm::vec4(1));
    }
}

void Reader::read_triangles(const tinygltf::Primitive& source, std::uint32_t vertex_count) {
    require(source.mode <= TINYGLTF_MODE_TRIANGLE_FAN, "a mesh has the unknown mode ", source.mode);
    if (source.mode < TINYGLTF_MODE_TRIANGLES) {
        model_.warnings.insert("points and lines are not drawn");
        return;
    }
    std::vector<std::uint32_t> corners(vertex_count);
    std::iota(corners.begin(), corners.end(), 0);
    const auto indices = source.attributes.find(Document::indices_attribute);
    if (indices != source.attributes.end())
        corners = read_numbers<std::uint32_t>(indices->second, {TINYGLTF_TYPE_SCALAR});
    const std::uint32_t highest = std::ranges::max(corners);
    require(highest < vertex_count, "a mesh has the index ", highest, ", beyond its ", vertex_count,
            " vertices");

    std::vector<std::uint32_t>& out = model_.geometry.indices;
    for (std::size_t i = 0; i + 2 < corners.size(); i += source.mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1) {
        const std::size_t first = source.mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i;
        const std::size_t swap = source.mode == TINYGLTF_MODE_TRIANGLE_STRIP ? i % 2 : 0;
        out.insert(out.end(), {corners[first], corners[i + 1 + swap], corners[i + 2 - swap]});
    }
}

}  // namespace rig::gltf
