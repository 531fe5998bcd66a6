#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <glm/vec2.hpp>

namespace app {

/// How a character's joints are stored. It is a plain enum because it indexes arrays.
enum Mode : std::uint8_t { eager, lazy, packed };
inline constexpr std::array modes{eager, lazy, packed};

constexpr const char* to_string(Mode mode) { return std::array{"eager", "lazy", "packed"}[mode]; }

constexpr const char* explain(Mode mode) {
    return std::array{"each write recomputes its joint and all below it, at once.",
                      "a write only marks; a marked joint is computed once, when read.",
                      "one write sets every joint; they are computed in a SIMD batch."}[mode];
}

inline constexpr const char* key_help =
    "M mode, C clip, Space pause, U tint uploads, L shadow map,\n"
    "S shadows, D drop, P panel, Esc quit. Drag and scroll to look.";

/// The parts of the picture that keys turn on and off.
struct Shown {
    bool shadows = true, panel = false, uploads = false, shadow_map = false;
};

/// The viewer's command line, after it has been checked.
struct Options {
    std::string model;  ///< Empty for the built-in character.
    std::vector<std::string> clip_files;
    std::uint32_t count = 1;
    std::optional<std::uint32_t> props;
    std::optional<std::string> clip;
    std::optional<double> time;
    std::optional<float> speed;
    Mode mode = Mode::lazy;
    glm::uvec2 size{1280, 720};
    Shown shown;
    bool validate = false, headless = false, no_draw = false, compare = false;
    /// If empty, it runs until the window is closed, or until `--compare` has enough samples.
    std::optional<std::uint64_t> frames;
    std::string screenshot, dump_pose;

    std::vector<std::string> warnings;  ///< One for each option that is ignored because of another.
};

/// Returns nothing if it printed `--help`. Throws a one-line message for a bad command line.
std::optional<Options> parse_options(int argc, const char* const* argv);

}  // namespace app
