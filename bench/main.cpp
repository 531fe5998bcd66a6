#include <algorithm>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include <sloth/pose.hpp>
#include <sloth/transform.hpp>

#include "runner.hpp"

namespace {

void print_help() {
    std::cout << "sloth_bench [MODEL.gltf|.glb ...] [--small] [Google Benchmark's flags]\n"
                 "  Each model adds a crowd of it. --small shrinks the scenes a hundredfold, to check "
                 "results quickly.\n\n";
    benchmark::PrintDefaultHelp();
}

void describe_build() {
    benchmark::AddCustomContext("compiler", SLOTH_BENCH_COMPILER);
    benchmark::AddCustomContext("node_bytes", std::to_string(sizeof(sloth::Transform<float>)));
    std::string fastest;
    sloth::detail::for_each_backend<float>([&](const char* name, const auto&) { fastest = name; });
    benchmark::AddCustomContext("pose_kernels", fastest);
}

}  // namespace

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv, print_help);
    std::vector<std::string> models(argv + 1, argv + argc);
    const bool small = std::erase(models, "--small") != 0;
    for (const std::string& model : models)
        if (model.starts_with("--")) throw std::runtime_error("unknown option " + model + "; see --help");

    bench::Runner runner;
    for (const bench::Workload& workload : bench::make_workloads(models, small ? 100 : 1))
        runner.add(workload);
    describe_build();
    if (benchmark::RunSpecifiedBenchmarks() == 0) return 1;
    for (const std::string& name : runner.wrong())
        std::cerr << "sloth_bench: wrong results from " << name << '\n';
    return runner.wrong().empty() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << "sloth_bench: " << error.what() << '\n';
    return 1;
}
