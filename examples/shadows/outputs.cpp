#include "shadows/outputs.hpp"

#include <algorithm>
#include <array>

#include "rig/model.hpp"
#include "rig/text.hpp"

namespace shadows {
namespace {

namespace fs = std::filesystem;

// The extension protects the models that the loader refuses.
bool holds_model(const fs::path& file) {
    const std::array extensions{".glb", ".gltf", ".vrm", ".fbx", ".obj", ".dae", ".blend"};
    std::error_code unresolved;
    const std::string extension = fs::canonical(file, unresolved).extension().string();
    if (std::ranges::any_of(extensions, [&](const char* each) { return rig::mentions(extension, each); }))
        return true;
    try {
        rig::load_model(file);
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

}  // namespace

void check_output(const fs::path& output, const std::vector<fs::path>& inputs) {
    const std::string name = output.string();
    rig::require(!fs::is_directory(output), name, ": is a directory");
    rig::require(fs::is_directory(fs::absolute(output).parent_path()), name, ": its folder does not exist");
    if (!fs::is_regular_file(output)) return;

    // With the output's own name left out, as in "--dump-pose hero.glb", the model is not among the inputs.
    rig::require(!holds_model(output), name,
                 ": is a model, and is not overwritten; name another output file");
    for (const fs::path& input : inputs) {
        std::error_code absent;
        rig::require(!fs::equivalent(output, input, absent), name,
                     ": is part of the model, and is not overwritten; name another output file");
    }
}

}  // namespace shadows
