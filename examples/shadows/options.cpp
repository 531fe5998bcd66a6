#include "shadows/options.hpp"

#include <cmath>
#include <iomanip>
#include <sstream>

#include <CLI/CLI.hpp>

#include "rig/text.hpp"

namespace shadows {
namespace {

constexpr int max_count = 10'000, max_side = 8192;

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

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv) {
    Options options;
    std::optional<std::uint32_t> count;
    std::string mode = to_string(options.mode), size = rig::concat(options.size.x, 'x', options.size.y);

    const auto named = [](const std::string& name) -> std::string {
        return name.empty() ? "needs a name" : "";
    };

    CLI::App app("Draws animated, skinned characters with shadows, through sloth.", "sloth_shadows");
    app.footer(key_help);
    app.add_option("MODEL", options.model, "A .gltf or .glb file; without it, the built-in character");
    app.option_defaults()->take_last();
    app.add_option("--count", count, "Characters; by default 48 built-in ones, or 1 of MODEL")
        ->check(CLI::Range(1, max_count));
    app.add_option("--clip", options.clip,
                   "The clip to play, or none for the rest pose; by default the first")
        ->type_name("NAME|INDEX");
    app.add_option("--time", options.time, "Freeze the clip at this time, clamped to its ends")
        ->type_name("SECONDS");
    app.add_option("--mode", mode, "How joints are computed")
        ->check(CLI::IsMember({"eager", "lazy", "packed"}))
        ->capture_default_str();
    app.add_option("--size", size, "Of the window or picture")->type_name("WxH")->capture_default_str();
    app.add_flag("--no-shadows", options.no_shadows, "Start with shadows off");
    app.add_flag("--validate", options.validate,
                 "Run the validation layer, with synchronisation checks; any message fails the run");
    app.add_flag("--headless", options.headless, "Open no window, and step time by 1/60 s a frame");
    app.add_option("--frames", options.frames,
                   "Stop after this many; by default 10 when headless, 30 to compare")
        ->check(CLI::Range(1, 1'000'000'000));
    app.add_option("--screenshot", options.screenshot, "Save the last frame")
        ->type_name("FILE.png")
        ->check(named);
    auto* dump = app.add_option("--dump-pose", options.dump_pose,
                                "Save one character's pose and exit; needs no Vulkan")
                     ->type_name("FILE.json")
                     ->check(named);
    app.add_flag("--compare", options.compare, "Run headless in each mode and print the costs side by side")
        ->excludes(dump);
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& help) {
        app.exit(help);
        return std::nullopt;
    }

    rig::require(std::isfinite(options.time.value_or(0)), "--time: must be a finite number");
    options.count = count.value_or(options.model.empty() ? 48 : 1);
    options.size = parse_size(size);
    options.mode = *std::ranges::find(rig::modes, mode, rig::to_string);
    options.headless |= options.compare;
    if (options.headless && !options.frames) options.frames = options.compare ? 30 : 10;
    return options;
}

std::optional<std::size_t> choose_clip(const rig::Model& model, const std::optional<std::string>& wanted) {
    if (!wanted) return model.clips.empty() ? std::nullopt : std::optional<std::size_t>(0);
    if (wanted == rig::rest_pose.name) return std::nullopt;
    std::string list;
    for (std::size_t i = 0; i < model.clips.size(); ++i) {
        if (wanted == std::to_string(i)) return i;
        list += rig::concat(i, ' ', std::quoted(model.clips[i].name), ", ");
    }
    const auto named = std::ranges::find(model.clips, *wanted, &rig::Clip::name);
    rig::require(named != model.clips.end(), "has no clip ", std::quoted(*wanted), "; choose from: ", list,
                 "none");
    return static_cast<std::size_t>(named - model.clips.begin());
}

}  // namespace shadows
