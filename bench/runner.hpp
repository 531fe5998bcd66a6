#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>

#include "workloads.hpp"

namespace bench {

/// Registers the workloads with Google Benchmark, and owns their scenes. It must outlive the run.
class Runner {
public:
    /// Registers WORKLOAD/CONTENDER/MODE once for each round. The contenders take turns, so a slow spell of
    /// the machine affects them all alike. Each round is shuffled, so none always inherits the same caches.
    Runner(const std::vector<Workload>& workloads, int rounds);

    /// The benchmarks whose matrices differed from those of the contender named "reference".
    const std::set<std::string>& wrong() const { return wrong_; }

private:
    /// A workload with its scene and expected results. Both are made on first use, to keep a filtered run
    /// quick.
    struct Stage {
        Workload workload;
        std::optional<Scene> scene{};
        std::map<Kind, std::vector<glm::mat4>> expected{};

        bool is_right(Kind kind, const std::vector<glm::mat4>& results);
    };

    /// Workloads that share their rounds.
    using Group = std::vector<Stage*>;

    /// One mode of one contender, on one workload.
    struct Turn {
        Stage* stage;
        const Entry* entry;

        bool operator==(const Turn&) const = default;
    };

    static std::vector<Turn> turns_of(const Group& group, int round);
    void add_turn(Turn turn, int batch);
    bool measure(benchmark::State& state, Turn turn, int batch);
    bool measure_frames(benchmark::State& state, Turn turn);
    static bool measure_once(benchmark::State& state, Turn turn);

    std::deque<Stage> stages_;
    std::set<std::string> wrong_;

    // A batch is the rounds of one group in one pass. To save memory, only the running batch has jobs.
    int running_batch_ = -1;
    std::map<std::pair<const Stage*, const Entry*>, std::unique_ptr<Job>> jobs_;
    Turn warmed_up_{};
    double allocations_per_step_ = 0;
    std::vector<std::uint64_t> flushed_;
};

}  // namespace bench
