#include "rig/gltf/document.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include <nlohmann/json.hpp>

#include "rig/files.hpp"
#include "rig/gltf/limits.hpp"
#include "rig/text.hpp"

namespace rig::gltf {
namespace {

using nlohmann::json;

// A GLB starts with five words: magic, version, file length, JSON length, JSON tag.
constexpr std::size_t glb_header = 20;
using GlbHeader = std::array<std::uint32_t, 5>;

GlbHeader read_glb_header(std::string_view bytes) {
    GlbHeader header{};
    require(bytes.size() >= glb_header, "is truncated inside its GLB header");
    std::memcpy(header.data(), bytes.data(), glb_header);
    require(header[1] == 2, "is GLB version ", header[1], "; export it as glTF 2.0");
    require(header[2] <= bytes.size(), "is truncated: it has ", bytes.size(), " of ", header[2], " bytes");

    const std::size_t json_end = glb_header + header[3];
    require(json_end <= header[2], "is truncated inside its JSON chunk");
    if (json_end + 8 <= header[2]) {
        std::uint32_t binary_length = 0;
        std::memcpy(&binary_length, bytes.data() + json_end, 4);
        require(json_end + 8 + binary_length <= header[2], "is truncated inside its binary chunk");
    }
    return header;
}

// Runs before any parser, since copying a JSON value recurses and each value costs far more than its text.
void check_json_size(std::string_view text) {
    std::size_t depth = 0, values = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '"') in_string = !in_string;
        if (c == '\\') ++i;
        if (in_string) continue;
        if (c == '[' || c == '{')
            require(++depth <= limits::json_depth, "nests JSON past the limit of ", limits::json_depth,
                    " levels");
        if ((c == ']' || c == '}') && depth > 0) --depth;
        if (c == '[' || c == '{' || c == ',')
            require(++values <= limits::json_values, "is past the limit of ", limits::json_values,
                    " JSON values");
    }
}

// glTF lets an integer be written as 2.0 or 1e3, which tinygltf would take for a missing value.
void make_whole_numbers_integers(json& value) {
    if (value.is_structured()) {
        for (json& element : value) make_whole_numbers_integers(element);
    } else if (value.is_number_float()) {
        const double number = value;
        if (number >= 0 && number <= limits::bytes && number == std::floor(number))
            value = static_cast<std::size_t>(number);
    }
}

// tinygltf reads '+' as a space, and exporters on Windows write backslashes.
void escape_file_names(json& root) {
    for (const char* list : {"buffers", "images"}) {
        if (!root.contains(list)) continue;
        for (json& item : root[list]) {
            const std::string uri = item.value("uri", "data:");
            if (uri.starts_with("data:")) continue;
            std::string escaped;
            for (const char c : uri) escaped += c == '+' ? "%2B" : std::string(1, c == '\\' ? '/' : c);
            item["uri"] = escaped;
        }
    }
}

std::string checked_json(std::string_view text) {
    check_json_size(text);
    json root;
    try {
        root = json::parse(text);
    } catch (const json::exception& error) {
        const std::string_view cause = error.what();
        throw std::runtime_error(
            concat("is truncated or not glTF's UTF-8 JSON:", cause.substr(cause.find(' '))));
    }
    make_whole_numbers_integers(root);
    check_structure(root);
    escape_file_names(root);
    return root.dump();
}

struct Folder {
    std::filesystem::path path;
    std::size_t bytes_left = limits::bytes;
};

bool read_named_file(std::vector<unsigned char>* out, std::string* error, const std::string& name,
                     void* user) {
    Folder& folder = *static_cast<Folder*>(user);
    try {
        const std::string bytes = read_file(folder.path / name, folder.bytes_left);
        folder.bytes_left -= bytes.size();
        out->assign(bytes.begin(), bytes.end());
        return true;
    } catch (const std::runtime_error& cause) {
        *error = cause.what();
        return false;
    }
}

bool keep_encoded(tinygltf::Image* image, int, std::string*, std::string*, int, int,
                  const unsigned char* bytes, int size, void*) {
    if (image->bufferView < 0) image->image.assign(bytes, bytes + size);
    return true;
}

}  // namespace

tinygltf::Model parse_document(std::string bytes, const std::filesystem::path& folder) {
    require(!bytes.empty(), "is empty");
    require(!bytes.starts_with("Kaydara FBX") && !bytes.starts_with("; FBX"),
            "is an FBX file; export it as glTF 2.0");
    const bool binary = bytes.starts_with("glTF");
    if (binary) {
        GlbHeader header = read_glb_header(bytes);
        bytes.resize(header[2]);
        std::string text = checked_json(std::string_view(bytes).substr(glb_header, header[3]));
        text.append(3 - (text.size() + 3) % 4, ' ');
        bytes.replace(glb_header, header[3], text);
        header[2] = static_cast<std::uint32_t>(bytes.size());
        header[3] = static_cast<std::uint32_t>(text.size());
        std::memcpy(bytes.data(), header.data(), glb_header);
    } else {
        bytes = checked_json(bytes);
    }

    Folder files{folder};
    tinygltf::TinyGLTF loader;
    loader.SetImageLoader(keep_encoded, nullptr);
    tinygltf::FsCallbacks callbacks{};
    // Every name "exists", so that reading it reports the real cause and never tries the working directory.
    callbacks.FileExists = [](const std::string&, void*) { return true; };
    callbacks.ExpandFilePath = [](const std::string& name, void*) { return name; };
    callbacks.ReadWholeFile = read_named_file;
    callbacks.user_data = &files;
    loader.SetFsCallbacks(callbacks);

    tinygltf::Model document;
    std::string error, warning;
    const auto size = static_cast<unsigned>(bytes.size());
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    const bool loaded = binary
                            ? loader.LoadBinaryFromMemory(&document, &error, &warning, data, size)
                            : loader.LoadASCIIFromString(&document, &error, &warning, bytes.data(), size, "");
    require(loaded, "is not valid glTF: ", error);
    return document;
}

}  // namespace rig::gltf
