#pragma once

#include <cstdint>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include <doctest/doctest.h>
#include <stb_image_write.h>
#include <nlohmann/json.hpp>

#include "rig/files.hpp"
#include "rig/text.hpp"

using nlohmann::json;
namespace fs = std::filesystem;

/// A folder that lasts for one test.
struct Scratch {
    const fs::path path = fs::temp_directory_path() / rig::concat("sloth test ", std::random_device()());

    Scratch() { fs::create_directory(path); }
    ~Scratch() { fs::remove_all(path); }

    fs::path write(const std::string& name, std::string_view bytes) const {
        rig::write_file(path / name, bytes);
        return path / name;
    }
};

template <class T>
std::string bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// A small glTF file to vary and to break: a unit square facing +Z, whose bottom edge is on joint node 1 and
/// whose top edge is on its child, node 2. The clip "rise" lifts node 2 by 2 in one second.
struct Sample {
    enum Accessor { positions, indices, joints, weights, uvs, times, lifts };

    json root = json::parse(R"({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0, "skin": 0}, {"children": [2]}, {}],
        "skins": [{"joints": [1, 2]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
        "meshes": [{"primitives": [{"indices": 1, "material": 0,
                                    "attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3, "TEXCOORD_0": 4}}]}],
        "animations": [{"name": "rise", "samplers": [{"input": 5, "output": 6}],
                        "channels": [{"sampler": 0, "target": {"node": 2, "path": "translation"}}]}]})");
    std::string binary;

    Sample() {
        set<float>(positions, "VEC3", {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0});
        set<std::uint16_t>(indices, "SCALAR", {0, 1, 2, 0, 2, 3});
        set<std::uint16_t>(joints, "VEC4", {0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
        set<float>(weights, "VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
        set<float>(uvs, "VEC2", {0, 1, 1, 1, 1, 0, 0, 0});
        set<float>(times, "SCALAR", {0, 1});
        set<float>(lifts, "VEC3", {0, 0, 0, 0, 2, 0});
    }

    /// Appends a buffer view and returns its index.
    std::size_t add_view(const std::string& bytes) {
        root["bufferViews"].push_back(
            {{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}});
        binary += bytes + std::string(3 - (bytes.size() + 3) % 4, '\0');
        root["buffers"][0]["byteLength"] = binary.size();
        return root["bufferViews"].size() - 1;
    }

    template <class T>
    void set(std::size_t accessor, const std::string& type, const std::vector<T>& values) {
        const std::size_t width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : std::stoul(type.substr(3));
        const std::size_t view = add_view(bytes_of(values));
        root["accessors"][accessor] = {{"bufferView", view},
                                       {"type", type},
                                       {"count", values.size() / width},
                                       {"componentType", std::is_floating_point_v<T> ? 5126 : 5123}};
    }

    json& primitive() { return root["meshes"][0]["primitives"][0]; }

    void use_image(const json& image) {
        root["images"][0] = image;
        root["textures"][0]["source"] = 0;
        root["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = 0;
    }

    std::string glb() const {
        std::string text = root.dump();
        text.append(3 - (text.size() + 3) % 4, ' ');
        const auto word = [](std::size_t value) {
            return bytes_of<std::uint32_t>({static_cast<std::uint32_t>(value)});
        };
        return "glTF" + word(2) + word(28 + text.size() + binary.size()) + word(text.size()) + "JSON" + text +
               word(binary.size()) + std::string("BIN\0", 4) + binary;
    }

    /// The JSON of a .gltf file whose buffer is at `uri`.
    std::string gltf(const std::string& uri) const {
        json copy = root;
        copy["buffers"][0]["uri"] = uri;
        return copy.dump(1);
    }
};

/// A PNG of single black and white texels in turn, the first black.
inline std::string chequer_png(int side) {
    std::vector<std::uint8_t> texels(static_cast<std::size_t>(side) * static_cast<std::size_t>(side));
    for (int i = 0; i < side * side; ++i)
        texels[static_cast<std::size_t>(i)] = (i / side + i % side) % 2 ? 255 : 0;
    const Scratch scratch;
    const fs::path path = scratch.path / "chequer.png";
    REQUIRE(stbi_write_png(path.string().c_str(), side, side, 1, texels.data(), 0));
    return rig::read_file(path, 1 << 20);
}

/// Checks that `message` is one line with `wanted` in it.
inline void check_one_line(const std::string& message, const std::string& wanted) {
    INFO(message);
    CHECK_MESSAGE(message.find(wanted) != std::string::npos, wanted);
    CHECK(message.find('\n') >= message.size() - 1);
}
