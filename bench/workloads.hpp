#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "jobs.hpp"

namespace bench {

struct Workload {
    std::string name;
    Kind kind;
    std::function<Scene()> make_scene;
    std::vector<std::string> contenders{};  ///< Empty for all that take this kind.
    bool has_shear = false;
};

/// The standard workloads, and a crowd of each glTF model. `divisor` shrinks the scenes.
/// Throws `std::runtime_error` if a model does not load.
std::vector<Workload> make_workloads(const std::vector<std::string>& model_paths, std::size_t divisor);

}  // namespace bench
