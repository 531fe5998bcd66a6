#include <cstdio>
#include <cstdlib>

#include "rig/files.hpp"
#include "rig/pose_json.hpp"
#include "rig/text.hpp"
#include "shadows/gpu/renderer.hpp"
#include "shadows/gpu/validation.hpp"
#include "shadows/outputs.hpp"
#include "shadows/window.hpp"

namespace shadows {
namespace {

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

Stats play(const rig::Model& model, const Options& options) {
    Scene scene = naming_model(options, [&] { return Scene(model, options); });
    const auto window = options.headless ? nullptr : std::make_unique<Window>(options.size);
    Renderer renderer(scene, window.get(), options);
    std::printf("%u %s, %zu joints each, %s, on %s\n", options.count,
                options.count == 1 ? "character" : "characters", model.rest.size(), to_string(options.mode),
                renderer.device_name().c_str());
    if (window) std::puts(key_help);
    std::fflush(stdout);

    Stats stats, warm_up;
    for (std::uint64_t frame = 0; frame != options.frames; ++frame) {
        if (window && !window->poll(scene)) break;
        // The first frames compile shaders and upload everything, which would swamp the means of a short run.
        if (frame == frames_in_flight) {
            renderer.finish(stats);
            warm_up = stats;
        }
        stats.skip();
        scene.crowd.animate(window ? window->step_seconds() : 1 / 60.f, stats);
        renderer.draw(stats);
        if (window) window->show(scene, stats);
    }
    renderer.finish(stats);
    if (!options.screenshot.empty()) {
        rig::write_file(options.screenshot, renderer.screenshot_png());
        std::printf("Wrote %s\n", rig::printable(options.screenshot).c_str());
    }
    return stats.since(warm_up);
}

void run(Options options) {
    const rig::Model model = options.model.empty() ? rig::make_walker() : rig::load_model(options.model);
    for (const std::string& output : {options.screenshot, options.dump_pose}) {
        if (!output.empty()) check_output(output, {options.model});
    }
    const auto clip = naming_model(options, [&] { return choose_clip(model, options.clip); });
    for (const std::string& warning : model.warnings) complain("warning: " + options.model + ": " + warning);

    if (!options.dump_pose.empty()) {
        const auto pose = [&] {
            const rig::Clip& played = clip ? model.clips[*clip] : rig::rest_pose;
            const double time = options.time.value_or(0);
            return rig::pose_json(
                model, options.model, clip, time,
                rig::model_matrices(model, played, rig::clamp_time(played, time), options.mode));
        };
        rig::write_file(options.dump_pose, naming_model(options, pose));
    } else if (options.compare) {
        std::array<Stats, rig::modes.size()> runs;
        for (std::size_t i = 0; i < runs.size(); ++i) {
            options.mode = rig::modes[i];
            runs[i] = play(model, options);
        }
        print_comparison(runs);
    } else {
        const Stats stats = play(model, options);
        if (stats.frames() > 0) print_summary(stats);
    }
    rig::require(validation_messages == 0, "the validation layer sent ", validation_messages.load(),
                 " messages");
}

}  // namespace
}  // namespace shadows

int main(int argc, char** argv) {
    try {
        if (const auto options = shadows::parse_options(argc, argv)) shadows::run(*options);
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        shadows::complain(error.what());
        return EXIT_FAILURE;
    }
}
