#pragma once

#include <filesystem>
#include <vector>

namespace shadows {

/// Throws unless `output` is a place to write to that holds no model and is none of `inputs`, by any path or
/// link.
void check_output(const std::filesystem::path& output, const std::vector<std::filesystem::path>& inputs);

}  // namespace shadows
