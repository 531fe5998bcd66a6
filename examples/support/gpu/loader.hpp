#pragma once

#include <vulkan/vulkan.h>

namespace gpu {

/// The entry point of the Vulkan loader that every `Device` uses. Throws if none is installed.
PFN_vkGetInstanceProcAddr loader_entry();

}  // namespace gpu
