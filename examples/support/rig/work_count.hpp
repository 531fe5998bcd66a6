#pragma once

// CMake includes this ahead of every sloth header in the viewer,
// so that the library counts the matrices that it computes.

#include <cstddef>
#include <string_view>

namespace rig {
inline std::size_t matrices_computed = 0;
}

#define SLOTH_DETAIL_COUNT(counter, amount) \
    (rig::matrices_computed += std::string_view(#counter) == "matrices" ? std::size_t(amount) : 0)
