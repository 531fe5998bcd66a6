#include <cmath>

#include <nlohmann/json.hpp>

#include "rig/gltf/document.hpp"

namespace rig::gltf {
namespace {

using nlohmann::json;

using Patterns = std::initializer_list<std::string>;

// Refuses the first value at one of `patterns` that is not `wanted`.
void expect(json& root, Patterns patterns, const std::string& wanted,
            const std::function<bool(const json&)>& is) {
    for (const std::string& pattern : patterns) {
        for_each_at(root, pattern, [&](const json& value, const std::string& where) {
            if (!is(value)) refuse(where, " is ", value.dump(-1, ' ', true).substr(0, 60), ", not ", wanted);
        });
    }
}

auto below(std::uint64_t end) {
    return
        [end](const json& value) { return value.is_number_unsigned() && value.get<std::uint64_t>() < end; };
}

void check_indices(json& root) {
    const auto into = [&](const char* list, Patterns patterns) {
        const std::size_t size = root.contains(list) && root[list].is_array() ? root[list].size() : 0;
        expect(root, patterns, concat("an index into the ", size, ' ', list), below(size));
    };
    into("scenes", {"scene"});
    into("nodes", {"scenes/*/nodes/*", "nodes/*/children/*", "skins/*/joints/*",
                   "animations/*/channels/*/target/node"});
    into("meshes", {"nodes/*/mesh"});
    into("skins", {"nodes/*/skin"});
    into("accessors", {"skins/*/inverseBindMatrices", "meshes/*/primitives/*/attributes/.",
                       "meshes/*/primitives/*/indices", "animations/*/samplers/*/input",
                       "animations/*/samplers/*/output"});
    into("materials", {"meshes/*/primitives/*/material"});
    into("textures", {"materials/*/pbrMetallicRoughness/baseColorTexture/index"});
    into("images", {"textures/*/source"});
    into("samplers", {"textures/*/sampler"});
    into("bufferViews", {"images/*/bufferView", "accessors/*/bufferView",
                         "accessors/*/sparse/indices/bufferView", "accessors/*/sparse/values/bufferView"});
    into("buffers", {"bufferViews/*/buffer"});
}

void check_values(json& root) {
    const auto vectors = [&](std::size_t size, Patterns patterns) {
        const auto usable = [](const json& x) {
            return x.is_number() && std::abs(x.get<double>()) <= limits::magnitude;
        };
        expect(root, patterns, concat(size, " numbers of magnitude up to ", limits::magnitude),
               [&](const json& list) {
                   return list.is_array() && list.size() == size &&
                          std::all_of(list.begin(), list.end(), usable);
               });
    };
    const std::string pbr = "materials/*/pbrMetallicRoughness/";
    const std::string transform = pbr + "baseColorTexture/extensions/KHR_texture_transform/";
    vectors(2, {transform + "offset", transform + "scale"});
    vectors(3, {"nodes/*/translation", "nodes/*/scale"});
    vectors(4, {"nodes/*/rotation", pbr + "baseColorFactor"});
    vectors(16, {"nodes/*/matrix"});

    // tinygltf takes a default in place of any of these that is negative or not a whole number.
    expect(root,
           {"buffers/*/byteLength", "bufferViews/*/byteOffset", "bufferViews/*/byteLength",
            "bufferViews/*/byteStride", "accessors/*/byteOffset", "accessors/*/count",
            "accessors/*/sparse/count", "accessors/*/sparse/indices/byteOffset",
            "accessors/*/sparse/values/byteOffset", "animations/*/channels/*/sampler",
            "meshes/*/primitives/*/mode"},
           concat("a whole number up to the limit of ", limits::bytes), below(limits::bytes + 1));
    expect(root,
           {"buffers/*/uri", "images/*/uri", "images/*/name", "materials/*/alphaMode",
            "animations/*/channels/*/target/path", "animations/*/samplers/*/interpolation"},
           "text", &json::is_string);

    // It drops an object that lacks one of these without a word, or needs it before it would notice.
    const auto needs = [&](const char* key, Patterns patterns) {
        expect(root, patterns, concat("an object with \"", key, '"'),
               [&](const json& x) { return x.contains(key); });
    };
    needs("attributes", {"meshes/*/primitives/*"});
    needs("sampler", {"animations/*/channels/*"});
    needs("target", {"animations/*/channels/*"});
    needs("path", {"animations/*/channels/*/target"});
    needs("buffer", {"bufferViews/*"});
    needs("byteLength", {"buffers/*", "bufferViews/*"});
}

void check_buffers(json& root) {
    const auto number = [](const json& object, const char* key) { return object.value(key, std::size_t{0}); };
    std::size_t total = 0;
    for_each_at(root, "buffers/*", [&](const json& buffer, const std::string& where) {
        require(number(buffer, "byteLength") > 0, where, " is empty");
        total += number(buffer, "byteLength");
        limits::check(total, limits::bytes, "bytes in its buffers");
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
    for (const auto& list : root.items()) limits::check(list.value().size(), limits::list_length, list.key());
    check_indices(root);
    check_values(root);
    check_buffers(root);
}

}  // namespace rig::gltf
