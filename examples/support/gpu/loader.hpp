#pragma once

#include <vulkan/vulkan.h>

namespace gpu {

/// The entry point of the Vulkan loader that every `Device` uses. Throws what to install if there is none.
PFN_vkGetInstanceProcAddr loader_entry();

}  // namespace gpu
