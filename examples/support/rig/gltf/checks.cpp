// Checks a file before the reader takes it, and tells the user what is wrong with one that fails.

#include <cmath>

#include <nlohmann/json.hpp>

#include "rig/gltf/document.hpp"

namespace rig::gltf {
namespace {

using nlohmann::json;

struct Signature {
    std::size_t offset;
    std::string_view bytes, format;
};

constexpr Signature signatures[] = {
    {0, "version https://git-lfs", "a Git LFS pointer; fetch the real file with `git lfs pull`"},
    {0, "PK\3\4", "a ZIP archive; unpack it first"},
    {0, "\x1f\x8b", "a gzip archive; unpack it first"},
    {0, "Kaydara FBX", "an FBX file; export it as glTF 2.0"},
    {0, "; FBX", "an FBX file; export it as glTF 2.0"},
    {0, "BLENDER", "a Blender file; export it as glTF 2.0"},
    {0, "\xff\xfe", "UTF-16 text; save it as UTF-8"},
    {0, "\xfe\xff", "UTF-16 text; save it as UTF-8"},
    {0, "\x89PNG", "a PNG image"},
    {0, "\xff\xd8", "a JPEG image"},
    {8, "WEBP", "a WebP image"},
    {4, "ftypavi", "an AVIF image"},
    {1, "KTX ", "a KTX image"},
    {0, "DDS ", "a DDS image"},
};

// Each entry of these lists is the start of a name.
constexpr std::string_view drawn[] = {"KHR_mesh_quantization", "KHR_texture_transform",
                                      "KHR_materials_pbrSpecularGlossiness",
                                      "KHR_materials_emissive_strength", "KHR_xmp"};
constexpr std::string_view compressions[] = {"KHR_draco_mesh_compression", "EXT_meshopt_compression",
                                             "KHR_meshopt_compression"};
// A texture in one of these formats either has a PNG or JPEG fallback, or gets a warning of its own.
constexpr std::string_view image_formats[] = {"KHR_texture_basisu", "EXT_texture_", "MSFT_texture_dds"};
// Blender marks several of these as required, though they change only the shading.
constexpr std::string_view shading[] = {"KHR_materials_", "KHR_lights_punctual"};

bool is_among(std::string_view name, std::span<const std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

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
    into("textures",
         {"materials/*/pbrMetallicRoughness/baseColorTexture/index", "materials/*/emissiveTexture/index"});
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
    for (const std::string& texture : Patterns{pbr + "baseColorTexture", "materials/*/emissiveTexture"}) {
        const std::string transform = texture + "/extensions/KHR_texture_transform/";
        vectors(2, {transform + "offset", transform + "scale"});
    }
    vectors(3, {"nodes/*/translation", "nodes/*/scale", "materials/*/emissiveFactor"});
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

    // tinygltf silently drops an object that lacks one of these keys,
    // or our own code reads the key before tinygltf runs.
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

std::optional<std::string_view> other_format(std::string_view bytes) {
    for (const auto& [offset, start, format] : signatures) {
        if (offset < bytes.size() && bytes.substr(offset).starts_with(start)) return format;
    }
    return std::nullopt;
}

bool is_left_out(std::string_view extension) {
    return !is_among(extension, drawn) && !is_among(extension, compressions) &&
           !is_among(extension, image_formats);
}

void check_support(json& root) {
    const json::json_pointer version("/asset/version");
    require(root.contains(version) && root[version].is_string(),
            "is JSON but not glTF: it has no asset.version");
    require(root[version].get<std::string>().starts_with("2."), "is glTF ", root[version],
            "; export it as glTF 2.0");
    for_each_at(root, "asset/minVersion", [](const json& least, const std::string&) {
        require(least == "2.0", "needs glTF ", least, " (its minVersion); export it as glTF 2.0");
    });

    for_each_at(root, "extensionsUsed/*", [](const json& name, const std::string& where) {
        require(name.is_string(), where, " is not text");
    });
    for_each_at(root, "extensionsRequired/*", [&](const json& value, const std::string& where) {
        require(value.is_string(), where, " is not text");
        const auto name = value.get<std::string>();
        require(!is_among(name, compressions), "is compressed with ", name, "; unpack it with ", converter);
        require(!is_left_out(name) || is_among(name, shading), "requires the unsupported extension ", value,
                "; export it without that");
        root["extensionsUsed"].push_back(name);
    });
    // Some exporters forget to require Draco, and their meshes would read as zeros.
    for_each_at(root, "meshes/*/primitives/*", [&](const json& primitive, const std::string&) {
        if (!primitive.contains(json::json_pointer("/extensions/KHR_draco_mesh_compression"))) return;
        const json::json_pointer positions("/attributes/POSITION");
        require(
            primitive.contains(positions) && primitive[positions] < json(limits::list_length) &&
                root.contains(json::json_pointer("/accessors") / primitive[positions].dump() / "bufferView"),
            "is compressed with ", compressions[0], "; unpack it with ", converter);
    });
}

}  // namespace rig::gltf
