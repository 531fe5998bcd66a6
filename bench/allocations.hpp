#pragma once

#include <cstdint>

namespace bench {

struct Allocations {
    std::int64_t count = 0;
    std::int64_t bytes = 0;  ///< Those asked for, less those that were handed back with their size.
};

/// Counts what any thread asks of `operator new` between the two calls. At other times counting costs
/// nothing.
void start_counting();
Allocations stop_counting();

}  // namespace bench
