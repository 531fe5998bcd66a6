#include "runner.hpp"

#include <algorithm>
#include <chrono>
#include <random>
#include <utility>

#include "allocations.hpp"

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// A long run makes several passes over the workloads, with new jobs in each. So no ratio depends on one
/// moment, or on where one allocation happened to lie.
constexpr int rounds_per_pass = 12;

constexpr double seconds_per_turn = 0.003;

/// These contenders take several times as long as the rest, so fewer rounds are enough to rank them.
bool is_far_behind(const std::string& contender) {
    return contender == "Ogre" || contender == "OSG" || contender == "heap" || contender == "scan";
}

/// Whether each matrix is within `tolerance` of the expected one, relative to its size.
bool agree(const std::vector<glm::mat4>& actual, const std::vector<glm::mat4>& expected, float tolerance) {
    return std::ranges::equal(actual, expected, [=](const glm::mat4& a, const glm::mat4& b) {
        float error = 0, size = 0;
        for (int column = 0; column < 4; ++column) {
            error += glm::distance(a[column], b[column]);
            size += glm::length(b[column]);
        }
        return error < tolerance * size;
    });
}

/// Runs enough steps for a stale or missing matrix to show, and returns the results.
std::vector<glm::mat4> first_results(Job& job, Kind kind) {
    for (int step = 0; step < (runs_once(kind) ? 1 : 3); ++step) job.step();
    return job.results();
}

/// Steps until the job's data are back in the caches and its threads are awake. Returns the allocations per
/// step.
double warm_up(Job& job, Clock::duration time) {
    double steps = 0;
    start_counting();
    for (const auto end = Clock::now() + time; steps == 0 || Clock::now() < end; ++steps) job.step();
    return static_cast<double>(stop_counting().count) / steps;
}

/// A large world touches different nodes in each frame, so its data take many frames to return to the caches.
Clock::duration warming_time(Kind kind) {
    const bool is_large =
        kind == Kind::move || kind == Kind::rollback || kind == Kind::frame || is_parallel(kind);
    return is_large ? 25ms : 4ms;
}

/// Changes one word in each cache line. A plain fill might use stores that bypass the caches, and evict
/// nothing.
void flush_caches(std::vector<std::uint64_t>& memory) {
    for (std::size_t i = 0; i < memory.size(); i += 8) ++memory[i];
    benchmark::ClobberMemory();
}

/// The number of nodes, joints or calls that a step's time is divided by.
std::size_t units(const Scene& scene, Kind kind) {
    if (kind == Kind::ik || kind == Kind::reach) return scene.turns;
    return scene.subjects.empty() ? scene.size() : scene.subjects.size();
}

}  // namespace

bool Runner::Stage::is_right(Kind kind, const std::vector<glm::mat4>& results) {
    for (const Entry& entry : entries())
        if (entry.contender == "reference" && entry.kind == kind && !expected.contains(kind))
            expected[kind] = first_results(*entry.start(*scene), kind);
    // The whole frame's nodes move only a little in a tick, so a stale matrix is close to the right one.
    return agree(results, expected.at(kind), kind == Kind::frame ? 1e-4F : 1e-3F);
}

Runner::Runner(const std::vector<Workload>& workloads, int rounds) {
    std::vector<Group> groups;
    for (const Workload& workload : workloads) {
        if (!workload.joins_previous) groups.emplace_back();
        groups.back().push_back(&stages_.emplace_back(Stage{workload}));
    }
    std::mt19937 engine(1);
    int batch = 0;
    for (int first = 0; first < rounds; first += rounds_per_pass) {
        const int pass_length = std::min(rounds - first, rounds_per_pass);
        for (const Group& group : groups) {
            // A short run has no rounds to spare.
            const int stride = rounds > rounds_per_pass ? group.front()->workload.stride : 1;
            for (int round = 0; round * stride < pass_length; ++round) {
                std::vector<Turn> turns = turns_of(group, round);
                std::ranges::shuffle(turns, engine);
                for (const Turn& turn : turns) add_turn(turn, batch);
            }
            ++batch;
        }
    }
}

