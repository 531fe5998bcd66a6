#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tiny_gltf.h>
#include <nlohmann/json_fwd.hpp>

#include "rig/text.hpp"

/// The loader refuses a file that exceeds any of these. docs/renderer.md lists the same figures.
namespace rig::limits {

/// The size of the file, and separately the total size of the files that it refers to.
inline constexpr std::size_t bytes = std::size_t{1} << 30;
inline constexpr std::size_t json_depth = 100;
inline constexpr std::size_t json_values = 5'000'000;
/// The length of each top-level list, such as accessors.
inline constexpr std::size_t list_length = 500'000;
inline constexpr std::size_t joints = 65'536;
inline constexpr std::size_t primitives = 100'000;   ///< A mesh counts once for each node that shows it.
inline constexpr std::size_t vertices = 10'000'000;  ///< Counted in the same way.
inline constexpr std::size_t numbers = 250'000'000;  ///< Read from all accessors together.
inline constexpr std::size_t textures = 1'000;
inline constexpr std::size_t texels = std::size_t{1} << 28;
inline constexpr double magnitude = 1e9;  ///< Keeps the square of a cubic sample finite in a float.

inline void check(std::size_t count, std::size_t limit, std::string_view things) {
    require(count <= limit, "is past the limit of ", limit, ' ', things);
}

}  // namespace rig::limits

namespace rig::gltf {

/// A glTF file that has passed `check_support` and `check_structure`.
///
/// tinygltf gets plain JSON and reads no buffer, image or GLB chunk: its versions differ in how they do that,
/// and each refuses some valid files. For the same reason, a primitive's indices are among its attributes.
struct Document : tinygltf::Model {
    static constexpr const char* indices_attribute = "(indices)";

    /// Parses glTF or GLB, told apart by content, and loads its buffers. Throws if it cannot.
    Document(std::string_view bytes, std::filesystem::path its_folder);

    /// The file that `uri` names; none for data held in the URI itself.
    std::optional<std::filesystem::path> file_at(const std::string& uri) const;

    /// Reads the bytes at `uri`. If it cannot, it throws a message that leaves out the name.
    std::string fetch(const std::string& uri);

    std::string_view view_bytes(int view) const;

private:
    std::filesystem::path folder_;
    std::vector<std::string> contents_;  ///< The bytes of each buffer.
    std::size_t fetched_ = 0;
};

/// Visits the values at `pattern`: keys joined by '/', with '*' for a list's elements and '.' for an
/// object's. Throws where the JSON has another shape.
using Visitor = std::function<void(nlohmann::json& value, const std::string& where)>;
void for_each_at(nlohmann::json& value, std::string_view pattern, const Visitor& visitor,
                 const std::string& where = "");

/// Throws unless the version and the required extensions are supported.
void check_support(nlohmann::json& root);

/// Throws unless indices into the top-level lists are in range, vectors have their length, and views lie in
/// their buffers. tinygltf checks almost none of this.
void check_structure(nlohmann::json& root);

/// The command that we suggest to users. It unpacks Draco and meshopt, and turns WebP textures into PNG.
inline constexpr const char* converter = R"(`npx @gltf-transform/cli png --formats "*" IN.glb OUT.glb`)";

/// Whether the picture would be different if `extension` were drawn.
bool is_left_out(std::string_view extension);

/// If `bytes` start like another known format, names it and says what to do:
/// "a ZIP archive; unpack it first".
std::optional<std::string_view> other_format(std::string_view bytes);

/// The element at an index that `check_structure` has already checked.
template <class List>
auto& at(List& list, int index) {
    return list.at(static_cast<std::size_t>(index));
}

}  // namespace rig::gltf
