#pragma once

#include <array>
#include <chrono>
#include <cstddef>

namespace shadows {

/// What a frame's time goes on. `commands` is recording them; `waiting` is for the GPU and the display.
enum class Phase { sampling, transforms, upload, commands, waiting };

/// Running totals over some frames.
class Stats {
public:
    /// Charges the time since the last lap to `phase`.
    void lap(Phase phase);
    /// Charges it to nothing.
    void skip() { mark_ = Clock::now(); }

    void count_frame(std::size_t uploaded_matrices);
    std::size_t frames() const { return frames_; }

    /// Means per frame.
    double milliseconds(Phase phase) const { return mean(milliseconds_[static_cast<std::size_t>(phase)]); }
    double cpu_milliseconds() const;  ///< All but the waiting.
    double matrices() const { return mean(static_cast<double>(matrices_)); }
    double fps() const { return 1000 / (cpu_milliseconds() + milliseconds(Phase::waiting)); }

    /// The frames counted since `earlier`, a copy of this.
    Stats since(const Stats& earlier) const;

private:
    using Clock = std::chrono::steady_clock;
    double mean(double total) const { return total / static_cast<double>(frames_); }

    Clock::time_point mark_ = Clock::now();
    std::array<double, 5> milliseconds_{};
    std::size_t frames_ = 0, matrices_ = 0;
};

void print_summary(const Stats& stats);

/// A table of one run in each of `rig::modes`, the whole-frame ratios, and what limits the frame rate.
void print_comparison(const std::array<Stats, 3>& runs);

}  // namespace shadows
