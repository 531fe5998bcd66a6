#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "workloads.hpp"

namespace bench {

/// Whether each matrix equals the expected one to float's rounding through a long chain.
bool agree(std::span<const glm::mat4> actual, std::span<const glm::mat4> expected);

/// Ties workloads to Google Benchmark, and owns their scenes. It must outlive the run.
class Runner {
public:
    /// Registers WORKLOAD/CONTENDER/MODE for each entry that fits.
    void add(const Workload& workload);

    /// The benchmarks whose matrices differed from those of the entry named "reference".
    const std::set<std::string>& wrong() const { return wrong_; }

private:
    /// The scene and its right results are made on first use, so that a filtered run is quick.
    struct Stage {
        Workload workload;
        std::optional<Scene> scene{};
        std::vector<glm::mat4> expected{};
    };

    static void prepare(Stage& stage);
    bool measure(benchmark::State& state, const std::string& name, const Entry& entry, Stage& stage);

    std::deque<Stage> stages_;
    std::set<std::string> wrong_;

    // One job is alive at a time. It is kept while Google Benchmark calls again to settle the iteration
    // count.
    std::string live_name_;
    std::unique_ptr<Job> live_job_;
};

}  // namespace bench
