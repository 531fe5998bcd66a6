#pragma once

#include <cstdint>

namespace bench {

struct Allocations {
    std::int64_t count = 0;
    std::int64_t bytes = 0;  ///< Bytes allocated, minus bytes freed by a delete that knows the size.
};

/// Counts every thread's calls of `operator new` between these two calls.
void start_counting();
Allocations stop_counting();

}  // namespace bench
