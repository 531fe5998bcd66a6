#pragma once

#include "gpu/device.hpp"
#include "gpu/shader_data.hpp"

namespace gpu {

/// The mapped buffers of one frame in flight. They keep their contents from one turn to the next.
struct FrameBuffers {
    FrameBuffers(const Device& device, std::size_t slots)
        : view(device.buffer(sizeof(View), vk::BufferUsageFlagBits::eUniformBuffer, memory::upload)),
          matrices(device.buffer(slots * sizeof(glm::mat3x4), vk::BufferUsageFlagBits::eStorageBuffer,
                                 memory::upload)),
          stamps(device.buffer(slots * sizeof(std::uint32_t), vk::BufferUsageFlagBits::eStorageBuffer,
                               memory::upload)) {}

    Buffer view;      ///< One `View`.
    Buffer matrices;  ///< For each slot, the top three rows of a matrix, as a `glm::mat3x4`.
    Buffer stamps;  ///< For each slot, the frame that last uploaded it. Only `View::tinted_frame` needs them.
};

}  // namespace gpu
