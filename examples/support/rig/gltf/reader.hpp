#pragma once

#include <map>
#include <span>

#include "rig/gltf/document.hpp"
#include "rig/model.hpp"

namespace rig::gltf {

/// Turns a checked document into a `Model`. Every member throws if it meets something that it cannot read.
class Reader {
public:
    explicit Reader(Document& document) : document_(document) {}

    Model read() &&;

private:
    // reader.cpp
    void report_omissions();
    void read_nodes();
    void read_scene();
    const std::vector<std::uint32_t>& skin_joints(int skin);
    Clip read_clip(const tinygltf::Animation& animation);

    // meshes.cpp
    void read_part(std::uint32_t node, bool in_hand);
    Primitive read_primitive(const tinygltf::Primitive& source, std::span<const std::uint32_t> skin);
    std::vector<glm::vec4> read_attribute(const tinygltf::Primitive& source, const std::string& name,
                                          std::initializer_list<int> types, std::size_t count);
    void read_weights(const tinygltf::Primitive& source, std::span<const std::uint32_t> skin,
                      std::span<Vertex> vertices);
    void read_triangles(const tinygltf::Primitive& source, std::uint32_t vertex_count);

    // materials.cpp
    Material read_material(const tinygltf::Material& source);
    std::uint32_t read_texture(const tinygltf::Texture& source);
    std::optional<Texture> read_image(const tinygltf::Image& image);

    // accessors.cpp
    /// An accessor of one of `types`, as floats padded with (0, 0, 0, 1); a matrix gives four columns.
    std::vector<glm::vec4> read_vectors(int accessor, std::initializer_list<int> types);
    template <class Number>
    std::vector<Number> read_numbers(int accessor, std::initializer_list<int> types);

    Document& document_;
    Model model_;
    std::map<int, std::vector<std::uint32_t>> skins_;
    std::map<int, std::uint32_t> entries_;                   ///< Each node's index in `Model::skin_joints`.
    std::map<std::pair<int, int>, std::uint32_t> textures_;  ///< By image and sampler.
    std::map<std::string, std::set<std::string>> lost_textures_;  ///< Their names, by cause.
    std::size_t numbers_ = 0, primitives_ = 0, texels_ = 0;       ///< The totals so far, for the limits.
};

}  // namespace rig::gltf
