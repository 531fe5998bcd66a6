#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "job.hpp"

namespace bench {

struct Workload {
    std::string name;
    std::vector<Kind> kinds;
    std::function<Scene()> make_scene;
    std::vector<std::string> contenders;  ///< Those that are not installed are left out.
    int stride = 1;                       ///< A long run gives it one round out of this many.
    std::size_t flushed_bytes = 0;        ///< Written before each step, to make the caches cold.
    bool joins_previous = false;  ///< Shares the previous workload's rounds, so that their times compare.
};

/// The scenes' sizes are divided by `divisor`.
std::vector<Workload> standard_workloads(std::size_t divisor);

/// A crowd of each glTF model. Throws `std::runtime_error` if a model does not load.
std::vector<Workload> model_workloads(const std::vector<std::string>& paths, std::size_t divisor);

}  // namespace bench
