#pragma once

#include <filesystem>
#include <string>

#include <tiny_gltf.h>
#include <nlohmann/json_fwd.hpp>

namespace rig::gltf {

/// Parses glTF or GLB, told apart by content, into a document that has passed `check_structure`.
/// Images stay encoded; one whose file is missing has no bytes. Throws the cause.
tinygltf::Model parse_document(std::string bytes, const std::filesystem::path& folder);

/// Throws unless the version and required extensions are supported, indices into the top-level lists are in
/// range, vectors have their length, and views lie in their buffers. tinygltf checks almost none of this.
void check_structure(const nlohmann::json& root);

/// The element at an index that `check_structure` has vouched for.
template <class List>
auto& at(List& list, int index) {
    return list.at(static_cast<std::size_t>(index));
}

}  // namespace rig::gltf
