#include <cstdio>

#include "shadows/frame.hpp"

namespace shadows {

void compare_modes(Scene& scene, std::optional<std::uint64_t> rounds) {
    using app::Cost;
    using Runs = std::array<app::Stats, app::modes.size()>;
    BlindRenderer renderer(scene);
    std::vector<char> traffic(std::size_t{128} << 20);
    Runs warm, cold;
    app::Stats warm_up;
    std::size_t round = 0;
    // The modes take turns, so that whatever else the machine does slows all three alike.
    app::Stopwatch watch;
    for (double time = 0; rounds ? round < *rounds : round < 3 || time < 3e6; ++round, time += watch.lap()) {
        for (const Mode mode : app::modes) {
            scene.crowd.set_mode(mode);
            for (int i = 0; i < 30; ++i) run_frame(scene, renderer, 1 / 60.f, i < 15 ? warm_up : warm[mode]);
            for (std::size_t i = 0; i < traffic.size(); i += 64) static_cast<volatile char&>(traffic[i]) = 1;
            run_frame(scene, renderer, 1 / 60.f, cold[mode]);
        }
    }

    const auto row = [](const char* name, int decimals, const auto& value) {
        std::printf("%-36s%10.*f%10.*f%10.*f\n", name, decimals, value(Mode::eager), decimals,
                    value(Mode::lazy), decimals, value(Mode::packed));
    };
    const auto medians = [](const Runs& runs, auto figure) {
        return [&runs, figure](Mode mode) { return runs[mode].median(figure); };
    };
    const auto computed = [&](Mode mode) {
        return warm[mode].median([&](const Cost& cost) { return cost.computed[mode]; });
    };
    std::printf("\nA frame's medians over %zu rounds, without drawing.\n", round);
    std::printf("%46s%10s%10s\n", "eager", "lazy", "packed");
    row("matrices computed", 0, computed);
    row("matrices uploaded", 0, medians(warm, &Cost::uploaded));
    for (const Runs* runs : {&warm, &cold}) {
        std::puts(runs == &warm ? "Warm caches, microseconds" : "Cold caches, microseconds");
        const auto transforms = medians(*runs, &Cost::all_transforms);
        const auto work = medians(*runs, &Cost::work);
        row("  sampling and solving", 1,
            medians(*runs, [](const Cost& cost) { return cost.sampling + cost.solving; }));
        row("  writes and palettes", 1, transforms);
        row("  the park", 1, medians(*runs, &Cost::park));
        row("  in all", 1, work);
        if (computed(Mode::eager) == 0) continue;
        row("  times as fast: writes and palettes", 2,
            [&](Mode mode) { return transforms(Mode::eager) / transforms(mode); });
        row("  times as fast: in all", 2, [&](Mode mode) { return work(Mode::eager) / work(mode); });
    }
    Cost counts;
    for (const Mode mode : app::modes) {
        std::printf("\n%s: %s", to_string(mode), explain(mode));
        counts.computed[mode] = static_cast<std::size_t>(computed(mode));
    }
    std::printf("\n%s\n", counts.verdict());
}

}  // namespace shadows
