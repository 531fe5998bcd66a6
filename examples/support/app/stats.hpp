#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <functional>
#include <utility>

#include "app/options.hpp"

namespace app {

/// What one frame took. Times are in microseconds.
struct Cost {
    double sampling = 0, solving = 0, park = 0, commands = 0;
    double waiting = 0;                  ///< Time spent waiting for the GPU and the display.
    std::array<double, 3> transforms{};  ///< For each mode: writing the joints, and storing their matrices.
    std::array<std::size_t, 3> computed{};  ///< For each mode: how many matrices that computed.
    std::size_t uploaded = 0;

    double all_transforms() const { return transforms[0] + transforms[1] + transforms[2]; }
    double work() const { return sampling + solving + all_transforms() + park + commands; }
    double fps() const { return 1e6 / (work() + waiting); }

    /// A sentence that explains the counts. It needs those of both the eager and the lazy mode.
    const char* verdict() const {
        if (computed[eager] == 0) return "Nothing is written, so nothing is computed.";
        return computed[eager] > computed[lazy] ? "Eager computes a joint again for each write above it."
                                                : "No write is below another, so lazy has nothing to save.";
    }
};

class Stopwatch {
public:
    /// Microseconds since the last lap.
    double lap() {
        const auto start = std::exchange(mark_, std::chrono::steady_clock::now());
        return std::chrono::duration<double, std::micro>(mark_ - start).count();
    }

private:
    std::chrono::steady_clock::time_point mark_ = std::chrono::steady_clock::now();
};

/// The costs of the latest thousand frames.
struct Stats {
    std::deque<Cost> frames;

    Cost& add(const Cost& cost) {
        if (frames.size() == 1000) frames.pop_front();
        return frames.emplace_back(cost);
    }

    /// The median of `figure` over the last `count` frames. `figure` is a member of `Cost`, or a function
    /// that takes one. There must be at least one frame.
    double median(const auto& figure, std::ptrdiff_t count = PTRDIFF_MAX) const {
        std::vector<double> values;
        for (auto cost = frames.end() - std::min(count, std::ssize(frames)); cost != frames.end(); ++cost)
            values.push_back(static_cast<double>(std::invoke(figure, *cost)));
        std::ranges::sort(values);
        return values[values.size() / 2];
    }
};

}  // namespace app
