#pragma once

#include <algorithm>
#include <array>

#include "rig/model.hpp"
#include "rig/text.hpp"

namespace app {

namespace fs = std::filesystem;

// The extension protects the models that the loader refuses.
inline bool holds_model(const fs::path& file) {
    const std::array<std::string, 7> extensions{".glb", ".gltf", ".vrm", ".fbx", ".obj", ".dae", ".blend"};
    std::error_code unresolved;
    const std::string extension = rig::lower_case(fs::canonical(file, unresolved).extension().string());
    if (std::ranges::count(extensions, extension) > 0) return true;
    try {
        rig::load_model(file);
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

// A texture that is missing has a place too, where a screenshot would pass for it.
inline bool is_same_file(const fs::path& a, const fs::path& b) {
    std::error_code ignored;
    const fs::path place = fs::weakly_canonical(fs::absolute(a), ignored);
    return fs::equivalent(a, b, ignored) ||
           (!place.empty() && place == fs::weakly_canonical(fs::absolute(b), ignored));
}

/// Throws unless `output` is a place to write to that holds no model and is none of `inputs`.
inline void check_output(const fs::path& output, const std::vector<fs::path>& inputs) {
    const std::string name = output.string();
    rig::require(!fs::is_directory(output), name, ": is a directory");
    rig::require(fs::is_directory(fs::absolute(output).parent_path()), name, ": its folder does not exist");

    // With the output's own name left out, as in "--dump-pose hero.glb", the model is not among the inputs.
    rig::require(!fs::is_regular_file(output) || !holds_model(output), name,
                 ": is a model, and is not overwritten; name another output file");
    for (const fs::path& input : inputs) {
        rig::require(!is_same_file(output, input), name,
                     ": is part of the model, and is not overwritten; name another output file");
    }
}

}  // namespace app
