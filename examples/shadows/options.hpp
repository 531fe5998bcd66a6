#pragma once

#include <optional>
#include <string>

#include "rig/puppet.hpp"

namespace shadows {

inline constexpr const char* key_help =
    "Keys: Space pause, C next clip, M next mode, S shadows, D drop or pick up, Esc quit. Drag to orbit, "
    "scroll to zoom.";

/// The command line, checked, with its defaults filled in.
struct Options {
    std::string model;  ///< Empty for the built-in character.
    std::uint32_t count = 1;
    std::optional<std::string> clip;
    std::optional<double> time;
    rig::Mode mode = rig::Mode::packed;
    glm::uvec2 size{1280, 720};
    bool no_shadows = false, validate = false, headless = false, compare = false;
    std::optional<std::uint64_t> frames;  ///< Absent: until the window is closed.
    std::string screenshot, dump_pose;
};

/// Empty once `--help` has been printed. Throws one line for a bad command line.
std::optional<Options> parse_options(int argc, const char* const* argv);

/// The clip that `--clip` means: by index, else by name; the first by default. Empty for the rest pose.
/// Throws a list of the clips if there is no such one.
std::optional<std::size_t> choose_clip(const rig::Model& model, const std::optional<std::string>& wanted);

}  // namespace shadows
