#pragma once

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sample.hpp"

/// One run of a program, by default the viewer, in a folder of its own.
struct Run {
    int status = -1;  // -1 for a crash.
    std::string output, errors;
    long peak_kilobytes = 0;

    explicit Run(std::vector<std::string> arguments, const std::vector<std::string>& environment = {},
                 const char* program = SLOTH_SHADOWS) {
        arguments.insert(arguments.begin(), program);
        arguments.insert(arguments.begin(), environment.begin(), environment.end());
        arguments.insert(arguments.begin(), {"sh", "-c", "exec env \"$@\" >output 2>errors", "sh"});
        std::vector<char*> argv(arguments.size() + 1);
        std::ranges::transform(arguments, argv.begin(), [](std::string& each) { return each.data(); });

        const Scratch scratch;
        const pid_t child = fork();
        if (child == 0) _exit(chdir(scratch.path.c_str()) || execvp("sh", argv.data()));
        int outcome = 0;
        rusage usage{};
        REQUIRE(wait4(child, &outcome, 0, &usage) == child);
        if (WIFEXITED(outcome)) status = WEXITSTATUS(outcome);
        peak_kilobytes = usage.ru_maxrss;
        output = rig::read_file(scratch.path / "output", 1 << 24);
        errors = rig::read_file(scratch.path / "errors", 1 << 24);
    }

    void check_fails(const std::string& cause) const {
        CHECK(status == 1);
        check_one_line(errors, cause);
    }

    void check_prints(const std::string& text) const {
        INFO(output, errors);
        CHECK(status == 0);
        CHECK(output.find(text) != std::string::npos);
    }
};
