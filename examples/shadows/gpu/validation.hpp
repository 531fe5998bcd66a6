#pragma once

#include <atomic>

namespace shadows {

/// Warnings and errors from the validation layer so far. It outlives each device, whose end is validated too.
inline std::atomic<int> validation_messages = 0;

}  // namespace shadows
