#include "rig/gltf/document.hpp"

#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>

#include <nlohmann/json.hpp>

#include "rig/files.hpp"

namespace rig::gltf {
namespace {

using nlohmann::json;

struct Chunks {
    std::string_view text, binary;
};

// After its magic, version and length, a GLB is a run of chunks: a length, a tag and that many bytes.
Chunks split_glb(std::string_view bytes) {
    const auto word = [&](std::size_t offset) {
        std::uint32_t value = 0;
        std::memcpy(&value, &bytes[offset], sizeof value);
        return value;
    };
    require(bytes.size() >= 20, "is truncated inside its GLB header");
    require(word(4) == 2, "is GLB version ", word(4), "; export it as glTF 2.0");
    require(word(8) <= bytes.size(), "is truncated: it has ", bytes.size(), " of ", word(8), " bytes");

    Chunks chunks;
    for (std::size_t start = 20; start <= word(8); start += word(start - 8) + std::size_t{8}) {
        const std::string_view tag = bytes.substr(start - 4, 4), data = bytes.substr(start, word(start - 8));
        const bool is_text = tag == "JSON", is_binary = tag == std::string_view("BIN\0", 4);
        if (!is_text && !is_binary) continue;
        require(word(start - 8) <= word(8) - start, "is truncated inside its ", is_text ? "JSON" : "binary",
                " chunk");
        std::string_view& chunk = is_text ? chunks.text : chunks.binary;
        if (chunk.empty()) chunk = data;
    }
    require(!chunks.text.empty(), "is a GLB without a JSON chunk");
    return chunks;
}

// Whether `text` starts as a JSON object does: with '{' and then a key, or as much of that as there is.
bool starts_as_object(std::string_view text) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf", space = " \t\r\n";
    const std::size_t brace =
        text.find_first_not_of(space, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    if (brace == std::string_view::npos || text[brace] != '{') return false;
    const std::size_t key = text.find_first_not_of(space, brace + 1);
    return key == std::string_view::npos || text[key] == '"' || text[key] == '}';
}

// Runs before any parser. Deep nesting would overflow the stack,
// and a parsed value takes far more memory than its text.
void check_json_size(std::string_view text) {
    std::size_t depth = 0, values = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '"') in_string = !in_string;
        if (c == '\\') ++i;
        if (in_string) continue;
        if (c == '[' || c == '{') limits::check(++depth, limits::json_depth, "levels of JSON");
        if ((c == ']' || c == '}') && depth > 0) --depth;
        if (c == '[' || c == '{' || c == ',') limits::check(++values, limits::json_values, "JSON values");
    }
}

// glTF lets an integer be written as 2.0 or 1e3, which tinygltf would take for a missing value.
void make_whole_numbers_integers(json& value) {
    if (value.is_structured()) {
        for (json& element : value) make_whole_numbers_integers(element);
    } else if (value.is_number_float()) {
        const auto number = value.get<double>();
        if (number >= 0 && number <= limits::bytes && number == std::floor(number))
            value = static_cast<std::size_t>(number);
    }
}

// Only the colour, the emission and their textures are drawn,
// so extensions that set those are folded into the core material.
void simplify_material(json& material, const std::string&) {
    const json::json_pointer strength("/extensions/KHR_materials_emissive_strength/emissiveStrength");
    for_each_at(material, "emissiveFactor/*", [&](json& part, const std::string&) {
        if (part.is_number() && material.contains(strength) && material[strength].is_number())
            part = part.get<double>() * material[strength].get<double>();
    });
    const json::json_pointer place("/extensions/KHR_materials_pbrSpecularGlossiness");
    if (!material.contains(place)) return;
    const json gloss = material[place];
    json& pbr = material["pbrMetallicRoughness"] = json::object();
    if (gloss.contains("diffuseFactor")) pbr["baseColorFactor"] = gloss["diffuseFactor"];
    if (gloss.contains("diffuseTexture")) pbr["baseColorTexture"] = gloss["diffuseTexture"];
}

json checked_json(std::string_view text) {
    check_json_size(text);
    json root;
    try {
        root = json::parse(text.begin(), text.end());
    } catch (const json::exception& error) {
        const std::string_view cause = error.what();
        refuse("is truncated or not glTF's UTF-8 JSON:", cause.substr(cause.find(' ')));
    }
    make_whole_numbers_integers(root);
    check_support(root);
    for_each_at(root, "materials/*", simplify_material);
    check_structure(root);
    return root;
}

