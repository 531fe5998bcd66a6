#pragma once

#include <array>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <utility>

namespace app {

/// What a frame's time goes on. `sampling` includes blending; `commands` is recording them; `waiting` is for
/// the GPU and the display.
enum class Phase { sampling, solving, transforms, upload, commands, waiting };

/// Running totals over some frames.
class Stats {
public:
    /// Charges the time since the last lap to `phase`.
    void lap(Phase phase) {
        const Clock::time_point start = std::exchange(mark_, Clock::now());
        totals_[static_cast<std::size_t>(phase)] +=
            std::chrono::duration<double, std::milli>(mark_ - start).count();
    }
    void skip() { mark_ = Clock::now(); }  ///< Charges it to nothing.

    /// Means per frame.
    double milliseconds(Phase phase) const { return mean(totals_[static_cast<std::size_t>(phase)]); }
    double cpu_milliseconds() const { return mean(std::accumulate(totals_.begin(), totals_.end() - 1, 0.0)); }
    double matrices() const { return mean(static_cast<double>(uploads)); }
    double fps() const { return 1000 / (cpu_milliseconds() + milliseconds(Phase::waiting)); }

    /// The frames counted since `earlier`, a copy of this.
    Stats since(const Stats& earlier) const {
        Stats recent = *this;
        for (std::size_t i = 0; i < totals_.size(); ++i) recent.totals_[i] -= earlier.totals_[i];
        recent.frames -= earlier.frames;
        recent.uploads -= earlier.uploads;
        return recent;
    }

    std::size_t frames = 0, uploads = 0;

private:
    using Clock = std::chrono::steady_clock;
    double mean(double total) const { return total / static_cast<double>(frames); }

    Clock::time_point mark_ = Clock::now();
    std::array<double, 6> totals_{};
};

inline void print_summary(const Stats& stats) {
    using enum Phase;
    std::printf(
        "%.1f fps over %zu timed frames. CPU ms a frame: sampling %.3f, transforms %.3f, upload %.3f, "
        "solving %.3f, commands %.3f, in all %.3f. Matrices uploaded a frame: %.0f\n",
        stats.fps(), stats.frames, stats.milliseconds(sampling), stats.milliseconds(transforms),
        stats.milliseconds(upload), stats.milliseconds(solving), stats.milliseconds(commands),
        stats.cpu_milliseconds(), stats.matrices());
}

/// One run in each mode. The ratios follow if joints were `animated`.
inline void print_comparison(const std::array<Stats, 3>& runs, bool drawn, bool animated) {
    using enum Phase;
    const auto& [eager, lazy, packed] = runs;
    const auto row = [&](const char* name, int decimals, auto value) {
        std::printf("%-20s", name);
        for (const Stats& run : runs) std::printf("%11.*f", decimals, value(run));
        std::printf("\n");
    };
    const auto time_of = [](Phase phase) {
        return [=](const Stats& run) { return run.milliseconds(phase); };
    };
    std::printf("\n%-20s%11s%11s%11s\n", drawn ? "per frame" : "per frame, undrawn", "eager", "lazy",
                "packed");
    row("sampling ms", 3, time_of(sampling));
    row("solving ms", 3, time_of(solving));
    row("transforms ms", 3, time_of(transforms));
    row("upload ms", 3, time_of(upload));
    row("matrices uploaded", 0, [](const Stats& run) { return run.matrices(); });
    if (drawn) row("commands ms", 3, time_of(commands));
    row("all CPU work ms", 3, [](const Stats& run) { return run.cpu_milliseconds(); });
    if (drawn) {
        row("waiting for GPU ms", 3, time_of(waiting));
        row("fps", 1, [](const Stats& run) { return run.fps(); });
    }

    const double lazy_gain = eager.cpu_milliseconds() / lazy.cpu_milliseconds();
    const double packed_gain = eager.cpu_milliseconds() / packed.cpu_milliseconds();
    if (!animated) {
        std::printf(
            "\nThe modes differ only in the joints, where nothing is animated, so there is no ratio.\n");
    } else if (!drawn) {
        std::printf("\nThe CPU's whole frame, against eager: lazy %.2fx, packed %.2fx.\n", lazy_gain,
                    packed_gain);
    } else {
        std::printf("\nWhole frame, against eager: lazy %.2fx, packed %.2fx. ", lazy.fps() / eager.fps(),
                    packed.fps() / eager.fps());
        std::printf("CPU work alone: lazy %.2fx, packed %.2fx.\n", lazy_gain, packed_gain);
        const double idle = lazy.milliseconds(waiting) * lazy.fps() / 10;
        std::printf("The CPU waits for %.0f%% of a lazy frame, so %s sets the frame rate.\n", idle,
                    idle > 25 ? "the rasteriser, not the CPU," : "the CPU");
    }
}

}  // namespace app
