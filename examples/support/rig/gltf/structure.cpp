#include <functional>

#include <nlohmann/json.hpp>

#include "rig/gltf/document.hpp"
#include "rig/gltf/limits.hpp"
#include "rig/text.hpp"

namespace rig::gltf {
namespace {

using nlohmann::json;
using Visitor = std::function<void(const json& value, const std::string& where)>;

// Visits the values at `pattern`: keys joined by '/', with '*' for a list's elements and '.' for an object's.
void visit(const json& value, std::string_view pattern, const Visitor& visitor,
           const std::string& where = "") {
    if (pattern.empty()) return visitor(value, where);
    const std::string key(pattern.substr(0, pattern.find('/')));
    pattern.remove_prefix(std::min(key.size() + 1, pattern.size()));
    require(key == "*" ? value.is_array() : value.is_object(), where,
            key == "*" ? " is not a list" : " is not an object");
    if (key == "*" || key == ".") {
        for (const auto& item : value.items())
            visit(item.value(), pattern, visitor, where + '[' + item.key() + ']');
    } else if (value.contains(key)) {
        visit(value[key], pattern, visitor, where.empty() ? key : where + '.' + key);
    }
}

constexpr std::pair<const char*, const char*> references[] = {
    {"scene", "scenes"},
    {"scenes/*/nodes/*", "nodes"},
    {"nodes/*/children/*", "nodes"},
    {"nodes/*/mesh", "meshes"},
    {"nodes/*/skin", "skins"},
    {"skins/*/joints/*", "nodes"},
    {"skins/*/inverseBindMatrices", "accessors"},
    {"meshes/*/primitives/*/attributes/.", "accessors"},
    {"meshes/*/primitives/*/indices", "accessors"},
    {"meshes/*/primitives/*/material", "materials"},
    {"materials/*/pbrMetallicRoughness/baseColorTexture/index", "textures"},
    {"textures/*/source", "images"},
    {"textures/*/sampler", "samplers"},
    {"images/*/bufferView", "bufferViews"},
    {"animations/*/channels/*/target/node", "nodes"},
    {"animations/*/samplers/*/input", "accessors"},
    {"animations/*/samplers/*/output", "accessors"},
    {"accessors/*/bufferView", "bufferViews"},
    {"accessors/*/sparse/indices/bufferView", "bufferViews"},
    {"accessors/*/sparse/values/bufferView", "bufferViews"},
    {"bufferViews/*/buffer", "buffers"},
};

constexpr std::pair<const char*, std::size_t> vectors[] = {
    {"nodes/*/translation", 3},
    {"nodes/*/rotation", 4},
    {"nodes/*/scale", 3},
    {"nodes/*/matrix", 16},
    {"materials/*/pbrMetallicRoughness/baseColorFactor", 4},
    {"materials/*/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset", 2},
    {"materials/*/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/scale", 2},
};

// tinygltf takes a default in place of any of these that is negative or not a whole number.
constexpr const char* whole_numbers[] = {
    "buffers/*/byteLength",
    "bufferViews/*/byteOffset",
    "bufferViews/*/byteLength",
    "bufferViews/*/byteStride",
    "accessors/*/byteOffset",
    "accessors/*/count",
    "accessors/*/sparse/count",
    "accessors/*/sparse/indices/byteOffset",
    "accessors/*/sparse/values/byteOffset",
    "animations/*/channels/*/sampler",
    "meshes/*/primitives/*/mode",
};

constexpr const char* texts[] = {"buffers/*/uri", "images/*/uri", "materials/*/alphaMode",
                                 "animations/*/channels/*/target/path",
                                 "animations/*/samplers/*/interpolation"};

// It drops an object that lacks one of these without a word, or needs it before it would notice.
constexpr std::pair<const char*, const char*> required_keys[] = {
    {"meshes/*/primitives/*", "attributes"},
    {"animations/*/channels/*", "sampler"},
    {"animations/*/channels/*", "target"},
    {"animations/*/channels/*/target", "path"},
    {"buffers/*", "byteLength"},
    {"bufferViews/*", "buffer"},
    {"bufferViews/*", "byteLength"},
};

// Either handled, or changing only the shading; Blender marks several of the latter as required.
constexpr const char* tolerated_extensions[] = {"KHR_mesh_quantization", "KHR_texture_", "EXT_texture_",
                                                "KHR_materials_", "KHR_lights_punctual"};

void check_support(const json& root) {
    const json::json_pointer version("/asset/version");
    require(root.contains(version) && root[version].is_string(),
            "is JSON but not glTF: it has no asset.version");
    require(root[version].get<std::string>().starts_with("2."), "is glTF ", root[version],
            "; export it as glTF 2.0");
    visit(root, "extensionsRequired/*", [](const json& name, const std::string&) {
        const auto matches = [&](const char* start) { return name.get<std::string>().starts_with(start); };
        require(name.is_string() && std::ranges::any_of(tolerated_extensions, matches),
                "requires the unsupported extension ", name, "; export it without that");
    });
    for (const auto& list : root.items()) {
        require(list.value().size() <= limits::list_length, "has ", list.value().size(), ' ', list.key(),
                ", past the limit of ", limits::list_length);
    }
}

void check_values(const json& root) {
    for (const auto& rule : references) {
        const std::size_t size =
            root.contains(rule.second) && root[rule.second].is_array() ? root[rule.second].size() : 0;
        visit(root, rule.first, [&](const json& index, const std::string& where) {
            require(index.is_number_unsigned() && index.get<std::size_t>() < size, where, " is ", index,
                    ", which is no index into the ", size, ' ', rule.second);
        });
    }
    for (const auto& rule : vectors) {
        visit(root, rule.first, [&](const json& list, const std::string& where) {
            const auto usable = [](const json& x) {
                return x.is_number() && std::abs(x.get<double>()) <= limits::magnitude;
            };
            require(list.is_array() && list.size() == rule.second &&
                        std::all_of(list.begin(), list.end(), usable),
                    where, " is not ", rule.second, " numbers of magnitude up to ", limits::magnitude);
        });
    }
    for (const char* pattern : whole_numbers) {
        visit(root, pattern, [](const json& number, const std::string& where) {
            require(number.is_number_unsigned() && number.get<std::size_t>() <= limits::bytes, where, " is ",
                    number, ", not a whole number up to the limit of ", limits::bytes);
        });
    }
    for (const auto& rule : required_keys) {
        visit(root, rule.first, [&](const json& object, const std::string& where) {
            require(object.contains(rule.second), where, " has no ", rule.second);
        });
    }
    for (const char* pattern : texts) {
        visit(root, pattern, [](const json& text, const std::string& where) {
            require(text.is_string(), where, " is not text");
        });
    }
}

void check_buffers(const json& root) {
    const auto number = [](const json& object, const char* key) { return object.value(key, std::size_t{0}); };
    std::size_t total = 0;
    visit(root, "buffers/*", [&](const json& buffer, const std::string& where) {
        require(number(buffer, "byteLength") > 0, where, " is empty");
        total += number(buffer, "byteLength");
        require(total <= limits::bytes, "has buffers past the limit of ", limits::bytes, " bytes");
    });
    visit(root, "bufferViews/*", [&](const json& view, const std::string& where) {
        const std::size_t size = number(root["buffers"][number(view, "buffer")], "byteLength");
        const std::size_t offset = number(view, "byteOffset");
        require(offset < size && number(view, "byteLength") <= size - offset, where, " overruns its buffer");
    });
}

}  // namespace

void check_structure(const json& root) {
    check_support(root);
    check_values(root);
    check_buffers(root);
}

}  // namespace rig::gltf
