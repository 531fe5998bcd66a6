#include <cmath>

#include <nlohmann/json.hpp>

#include "rig/gltf/document.hpp"
#include "rig/text.hpp"

namespace rig::gltf {
namespace {

using nlohmann::json;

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

constexpr const char* texts[] = {"buffers/*/uri",
                                 "images/*/uri",
                                 "images/*/name",
                                 "materials/*/alphaMode",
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

void check_values(json& root) {
    for (const auto& rule : references) {
        const std::size_t size =
            root.contains(rule.second) && root[rule.second].is_array() ? root[rule.second].size() : 0;
        for_each_at(root, rule.first, [&](const json& index, const std::string& where) {
            require(index.is_number_unsigned() && index.get<std::size_t>() < size, where, " is ", index,
                    ", which is no index into the ", size, ' ', rule.second);
        });
    }
    for (const auto& rule : vectors) {
        for_each_at(root, rule.first, [&](const json& list, const std::string& where) {
            const auto usable = [](const json& x) {
                return x.is_number() && std::abs(x.get<double>()) <= limits::magnitude;
            };
            require(list.is_array() && list.size() == rule.second &&
                        std::all_of(list.begin(), list.end(), usable),
                    where, " is not ", rule.second, " numbers of magnitude up to ", limits::magnitude);
        });
    }
    for (const char* pattern : whole_numbers) {
        for_each_at(root, pattern, [](const json& number, const std::string& where) {
            require(number.is_number_unsigned() && number.get<std::size_t>() <= limits::bytes, where, " is ",
                    number, ", not a whole number up to the limit of ", limits::bytes);
        });
    }
    for (const auto& rule : required_keys) {
        for_each_at(root, rule.first, [&](const json& object, const std::string& where) {
            require(object.contains(rule.second), where, " has no ", rule.second);
        });
    }
    for (const char* pattern : texts) {
        for_each_at(root, pattern, [](const json& text, const std::string& where) {
            require(text.is_string(), where, " is not text");
        });
    }
}

void check_buffers(json& root) {
    const auto number = [](const json& object, const char* key) { return object.value(key, std::size_t{0}); };
    std::size_t total = 0;
    for_each_at(root, "buffers/*", [&](const json& buffer, const std::string& where) {
        require(number(buffer, "byteLength") > 0, where, " is empty");
        total += number(buffer, "byteLength");
        require(total <= limits::bytes, "has buffers past the limit of ", limits::bytes, " bytes");
    });
    for_each_at(root, "bufferViews/*", [&](const json& view, const std::string& where) {
        const std::size_t size = number(root["buffers"][number(view, "buffer")], "byteLength");
        const std::size_t offset = number(view, "byteOffset");
        require(offset < size && number(view, "byteLength") <= size - offset, where, " overruns its buffer");
    });
}

}  // namespace

void for_each_at(json& value, std::string_view pattern, const Visitor& visitor, const std::string& where) {
    if (pattern.empty()) return visitor(value, where);
    const std::string key(pattern.substr(0, pattern.find('/')));
    pattern.remove_prefix(std::min(key.size() + 1, pattern.size()));
    require(key == "*" ? value.is_array() : value.is_object(), where,
            key == "*" ? " is not a list" : " is not an object");
    if (key == "*" || key == ".") {
        for (const auto& item : value.items())
            for_each_at(item.value(), pattern, visitor, where + '[' + item.key() + ']');
    } else if (value.contains(key)) {
        for_each_at(value[key], pattern, visitor, where.empty() ? key : where + '.' + key);
    }
}

void check_structure(json& root) {
    for (const auto& list : root.items()) {
        require(list.value().size() <= limits::list_length, "has ", list.value().size(), ' ', list.key(),
                ", past the limit of ", limits::list_length);
    }
    check_values(root);
    check_buffers(root);
}

}  // namespace rig::gltf
