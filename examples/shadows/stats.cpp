#include "shadows/stats.hpp"

#include <cstdio>
#include <numeric>
#include <utility>

namespace shadows {

void Stats::lap(Phase phase) {
    const Clock::time_point start = std::exchange(mark_, Clock::now());
    milliseconds_[static_cast<std::size_t>(phase)] +=
        std::chrono::duration<double, std::milli>(mark_ - start).count();
}

void Stats::count_frame(std::size_t uploaded_matrices) {
    ++frames_;
    matrices_ += uploaded_matrices;
}

double Stats::cpu_milliseconds() const {
    return mean(std::accumulate(milliseconds_.begin(), milliseconds_.end() - 1, 0.0));
}

Stats Stats::since(const Stats& earlier) const {
    Stats recent = *this;
    for (std::size_t i = 0; i < milliseconds_.size(); ++i)
        recent.milliseconds_[i] -= earlier.milliseconds_[i];
    recent.frames_ -= earlier.frames_;
    recent.matrices_ -= earlier.matrices_;
    return recent;
}

void print_summary(const Stats& stats) {
    std::printf(
        "%.1f fps over %zu timed frames. CPU ms a frame: sampling %.3f, transforms %.3f, upload %.3f. "
        "Matrices uploaded a frame: %.0f\n",
        stats.fps(), stats.frames(), stats.milliseconds(Phase::sampling),
        stats.milliseconds(Phase::transforms), stats.milliseconds(Phase::upload), stats.matrices());
}

void print_comparison(const std::array<Stats, 3>& runs) {
    const auto& [eager, lazy, packed] = runs;
    const auto row = [&](const char* name, int decimals, auto value) {
        std::printf("%-20s", name);
        for (const Stats& run : runs) std::printf("%11.*f", decimals, value(run));
        std::printf("\n");
    };
    const auto time_of = [](Phase phase) {
        return [=](const Stats& run) { return run.milliseconds(phase); };
    };
    std::printf("\n%-20s%11s%11s%11s\n", "per frame", "eager", "lazy", "packed");
    row("sampling ms", 3, time_of(Phase::sampling));
    row("transforms ms", 3, time_of(Phase::transforms));
    row("upload ms", 3, time_of(Phase::upload));
    row("matrices uploaded", 0, [](const Stats& run) { return run.matrices(); });
    row("all CPU work ms", 3, [](const Stats& run) { return run.cpu_milliseconds(); });
    row("waiting for GPU ms", 3, time_of(Phase::waiting));
    row("fps", 1, [](const Stats& run) { return run.fps(); });

    std::printf(
        "\nWhole frame, against eager: lazy %.2fx, packed %.2fx. CPU work alone: lazy %.2fx, packed %.2fx.\n",
        lazy.fps() / eager.fps(), packed.fps() / eager.fps(),
        eager.cpu_milliseconds() / lazy.cpu_milliseconds(),
        eager.cpu_milliseconds() / packed.cpu_milliseconds());
    const double waiting = lazy.milliseconds(Phase::waiting) * lazy.fps() / 10;
    std::printf("The CPU waits for %.0f%% of a lazy frame, so %s sets the frame rate.\n", waiting,
                waiting > 25 ? "the rasteriser, not the CPU," : "the CPU");
}

}  // namespace shadows