std::vector<Runner::Turn> Runner::turns_of(const Group& group, int round) {
    std::vector<Turn> turns;
    for (Stage* const stage : group) {
        const Workload& workload = stage->workload;
        for (const std::string& contender : workload.contenders) {
            if (is_far_behind(contender) && round % 3 != 0) continue;
            for (const Entry& entry : entries())
                if (entry.contender == contender && std::ranges::count(workload.kinds, entry.kind) != 0)
                    turns.push_back({stage, &entry});
        }
    }
    return turns;
}

void Runner::add_turn(Turn turn, int batch) {
    const Workload& workload = turn.stage->workload;
    const Entry& entry = *turn.entry;
    const std::string name = workload.name + "/" + entry.contender + "/" + entry.mode;
    const auto run = [this, name, turn, batch](benchmark::State& state) {
        if (!wrong_.contains(name) && measure(state, turn, batch)) return;
        state.SkipWithError("the matrices differ from the double-precision reference");
        wrong_.insert(name);
    };
    auto* const registered = benchmark::RegisterBenchmark(name.c_str(), run);
    if (is_parallel(entry.kind)) registered->UseRealTime();
    // The whole frame runs a tick in every other step, so its counts have to be even.
    if (workload.flushed_bytes != 0) {
        registered->Iterations(2)->UseManualTime();
    } else if (runs_once(entry.kind)) {
        registered->Iterations(1);
    } else if (entry.kind == Kind::frame) {
        registered->Iterations(4);
    } else {
        registered->MinTime(seconds_per_turn);
    }
}

/// Returns whether the results were right, as do the two functions that it calls.
bool Runner::measure(benchmark::State& state, Turn turn, int batch) {
    if (std::exchange(running_batch_, batch) != batch) {
        jobs_.clear();
        warmed_up_ = {};
    }
    Stage& stage = *turn.stage;
    const Kind kind = turn.entry->kind;
    if (!stage.scene) stage.scene = stage.workload.make_scene();
    state.counters["nodes"] = static_cast<double>(units(*stage.scene, kind));
    return runs_once(kind) ? measure_once(state, turn) : measure_frames(state, turn);
}

bool Runner::measure_frames(benchmark::State& state, Turn turn) {
    Stage& stage = *turn.stage;
    const Entry& entry = *turn.entry;
    std::unique_ptr<Job>& job = jobs_[{turn.stage, turn.entry}];
    if (!job) {
        job = entry.start(*stage.scene);
        if (!stage.is_right(entry.kind, first_results(*job, entry.kind))) return false;
    }
    const bool cold = stage.workload.flushed_bytes != 0;
    // Google Benchmark calls this several times in a row to choose an iteration count. Only the first call
    // warms up.
    if (std::exchange(warmed_up_, turn) != turn)
        allocations_per_step_ = warm_up(*job, cold ? 0ms : warming_time(entry.kind));
    state.counters["allocations"] = allocations_per_step_;
    if (const auto bytes = job->bytes_held()) state.counters["bytes"] = static_cast<double>(*bytes);

    Job& timed = *job;
    if (!cold) {
        for ([[maybe_unused]] auto iteration : state) timed.step();
        return true;
    }
    flushed_.resize(stage.workload.flushed_bytes / sizeof flushed_[0]);
    for ([[maybe_unused]] auto iteration : state) {
        flush_caches(flushed_);
        // The flush evicted the clock's code and data too, so read it once before timing.
        auto start = Clock::now();
        benchmark::DoNotOptimize(start);
        start = Clock::now();
        timed.step();
        state.SetIterationTime(std::chrono::duration<double>(Clock::now() - start).count());
    }
    return true;
}

bool Runner::measure_once(benchmark::State& state, Turn turn) {
    Stage& stage = *turn.stage;
    const Entry& entry = *turn.entry;
    const std::unique_ptr<Job> job = entry.start(*stage.scene);
    if (entry.kind == Kind::build) start_counting();
    for ([[maybe_unused]] auto iteration : state) job->step();
    if (entry.kind == Kind::build) state.counters["bytes"] = static_cast<double>(stop_counting().bytes);
    return stage.is_right(entry.kind, job->results());
}

}  // namespace bench
