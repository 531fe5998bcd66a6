#pragma once

// What the batch kernels share, for each compiler target.

#include <cstddef>

#include "dispatch.hpp"

#define SLOTH_DETAIL_KERNELS "four.inl"
#include "each_target.inl"

#define SLOTH_DETAIL_KERNELS "eight_locals.inl"
#include "each_target.inl"
