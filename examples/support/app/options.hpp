#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <glm/vec2.hpp>

namespace app {

/// How joints are kept: as nodes recomputed on every write, as nodes computed when read, or in a
/// `sloth::Pose`.
enum class Mode { eager, lazy, packed };
inline constexpr std::array modes{Mode::eager, Mode::lazy, Mode::packed};

constexpr const char* to_string(Mode mode) {
    return std::array{"eager", "lazy", "packed"}[static_cast<std::size_t>(mode)];
}

inline constexpr const char* key_help =
    "Keys: Space pause, C next clip, M next mode, S shadows, D drop or pick up, Esc quit. Drag to orbit, "
    "scroll to zoom.";

/// Warnings and errors from the validation layer so far. It outlives each device, whose end is validated too.
inline std::atomic<int> validation_messages = 0;

/// The command line, checked.
struct Options {
    std::string model;  ///< Empty for the built-in character.
    std::uint32_t count = 1;
    std::optional<std::uint32_t> props;
    std::optional<std::string> clip;
    std::optional<double> time;
    std::optional<float> speed;
    Mode mode = Mode::packed;
    glm::uvec2 size{1280, 720};
    bool no_shadows = false, validate = false, headless = false, no_draw = false, compare = false;
    std::optional<std::uint64_t> frames;
    std::string screenshot, dump_pose;

    std::vector<std::string> warnings;  ///< A line for each option that another leaves without effect.

    /// How many frames to run. Empty: until the window is closed.
    std::optional<std::uint64_t> frame_limit() const {
        if (frames || !headless) return frames;
        return no_draw ? 300 : compare ? 30 : 10;
    }
};

/// Empty once `--help` has been printed. Throws one line for a bad command line.
std::optional<Options> parse_options(int argc, const char* const* argv);

}  // namespace app
