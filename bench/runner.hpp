#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "workloads.hpp"

namespace bench {

/// Ties workloads to Google Benchmark, and owns their scenes. It must outlive the run.
class Runner {
public:
    /// Registers WORKLOAD/CONTENDER/MODE for each entry that fits, once for each round. A workload's entries
    /// take turns, so that a spell in which the machine is slow falls on all of them alike.
    Runner(const std::vector<Workload>& workloads, int rounds);

    /// The benchmarks whose matrices differed from those of the entry named "reference".
    const std::set<std::string>& wrong() const { return wrong_; }

private:
    /// The scene and its right results are made on first use, so that a filtered run is quick.
    struct Stage {
        Workload workload;
        std::optional<Scene> scene{};
        std::map<Kind, std::vector<glm::mat4>> expected{};

        bool is_right(Kind kind, const std::vector<glm::mat4>& results);
    };

    void add_round(Stage& stage, int pass, int round);
    bool measure(benchmark::State& state, const Entry& entry, Stage& stage, int pass);
    bool measure_frames(benchmark::State& state, const Entry& entry, Stage& stage);
    static bool measure_once(benchmark::State& state, const Entry& entry, Stage& stage);

    std::deque<Stage> stages_;
    std::set<std::string> wrong_;

    // Only the jobs of one workload's pass are alive at a time.
    std::pair<const Stage*, int> live_{};
    std::map<const Entry*, std::unique_ptr<Job>> jobs_;
    const Entry* warm_ = nullptr;
    double allocations_per_step_ = 0;
    std::vector<std::uint64_t> flushed_;
};

}  // namespace bench
