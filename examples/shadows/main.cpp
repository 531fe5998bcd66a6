#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iomanip>

#include "app/outputs.hpp"
#include "rig/files.hpp"
#include "rig/pose_json.hpp"
#include "rig/text.hpp"
#include "shadows/frame.hpp"

namespace shadows {
namespace {

using app::Options;
using app::Stats;
using ClipIndex = std::optional<std::size_t>;

void say(const std::string& line) {
    std::puts(rig::printable(line).c_str());
    std::fflush(stdout);
}

void complain(const std::string& line) {
    std::fprintf(stderr, "sloth_shadows: %s\n", rig::printable(line).c_str());
}

// Returns what `work` returns, and puts the model's name in front of what it throws.
template <class Work>
auto naming_model(const Options& options, const Work& work) {
    try {
        return work();
    } catch (const std::runtime_error& error) {
        throw std::runtime_error((options.model.empty() ? "the built-in character" : options.model) + ": " +
                                 error.what());
    }
}

void apply(const app::Input& input, Scene& scene) {
    for (const int key : input.keys) {
        if (key == ' ') scene.paused = !scene.paused;
        if (key == 'C') scene.crowd.next_clip();
        if (key == 'M') scene.crowd.next_mode();
        if (key == 'S') scene.shadows = !scene.shadows;
        if (key == 'D') scene.crowd.toggle_props();
    }
    scene.camera.orbit(-0.006 * input.drag);
    scene.camera.zoom(static_cast<float>(std::pow(0.9, input.scroll)));
}

std::string state_of(const Scene& scene) {
    return rig::concat("clip ", std::quoted(scene.crowd.clip().name), scene.paused ? " | paused" : "",
                       scene.shadows ? "" : " | no shadows",
                       scene.crowd.props_dropped() ? " | props dropped" : "");
}

Stats play(const rig::Model& model, ClipIndex clip, const Options& options) {
    Scene scene = naming_model(options, [&] { return Scene(model, clip, options); });
    const auto window = options.headless ? nullptr : std::make_unique<app::Window>(options.size);
    const std::unique_ptr<Renderer> renderer = options.no_draw
                                                   ? std::make_unique<BlindRenderer>(scene)
                                                   : make_vulkan_renderer(scene, window.get(), options);
    say(rig::concat(options.count, options.count == 1 ? " character, " : " characters, ", model.rest.size(),
                    " joints each, ", to_string(options.mode), ", on ", renderer->device_name(), ", among ",
                    scene.park.prop_count, " props"));
    if (window) say(app::key_help);

    Stats stats, warm_up;
    const auto finish = [&] {
        stats.skip();
        renderer->finish();
        stats.lap(app::Phase::waiting);
    };
    for (std::uint64_t frame = 0; frame != options.frame_limit(); ++frame) {
        const std::optional<app::Input> input = window ? window->poll() : app::Input();
        if (!input) break;
        if (window) apply(*input, scene);
        // The first frames compile shaders and upload everything, which would swamp the means of a short run.
        if (frame == frames_in_flight) {
            finish();
            warm_up = stats;
        }
        run_frame(scene, *renderer, input->seconds, stats);
        if (window) window->show(scene.crowd.mode(), stats, state_of(scene));
    }
    finish();

    if (!options.screenshot.empty() && !options.no_draw) {
        rig::write_file(options.screenshot, renderer->screenshot_png());
        say("Wrote " + options.screenshot);
    }
    return stats.since(warm_up);
}

void compare(const rig::Model& model, ClipIndex clip, Options options, bool drawn) {
    options.no_draw = !drawn;
    std::array<Stats, app::modes.size()> runs;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        options.mode = app::modes[i];
        runs[i] = play(model, clip, options);
    }
    const bool animated =
        clip && !options.time && model.clips[*clip].duration > 0 && !model.clips[*clip].tracks.empty();
    app::print_comparison(runs, drawn, animated);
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
    const rig::Model model = options.model.empty() ? rig::make_walker() : rig::load_model(options.model);
    for (const std::string& output : {options.screenshot, options.dump_pose}) {
        if (!output.empty()) app::check_output(output, model.files);
    }
    ClipIndex clip = model.clips.empty() ? ClipIndex() : 0;
    if (options.clip)
        clip = naming_model(options, [&] { return rig::find_clip(model.clips, *options.clip); });

    for (const std::string& warning : options.warnings) complain("warning: " + warning);
    if (!clip && options.time) complain("warning: --time is ignored by a character with no clip playing");
    for (const std::string& warning : model.warnings) complain("warning: " + options.model + ": " + warning);

    if (!options.dump_pose.empty()) {
        rig::write_file(options.dump_pose,
                        naming_model(options, [&] { return dump_pose(model, clip, options); }));
        return;
    }
    say(rig::concat("Playing ", clip ? rig::concat(std::quoted(model.clips[*clip].name)) : "the rest pose",
                    ". Clips: ", model.clips.empty() ? "none" : rig::list_clips(model.clips)));
    if (options.compare) {
        compare(model, clip, options, false);
        if (!options.no_draw) {
            say("");
            compare(model, clip, options, true);
        }
    } else if (const Stats stats = play(model, clip, options); stats.frames > 0) {
        app::print_summary(stats);
    }
    rig::require(app::validation_messages == 0, "the validation layer sent ", app::validation_messages.load(),
                 " messages");
}

}  // namespace
}  // namespace shadows

int main(int argc, char** argv) {
    try {
        if (const auto options = app::parse_options(argc, argv)) shadows::run(*options);
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        shadows::complain(error.what());
        return EXIT_FAILURE;
    }
}
