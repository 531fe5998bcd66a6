#include <charconv>
#include <exception>
#include <iostream>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "runner.hpp"

namespace {

void print_help() {
    std::cout << "sloth_bench [MODEL.gltf|.glb ...] [--small] [--rounds=N] [Google Benchmark's flags]\n"
                 "  Each model adds a crowd of it.\n"
                 "  --small checks every result on small scenes, in one round. Its times mean nothing.\n"
                 "  --rounds has each workload's contenders take up to N turns; the default is 24.\n"
                 "  --benchmark_filter matches WORKLOAD/CONTENDER/MODE. The length of a turn is fixed.\n\n";
    benchmark::PrintDefaultHelp();
}

struct Options {
    std::vector<std::string> models;
    bool small = false;
    std::optional<int> rounds;
};

int parse_rounds(std::string_view text) {
    int rounds = 0;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, rounds).ptr != end || rounds < 1 || rounds > 1000)
        throw std::runtime_error("--rounds takes a number from 1 to 1000");
    return rounds;
}

Options parse(int argc, char** argv) {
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
    return options;
}

}  // namespace

int main(int argc, char** argv) try {
    const Options options = parse(argc, argv);
    const std::size_t divisor = options.small ? 100 : 1;
    std::vector<bench::Workload> workloads = bench::standard_workloads(divisor);
    for (const bench::Workload& workload : bench::model_workloads(options.models, divisor))
        workloads.push_back(workload);

    bench::Runner runner(workloads, options.rounds.value_or(options.small ? 1 : 24));
    benchmark::AddCustomContext("compiler", SLOTH_BENCH_COMPILER);

    // Google Benchmark's preamble warns that Debian built that library with asserts. The timed code is all
    // compiled here, so the warning would mislead and is dropped. The JSON has the preamble's facts.
    std::ostringstream preamble;
    benchmark::BenchmarkReporter* const reporter = benchmark::CreateDefaultDisplayReporter();
    reporter->SetErrorStream(&preamble);
    if (benchmark::RunSpecifiedBenchmarks(reporter) == 0)
        throw std::runtime_error("no benchmark matches " + benchmark::GetBenchmarkFilter());
    for (const std::string& name : runner.wrong())
        std::cerr << "sloth_bench: wrong results from " << name << '\n';
    return runner.wrong().empty() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << "sloth_bench: " << error.what() << '\n';
    return 1;
}
