#pragma once

#include <functional>
#include <span>
#include <vector>

#include <vulkan/vulkan_raii.hpp>

struct GLFWwindow;

namespace gpu {

/// The kind of memory that a buffer or an image should be in.
struct Memory {
    vk::MemoryPropertyFlags needed, preferred;
};

namespace memory {
using Flag = vk::MemoryPropertyFlagBits;
inline constexpr vk::MemoryPropertyFlags mappable = Flag::eHostVisible | Flag::eHostCoherent;
inline constexpr Memory device{{}, Flag::eDeviceLocal};
/// Written by the host and read by every vertex. It may be write-combined, so never read it.
inline constexpr Memory upload{mappable, Flag::eDeviceLocal};
inline constexpr Memory readback{mappable, Flag::eHostCached};
}  // namespace memory

/// The memory types that suit `memory` and whose bit is set in `allowed`, best first.
std::vector<std::uint32_t> memory_types(const vk::PhysicalDeviceMemoryProperties& offered,
                                        std::uint32_t allowed, Memory memory);

/// A buffer with its own memory. `mapped` is null unless the host can see it.
struct Buffer {
    vk::raii::DeviceMemory memory;
    vk::raii::Buffer handle;
    void* mapped;
    std::size_t size;

    template <class T>
    std::span<T> as() const {
        return {static_cast<T*>(mapped), size / sizeof(T)};
    }
};

/// A 2D image with its own memory and a view of all its levels.
struct Image {
    vk::raii::DeviceMemory memory = nullptr;
    vk::raii::Image handle = nullptr;
    vk::raii::ImageView view = nullptr;
    vk::Extent2D extent;

    /// The region of a colour image's whole first mip level, for a copy to or from a tightly packed buffer.
    vk::BufferImageCopy whole() const {
        return {.imageSubresource = {vk::ImageAspectFlagBits::eColor, 0, 0, 1},
                .imageExtent = {extent.width, extent.height, 1}};
    }
};

/// One way of using an image. A barrier goes from one use to another.
struct Use {
    vk::PipelineStageFlags2 stages;
    vk::AccessFlags2 access;
    vk::ImageLayout layout;

    /// The same use, for a barrier that may throw the image's contents away.
    constexpr Use discarded() const { return {stages, access, vk::ImageLayout::eUndefined}; }
};

namespace use {
using Stage = vk::PipelineStageFlagBits2;
using Access = vk::AccessFlagBits2;
using Layout = vk::ImageLayout;
inline constexpr Use none{Stage::eNone, Access::eNone, Layout::eUndefined};
inline constexpr Use colour{Stage::eColorAttachmentOutput,
                            Access::eColorAttachmentRead | Access::eColorAttachmentWrite,
                            Layout::eColorAttachmentOptimal};
inline constexpr Use depth{Stage::eEarlyFragmentTests | Stage::eLateFragmentTests,
                           Access::eDepthStencilAttachmentRead | Access::eDepthStencilAttachmentWrite,
                           Layout::eDepthStencilAttachmentOptimal};
inline constexpr Use sampled{Stage::eFragmentShader, Access::eShaderRead, Layout::eShaderReadOnlyOptimal};
inline constexpr Use copy_from{Stage::eTransfer, Access::eTransferRead, Layout::eTransferSrcOptimal};
inline constexpr Use copy_to{Stage::eTransfer, Access::eTransferWrite, Layout::eTransferDstOptimal};
inline constexpr Use present{Stage::eAllCommands, Access::eNone, Layout::ePresentSrcKHR};
}  // namespace use

using Commands = vk::raii::CommandBuffer;
inline constexpr vk::ShaderStageFlags both_stages =
    vk::ShaderStageFlagBits::eVertex | vk::ShaderStageFlagBits::eFragment;

/// Copies a mip level of `from` to a mip level of `to`, with scaling. Both images must have the same size.
void blit(const Commands& commands, const Image& from, std::uint32_t from_level, vk::Image to,
          std::uint32_t to_level);

/// Records a barrier that makes the use `to` wait for the use `from`, and changes the image's layout.
void transition(const Commands& commands, vk::Image image, Use from, Use to, std::uint32_t first_level = 0,
                std::uint32_t levels = VK_REMAINING_MIP_LEVELS);

/// A Vulkan 1.3 device with one queue, which can present to `window` if there is one. It prefers a GPU.
class Device {
public:
    /// Throws if there is no driver, or if `validate` is set and there is no validation layer.
    /// The message says what to install.
    Device(GLFWwindow* window, bool validate);

    /// The buffer stays mapped for its whole life, if `memory` is visible to the host.
    Buffer buffer(std::size_t size, vk::BufferUsageFlags usage, Memory memory) const;
    Buffer filled(std::span<const std::byte> bytes, vk::BufferUsageFlags usage) const;
    /// Throws for an extent past the device's limit.
    Image image(vk::Format format, vk::Extent2D extent, vk::ImageUsageFlags usage, std::uint32_t levels = 1,
                vk::SampleCountFlagBits samples = vk::SampleCountFlagBits::e1) const;
    Commands commands() const;

    /// Records, submits and waits. Its transfers are then visible to the host and to later commands.
    void run_now(const std::function<void(const Commands&)>& record) const;

    /// Waits for all submitted work. It does not throw on a lost device, so a destructor may call it.
    void wait_idle() const noexcept {
        handle.getDispatcher()->vkDeviceWaitIdle(static_cast<VkDevice>(*handle));
    }

    vk::raii::Instance instance;
    vk::raii::DebugUtilsMessengerEXT messenger = nullptr;
    vk::raii::SurfaceKHR surface = nullptr;
    vk::raii::PhysicalDevice physical = nullptr;
    vk::raii::Device handle = nullptr;
    vk::raii::Queue queue = nullptr;

private:
    vk::raii::DeviceMemory allocate(const vk::MemoryRequirements& needs, Memory memory) const;

    vk::raii::CommandPool pool_ = nullptr;
};

}  // namespace gpu
