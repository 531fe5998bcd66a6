#pragma once

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "rig/text.hpp"

namespace app {

/// How many warnings and errors the validation layer has sent.
/// It is global because destroying the device may add some.
inline std::atomic<int> validation_messages = 0;

/// Prints one line on the standard error stream, after the program's name.
inline void complain(const char* program, const std::string& line) {
    std::fprintf(stderr, "%s: %s\n", program, rig::printable(line).c_str());
}

/// Calls `body`, and returns the exit status for `main`. An exception or a validation message fails the run.
int run_program(const char* program, const auto& body) {
#ifdef SIGXFSZ
    // A write past the limit on a file's size then fails like any other, and its partial file is removed.
    std::signal(SIGXFSZ, SIG_IGN);
#endif
    try {
        body();
        rig::require(validation_messages == 0, "the validation layer sent ", validation_messages.load(),
                     " messages");
        return EXIT_SUCCESS;
    } catch (const std::bad_alloc&) {
        complain(program, "ran out of memory");
    } catch (const std::exception& error) {
        complain(program, error.what());
    }
    return EXIT_FAILURE;
}

}  // namespace app
