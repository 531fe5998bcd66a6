#include "runner.hpp"

#include <algorithm>

namespace bench {
namespace {

/// Takes a job far enough for a stale or missing matrix to show.
std::vector<glm::mat4> warm_up(Job& job, Kind kind) {
    for (int step = 0; step < (runs_once(kind) ? 1 : 3); ++step) job.step();
    return job.results();
}

}  // namespace

bool agree(std::span<const glm::mat4> actual, std::span<const glm::mat4> expected) {
    return std::ranges::equal(actual, expected, [](const glm::mat4& a, const glm::mat4& b) {
        float error = 0, size = 0;
        for (int column = 0; column < 4; ++column) {
            error += glm::distance(a[column], b[column]);
            size += glm::length(b[column]);
        }
        return error < 1e-3F * size;
    });
}

void Runner::add(const Workload& workload) {
    Stage& stage = stages_.emplace_back(Stage{workload});
    for (const Entry& entry : entries()) {
        const bool invited =
            workload.contenders.empty() || std::ranges::count(workload.contenders, entry.contender) != 0;
        if (entry.kind != workload.kind || entry.contender == "reference" || !invited) continue;
        if (entry.contender == "Ogre" && workload.has_shear)
            continue;  // It drops shear, and would fail the check.

        const std::string name = workload.name + "/" + entry.contender + "/" + entry.mode;
        auto* const registered =
            benchmark::RegisterBenchmark(name.c_str(), [this, name, &entry, &stage](benchmark::State& state) {
                if (measure(state, name, entry, stage)) return;
                state.SkipWithError("the matrices differ from the double-precision reference");
                wrong_.insert(name);
            });
        if (runs_once(entry.kind)) registered->Iterations(1);
        if (entry.kind == Kind::animate_parallel) registered->UseRealTime();
    }
}

void Runner::prepare(Stage& stage) {
    const Scene& scene = stage.scene.emplace(stage.workload.make_scene());
    for (const Entry& entry : entries())
        if (entry.contender == "reference" && entry.kind == stage.workload.kind)
            stage.expected = warm_up(*entry.start(scene), entry.kind);
}

/// Whether the results were right.
bool Runner::measure(benchmark::State& state, const std::string& name, const Entry& entry, Stage& stage) {
    if (!stage.scene) prepare(stage);
    const bool once = runs_once(entry.kind);
    if (once || live_name_ != name) {
        live_name_.clear();
        live_job_.reset();
        live_job_ = entry.start(*stage.scene);
        // The floor is a yardstick: it moves the bytes and computes nothing.
        if (!once && !agree(warm_up(*live_job_, entry.kind), stage.expected) && entry.contender != "floor")
            return false;
        live_name_ = name;
    }
    for ([[maybe_unused]] auto iteration : state) live_job_->step();
    state.counters["nodes"] = static_cast<double>(once ? stage.scene->leaves.size() : stage.scene->size());
    return !once || agree(live_job_->results(), stage.expected);
}

}  // namespace bench
