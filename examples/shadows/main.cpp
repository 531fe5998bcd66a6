#include <cmath>
#include <cstdio>

#include "app/panel.hpp"
#include "app/program.hpp"
#include "rig/files.hpp"
#include "rig/pose_json.hpp"
#include "shadows/frame.hpp"

namespace shadows {
namespace {

using app::Cost;
using app::Options;
using ClipIndex = std::optional<std::size_t>;

constexpr const char* program = "sloth_shadows";

void say(const std::string& line) {
    std::puts(rig::printable(line).c_str());
    std::fflush(stdout);
}

void complain(const std::string& line) { app::complain(program, line); }

// Calls `work`. If it throws, the model's name is put in front of the message.
template <class Work>
auto naming_model(const Options& options, const Work& work) {
    try {
        return work();
    } catch (const std::runtime_error& error) {
        throw std::runtime_error((options.model.empty() ? "the built-in character" : options.model) + ": " +
                                 error.what());
    }
}

void apply(const app::Input& input, Scene& scene, app::Stats& stats) {
    for (const int key : input.keys) {
        if (key == ' ') scene.paused = !scene.paused;
        if (key == 'C') scene.crowd.next_clip();
        if (key == 'C') stats = {};
        if (key == 'M') scene.crowd.set_mode(app::modes[(scene.crowd.mode() + 1u) % app::modes.size()]);
        if (key == 'D') scene.crowd.toggle_props();
        if (key == 'S') scene.shown.shadows = !scene.shown.shadows;
        if (key == 'U') scene.shown.uploads = !scene.shown.uploads;
        if (key == 'L') scene.shown.shadow_map = !scene.shown.shadow_map;
        if (key == 'P') scene.shown.panel = !scene.shown.panel;
        if (key == 'P') scene.crowd.set_mode(scene.crowd.mode());
    }
    scene.camera.orbit(-0.006 * input.drag);
    scene.camera.zoom(static_cast<float>(std::pow(0.9, input.scroll)));
}

void play(Scene& scene, const Options& options) {
    const auto window = options.headless ? nullptr
                                         : std::make_unique<app::Window>(
                                               options.size, "use --headless --screenshot FILE.png");
    const std::unique_ptr<Renderer> renderer = options.no_draw
                                                   ? std::make_unique<BlindRenderer>(scene)
                                                   : make_vulkan_renderer(scene, window.get(), options);
    say(rig::concat("Running ", to_string(options.mode), ", on ", renderer->device_name()));
    // The panel of a small window has no room for the list of keys.
    if (window) std::puts(app::key_help);

    app::Stats stats;
    for (std::uint64_t frame = 0; frame != options.frames; ++frame) {
        const std::optional<app::Input> input = window ? window->poll() : app::Input();
        if (!input) break;
        if (window) apply(*input, scene, stats);
        run_frame(scene, *renderer, input->seconds, stats);
        if (!window || stats.frames.empty()) continue;
        window->set_title(rig::concat("sloth | ", to_string(scene.crowd.mode()), " | ",
                                      std::lround(stats.median(&Cost::fps, 31)), " fps | ",
                                      scene.describe()));
    }
    if (!options.screenshot.empty() && !options.no_draw) {
        rig::write_file(options.screenshot, renderer->screenshot_png());
        say("Wrote " + options.screenshot);
    }
    if (stats.frames.empty()) return;

    // The first frames are left out: they compile shaders, upload everything and never wait for the GPU.
    if (stats.frames.size() > frames_in_flight)
        stats.frames.erase(stats.frames.begin(), stats.frames.begin() + frames_in_flight);
    const Mode mode = scene.crowd.mode();
    std::printf(
        "Medians of %zu frames: %.1f fps. Microseconds: sampling %.0f, solving %.0f, writes and palettes "
        "%.0f, "
        "park %.0f, commands %.0f. Matrices: %.0f computed, %.0f uploaded\n",
        stats.frames.size(), stats.median(&Cost::fps), stats.median(&Cost::sampling),
        stats.median(&Cost::solving), stats.median([&](const Cost& cost) { return cost.transforms[mode]; }),
        stats.median(&Cost::park), stats.median(&Cost::commands),
        stats.median([&](const Cost& cost) { return cost.computed[mode]; }), stats.median(&Cost::uploaded));
}

std::string dump_pose(const rig::Model& model, ClipIndex clip, const Options& options) {
    const rig::Sampler sampler(model, clip ? model.clips[*clip] : rig::rest_pose);
    const double time = options.time.value_or(0);
    std::vector<Trs> locals = model.rest;
    std::size_t cursor = 0;
    sampler.sample(rig::clamp_time(sampler.clip(), time), cursor, locals);

    Character character(model, rig::make_skeleton(model), options.mode);
    character.set_pose(locals, sampler.joints());
    std::vector<glm::mat4> matrices(locals.size());
    for (std::size_t joint = 0; joint < locals.size(); ++joint)
        matrices[joint] = character.joint_matrix(joint);
    return rig::pose_json(model, options.model, clip, time, matrices);
}

void run(const Options& options) {
    rig::Model model = options.model.empty() ? rig::make_walker() : rig::load_model(options.model);
    // Checked before the clip files are read. If the user named the clips first,
    // the message is then about that file.
    rig::require(model.why_empty.empty() || !options.dump_pose.empty(), options.model, ": ", model.why_empty);
    // If there are clip files, the default clip comes from them.
    const std::size_t first = options.clip_files.empty() ? 0 : model.clips.size();
    for (const std::string& file : options.clip_files) rig::add_clips(model, file);
    if (!options.screenshot.empty()) rig::check_output(options.screenshot, ".png", "\x89PNG", model.files);
    if (!options.dump_pose.empty())
        rig::check_output(options.dump_pose, ".json", R"({"bounds":)", model.files);
    ClipIndex clip;
    if (!model.clips.empty()) clip = first + rig::default_clip(std::span(model.clips).subspan(first));
    if (options.clip)
        clip = naming_model(options, [&] { return rig::find_clip(model.clips, *options.clip); });

    for (const std::string& warning : options.warnings) complain("warning: " + warning);
    if (options.shown.panel && options.headless && !app::Panel::fit(options.size))
        complain(rig::concat("warning: --overlay is ignored in a picture under ", app::Panel::table_width,
                             'x', app::Panel::height));
    if (!clip && options.time) complain("warning: --time is ignored by a character with no clip playing");
    for (const std::string& warning : model.warnings) complain("warning: " + options.model + ": " + warning);

    if (!options.dump_pose.empty()) {
        rig::write_file(options.dump_pose,
                        naming_model(options, [&] { return dump_pose(model, clip, options); }));
        return;
    }
    say(rig::concat("Playing ", clip ? rig::concat(std::quoted(model.clips[*clip].name)) : "the rest pose",
                    ". Clips: ", model.clips.empty() ? "none" : rig::list_clips(model.clips)));
    Scene scene = naming_model(options, [&] { return Scene(model, clip, options); });
    say(rig::concat(options.count, options.count == 1 ? " character of " : " characters of ",
                    model.rest.size(), " joints, among ", scene.park.prop_count, " props"));
    options.compare ? compare_modes(scene, options.frames) : play(scene, options);
}

}  // namespace
}  // namespace shadows

int main(int argc, char** argv) {
    return app::run_program(shadows::program, [&] {
        if (const auto options = app::parse_options(argc, argv)) shadows::run(*options);
    });
}
