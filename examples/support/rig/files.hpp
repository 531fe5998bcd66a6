#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace rig {

/// The bytes of a regular file of at most `limit` bytes. Otherwise throws the cause, without the path.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

/// Replaces the file with `bytes`, or throws a line that names it and leaves it as it was.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace rig
