// Which formats, versions and extensions are read, and what to tell the user of the others.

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
                                      "KHR_materials_pbrSpecularGlossiness", "KHR_xmp"};
constexpr std::string_view compressions[] = {"KHR_draco_mesh_compression", "EXT_meshopt_compression",
                                             "KHR_meshopt_compression"};
// A texture in one of these has a plain copy, or gets a warning of its own.
constexpr std::string_view image_formats[] = {"KHR_texture_basisu", "EXT_texture_", "MSFT_texture_dds"};
// Blender marks several of these as required, though they change only the shading.
constexpr std::string_view shading[] = {"KHR_materials_", "KHR_lights_punctual"};

bool is_among(std::string_view name, std::span<const std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace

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
    const char* unpack = "; unpack it with `npx @gltf-transform/cli copy IN.glb OUT.glb`";
    for_each_at(root, "extensionsRequired/*", [&](const json& value, const std::string& where) {
        require(value.is_string(), where, " is not text");
        const auto name = value.get<std::string>();
        require(!is_among(name, compressions), "is compressed with ", name, unpack);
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
            "is compressed with ", compressions[0], unpack);
    });
}

}  // namespace rig::gltf
