#include "app/options.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <sstream>

#include <CLI/CLI.hpp>
#include <glm/common.hpp>

#include "rig/text.hpp"

namespace app {
namespace {

constexpr int max_count = 10'000, max_props = 100'000, max_side = 8192, max_speed = 100;

glm::uvec2 parse_size(const std::string& text) {
    std::istringstream in(text);
    glm::ivec2 size(0);
    char by = 0;
    in >> size.x >> by >> size.y;
    const bool well_formed = !in.fail() && in.eof() && (by == 'x' || by == 'X');
    rig::require(well_formed && size == glm::clamp(size, 1, max_side), "--size: \"", text,
                 "\" is not WxH with sides from 1 to ", max_side);
    return size;
}

// CLI11 would read 010 as octal.
std::string without_leading_zeros(const std::string& number) {
    const std::size_t digits = std::min(number.find_first_not_of(" +0"), number.size() - 1);
    return digits < number.size() && std::isdigit(static_cast<unsigned char>(number[digits]))
               ? number.substr(digits)
               : number;
}

std::vector<std::string> ignored_options(const CLI::App& line, const Options& options) {
    std::vector<std::string> warnings;
    const auto ignore = [&](const char* cause, std::initializer_list<const char*> names) {
        for (const char* name : names) {
            if (line.count(name) > 0) warnings.push_back(rig::concat(name, " is ignored with ", cause));
        }
    };
    const bool dumps = !options.dump_pose.empty();
    if (dumps || options.no_draw) {
        ignore(dumps             ? "--dump-pose"
               : options.compare ? "--compare"
                                 : "--no-draw",
               {"--size", "--no-shadows", "--overlay", "--show-uploads", "--show-shadow-map", "--validate",
                "--screenshot"});
    }
    if (options.compare) ignore("--compare", {"--mode"});
    if (dumps) {
        ignore("--dump-pose", {"--count", "--props", "--speed", "--no-draw", "--frames"});
    } else if (options.time) {
        ignore("--time", {"--speed"});
    } else if (options.count == 1) {
        ignore("one character, which has no path; raise --count", {"--speed"});
    }
    return warnings;
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv) {
    Options options;
    std::optional<std::uint32_t> count;
    std::string mode = to_string(options.mode), size = rig::concat(options.size.x, 'x', options.size.y);

    CLI::App line("Draws animated, skinned characters with shadows, through sloth.", "sloth_shadows");
    line.footer(key_help);
    line.add_option("MODEL", options.model, "A .gltf or .glb file; without it, the built-in character");
    line.add_option("CLIPS", options.clip_files, "Further files, whose clips are matched to it by node name");
    line.option_defaults()->take_last();
    const auto add_number = [&](const char* name, auto& value, int least, int most, const char* help) {
        line.add_option(name, value, help)->transform(without_leading_zeros)->check(CLI::Range(least, most));
    };
    add_number("--count", count, 1, max_count, "Characters; by default 48, or 1 when showing MODEL");
    add_number("--props", options.props, 0, max_props, "Props in the park, of which a few move");
    line.add_option("--clip", options.clip, "The clip to play, or none for the rest pose")
        ->type_name("NAME|INDEX");
    line.add_option("--time", options.time, "Freeze the clip at this time, clamped to its ends")
        ->type_name("SECONDS");
    line.add_option("--speed", options.speed, "Of a crowd along its paths; by default the clip's own")
        ->type_name("M/S");
    line.add_option("--mode", mode, "How joints are computed")
        ->transform(CLI::IsMember({"eager", "lazy", "packed"}, CLI::ignore_case))
        ->capture_default_str();
    line.add_option("--size", size, "Of the window or picture")->type_name("WxH")->capture_default_str();
    line.add_flag("--no-shadows")->description("Start with shadows off");
    line.add_flag("--overlay", options.shown.panel, "Draw the panel, which a window has anyway");
    line.add_flag("--show-uploads", options.shown.uploads, "Tint what each frame uploads, and grey the rest");
    line.add_flag("--show-shadow-map", options.shown.shadow_map, "Show the depth that the sun sees");
    line.add_flag("--validate", options.validate,
                  "Run the validation layer, with synchronisation checks; any message fails the run");
    line.add_flag("--headless", options.headless, "Open no window, and step time by 1/60 s a frame");
    line.add_flag("--no-draw", options.no_draw, "Run only the CPU's part of each frame; needs no Vulkan");
    add_number("--frames", options.frames, 1, 1'000'000'000,
               "Stop after this many; by default 10 headless, 300 undrawn");
    const auto add_output = [&](const char* name, std::string& file, const char* type, const char* help) {
        return line.add_option(name, file, help)->type_name(type)->check([](const std::string& given) {
            return given.empty() ? "needs a file's name" : "";
        });
    };
    add_output("--screenshot", options.screenshot, "FILE.png", "Save the last frame");
    auto* dump =
        add_output("--dump-pose", options.dump_pose, "FILE.json", "Save a pose and exit; needs no Vulkan");
    line.add_flag("--compare", options.compare, "Print the three modes' costs side by side; needs no Vulkan")
        ->excludes(dump);
    try {
        line.parse(argc, argv);
    } catch (const CLI::Success& help) {
        line.exit(help);
        return std::nullopt;
    }

    rig::require(std::isfinite(options.time.value_or(0)), "--time: must be a finite number");
    const float speed = options.speed.value_or(0);
    rig::require(speed >= 0 && speed <= max_speed, "--speed: must be from 0 to ", max_speed,
                 " metres a second");
    options.count = count.value_or(options.model.empty() || options.compare ? 48 : 1);
    options.size = parse_size(size);
    options.mode = *std::ranges::find(modes, mode, to_string);
    options.shown.shadows = line.count("--no-shadows") == 0;
    options.no_draw |= options.compare;
    options.headless |= options.no_draw;
    options.shown.panel = !options.no_draw && (options.shown.panel || !options.headless);
    if (options.headless && !options.compare && !options.frames) options.frames = options.no_draw ? 300 : 10;
    options.warnings = ignored_options(line, options);
    return options;
}

}  // namespace app
