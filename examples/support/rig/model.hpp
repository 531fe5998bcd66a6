#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <glm/gtc/type_precision.hpp>

#include "rig/clip.hpp"

namespace rig {

struct Vertex {
    glm::vec3 position{0};
    glm::vec3 normal{0};  ///< Zero asks for flat shading.
    glm::vec2 uv{0}, emission_uv{0};
    glm::vec4 colour{1};
    glm::u16vec4 joints{0};  ///< Indices into `Model::skin_joints`.
    glm::vec4 weights{0};    ///< They sum to one in a skinned part.
};

/// An sRGB picture and how to sample it. One white texel by default.
struct Texture {
    glm::uvec2 size{1};
    std::vector<std::uint8_t> rgba{255, 255, 255, 255};
    /// glTF's constants. 0 means repeating and linear filtering.
    int wrap_s = 0, wrap_t = 0, mag_filter = 0, min_filter = 0;
};

struct Material {
    glm::vec4 colour{1};
    glm::vec3 emission{0};
    std::uint32_t texture = 0, emission_texture = 0;
    float alpha_cutoff = 0;  ///< Fragments with less alpha are left out.
    bool blend = false;      ///< Alpha is opacity: what lies behind shows through.
    bool double_sided = false;
    bool tinted = false;  ///< Each character wears it in a colour of its own.
};

/// Triangles of one material. Its indices count from `first_vertex`.
struct Primitive {
    std::uint32_t first_vertex = 0, vertex_count = 0;
    std::uint32_t first_index = 0, index_count = 0;
    Material material;
};

struct Geometry {
    std::vector<Vertex> vertices;
    std::vector<std::uint32_t> indices;
    std::vector<Texture> textures{1};  ///< The first is white, for materials without one.
};

/// A mesh of the model: skinned, or attached rigidly to `joint`.
struct Part {
    std::uint32_t joint = 0;
    bool skinned = false;
    bool prop = false;  ///< Rigid and in a hand, so it can be dropped.
    std::vector<Primitive> primitives;
};

/// The joints with which a character looks and reaches.
struct Limbs {
    std::uint32_t head, arm, forearm, hand;  ///< The arm is the one without a prop.
    glm::vec3 face, elbow;                   ///< The head's front and the forearm's hinge, in their own axes.
};

/// A character as plain data, with every index in range and every number finite.
/// Joint i is glTF node i.
struct Model {
    std::vector<std::int32_t> parents;  ///< -1 for a root; a child may come before its parent.
    std::vector<Trs> rest;
    std::vector<std::string> names;  ///< The names of the file's nodes.
    /// The joints of all its skins in one list, so that one palette of skinning matrices serves them all.
    std::vector<std::uint32_t> skin_joints;
    std::vector<glm::mat4> inverse_binds;  ///< One for each entry of `skin_joints`.
    std::vector<std::uint32_t> scene;      ///< The joints that are nodes of the default scene.

    Geometry geometry;
    std::vector<Part> parts;
    std::vector<Clip> clips;
    std::set<std::string> warnings;            ///< One line for each kind of thing that was left out.
    std::string why_empty;                     ///< If there is no triangle to draw, a message that says why.
    std::vector<std::filesystem::path> files;  ///< The model's file, and every file that it refers to.
    std::optional<Limbs> limbs;                ///< Known only for the built-in character.

    std::span<const Vertex> vertices_of(const Primitive& primitive) const {
        return std::span(geometry.vertices).subspan(primitive.first_vertex, primitive.vertex_count);
    }
};

/// Loads a glTF or GLB file. Throws `std::runtime_error` with one line that names the file and the cause.
Model load_model(const std::filesystem::path& path);

/// Loads a model from a file's bytes, and looks in `folder` for the files that it refers to. An error gives
/// the cause without a file's name.
Model parse_model(std::string_view bytes, const std::filesystem::path& folder);

/// Appends the clips of another file, giving each track to the model's node of that name. Throws as
/// `load_model` does, also if the clips were made for another rig. The model is then unchanged.
void add_clips(Model& model, const std::filesystem::path& path);

/// The built-in character: a sloth with a lantern. Its clips are "walk" (facing +Z), "wave" and "nod".
Model make_walker();

}  // namespace rig