// Returns the JSON without the parts that versions and builds of tinygltf read differently.
std::string plain_text(json root) {
    for (const char* key : {"buffers", "images", "cameras", "extensions"}) root.erase(key);
    for (const char* pattern : {"scenes/*", "nodes/*", "meshes/*/primitives/*"}) {
        for_each_at(root, pattern, [](json& object, const std::string&) { object.erase("extensions"); });
    }
    for_each_at(root, "meshes/*/primitives/*", [](json& primitive, const std::string&) {
        if (primitive.contains("indices"))
            primitive["attributes"][Document::indices_attribute] = json(primitive["indices"]);
        primitive.erase("indices");
    });
    return root.dump();
}

}  // namespace

Document::Document(std::string_view bytes, std::filesystem::path its_folder)
    : folder_(std::move(its_folder)) {
    require(!bytes.empty(), "is empty");
    require(!other_format(bytes), "is not glTF but ", other_format(bytes).value_or(""));
    const bool is_glb = std::string_view("glTF").starts_with(bytes.substr(0, 4));
    require(
        is_glb || starts_as_object(bytes),
        "is not glTF: it starts as neither GLB nor a JSON object; for a model's .bin, name its .gltf file");
    const Chunks chunks = is_glb ? split_glb(bytes) : Chunks{bytes, {}};
    json root = checked_json(chunks.text);

    std::vector<tinygltf::Buffer> named_buffers;
    for_each_at(root, "buffers/*", [&](const json& buffer, const std::string& where) {
        const std::string& uri = named_buffers.emplace_back().uri = buffer.value("uri", "");
        const std::string name = file_at(uri) ? concat("its buffer \"", uri, '"') : where;
        require(!uri.empty() || (contents_.empty() && !chunks.binary.empty()), where,
                " has neither a uri nor a binary chunk");
        try {
            contents_.push_back(uri.empty() ? std::string(chunks.binary) : fetch(uri));
        } catch (const std::runtime_error& cause) {
            refuse(name, ": ", cause.what());
        }
        const std::size_t size = contents_.back().size(), needed = buffer["byteLength"].get<std::size_t>();
        require(size >= needed, name, " has ", size, " of ", needed, " bytes: it is ",
                other_format(contents_.back()).value_or("truncated"));
    });
    std::vector<tinygltf::Image> named_images;
    for_each_at(root, "images/*", [&](const json& source, const std::string& where) {
        tinygltf::Image& image = named_images.emplace_back();
        image.uri = source.value("uri", "");
        image.name = file_at(image.uri) ? image.uri : source.value("name", where);
        image.bufferView = source.value("bufferView", -1);
    });

    const std::string text = plain_text(std::move(root));
    std::string error, warning;
    errno = 0;
    const bool loaded = tinygltf::TinyGLTF().LoadASCIIFromString(this, &error, &warning, text.data(),
                                                                 static_cast<unsigned>(text.size()), "");
    if (!loaded && errno == ENOMEM) throw std::bad_alloc();
    require(loaded, "is not valid glTF: ", error);
    buffers = std::move(named_buffers);
    images = std::move(named_images);
}

std::optional<std::filesystem::path> Document::file_at(const std::string& uri) const {
    if (uri.empty() || uri.starts_with("data:")) return std::nullopt;
    // tinygltf's decoder would read '+' as a space. Exporters on Windows write backslashes.
    std::u8string name;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        auto byte = static_cast<unsigned char>(uri[i]), escaped = byte;
        if (byte == '%' && i + 2 < uri.size() &&
            std::from_chars(&uri[i + 1], &uri[i + 3], escaped, 16).ptr == &uri[i + 3]) {
            byte = escaped;
            i += 2;
        }
        name += byte == '\\' ? u8'/' : static_cast<char8_t>(byte);
    }
    return folder_ / name;
}

std::string Document::fetch(const std::string& uri) {
    std::string bytes;
    if (const auto file = file_at(uri)) {
        bytes = read_file(*file, limits::bytes - std::min(fetched_, limits::bytes));
    } else {
        // tinygltf decodes only the media types that it knows.
        const std::size_t data = uri.find(";base64,");
        std::vector<unsigned char> decoded;
        std::string type;
        require(data != std::string::npos &&
                    tinygltf::DecodeDataURI(&decoded, type,
                                            "data:application/octet-stream" + uri.substr(data), 0, false),
                "has no base64 data");
        bytes.assign(decoded.begin(), decoded.end());
    }
    limits::check(fetched_ += bytes.size(), limits::bytes, "bytes");
    return bytes;
}

std::string_view Document::view_bytes(int view) const {
    const tinygltf::BufferView& source = at(bufferViews, view);
    return std::string_view(at(contents_, source.buffer)).substr(source.byteOffset, source.byteLength);
}

}  // namespace rig::gltf
