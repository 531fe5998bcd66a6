#include <algorithm>
#include <charconv>
#include <exception>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "runner.hpp"

namespace {

void print_help() {
    std::cout
        << "sloth_bench [MODEL.gltf|.glb ...] [--small] [--rounds=N] [Google Benchmark's flags]\n"
           "  Each model adds a crowd of it.\n"
           "  --small shrinks the scenes a hundredfold, to check results quickly.\n"
           "  --rounds has each workload's contenders take N turns. It gives way to Google Benchmark's\n"
           "  own repetitions and interleaving.\n\n";
    benchmark::PrintDefaultHelp();
}

struct Options {
    std::vector<std::string> models;
    bool small = false;
    int rounds = 1;
};

int parse_rounds(std::string_view text) {
    int rounds = 0;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, rounds).ptr != end || rounds < 1 || rounds > 1000)
        throw std::runtime_error("--rounds takes a number from 1 to 1000");
    return rounds;
}

Options parse(int argc, char** argv) {
    const bool scheduled = std::any_of(argv + 1, argv + argc, [](std::string_view argument) {
        return argument.starts_with("--benchmark_repetitions") ||
               argument.starts_with("--benchmark_enable_random_interleaving");
    });
    benchmark::Initialize(&argc, argv, print_help);
    Options options;
    for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
        if (argument == "--small") {
            options.small = true;
        } else if (argument.starts_with("--rounds=")) {
            options.rounds = parse_rounds(argument.substr(argument.find('=') + 1));
        } else if (argument.starts_with("--")) {
            throw std::runtime_error("unknown option " + argument + "; see --help");
        } else {
            options.models.push_back(argument);
        }
    }
    if (scheduled) options.rounds = 1;
    return options;
}

}  // namespace

int main(int argc, char** argv) try {
    const Options options = parse(argc, argv);
    const std::size_t divisor = options.small ? 100 : 1;
    std::vector<bench::Workload> workloads = bench::standard_workloads(divisor);
    for (const bench::Workload& workload : bench::model_workloads(options.models, divisor))
        workloads.push_back(workload);
    const bool full = !options.small && benchmark::GetBenchmarkFilter().empty();
    if (full) std::erase_if(workloads, [](const bench::Workload& workload) { return workload.on_request; });

    bench::Runner runner(workloads, options.rounds);
    benchmark::AddCustomContext("compiler", SLOTH_BENCH_COMPILER);
    benchmark::AddCustomContext("extent", full ? "full" : "partial");
    if (benchmark::RunSpecifiedBenchmarks() == 0) return 1;
    for (const std::string& name : runner.wrong())
        std::cerr << "sloth_bench: wrong results from " << name << '\n';
    return runner.wrong().empty() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << "sloth_bench: " << error.what() << '\n';
    return 1;
}
