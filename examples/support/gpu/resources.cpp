#include <algorithm>
#include <cstring>

#include "gpu/device.hpp"
#include "rig/text.hpp"

namespace gpu {

std::vector<std::uint32_t> memory_types(const vk::PhysicalDeviceMemoryProperties& offered,
                                        std::uint32_t allowed, Memory memory) {
    std::vector<std::uint32_t> best, others;
    for (std::uint32_t type = 0; type < offered.memoryTypeCount; ++type) {
        const auto has = [&](vk::MemoryPropertyFlags flags) {
            return (offered.memoryTypes[type].propertyFlags & flags) == flags;
        };
        // These are listed even while the features that they need are off.
        if (has(memory::Flag::eDeviceCoherentAMD) || has(memory::Flag::eProtected)) continue;
        if ((allowed >> type & 1) && has(memory.needed))
            (has(memory.preferred) ? best : others).push_back(type);
    }
    best.insert(best.end(), others.begin(), others.end());
    return best;
}

vk::raii::DeviceMemory Device::allocate(const vk::MemoryRequirements& needs, Memory memory) const {
    for (const std::uint32_t type :
         memory_types(physical.getMemoryProperties(), needs.memoryTypeBits, memory)) {
        try {
            return handle.allocateMemory({.allocationSize = needs.size, .memoryTypeIndex = type});
        } catch (const vk::OutOfDeviceMemoryError&) {
            continue;  // The part of a GPU's memory that the host can see may be only 256 MiB.
        }
    }
    throw std::runtime_error(rig::concat("the device has no room for ", needs.size, " more bytes"));
}

Buffer Device::buffer(std::size_t size, vk::BufferUsageFlags usage, Memory memory) const {
    vk::raii::Buffer created = handle.createBuffer({.size = size, .usage = usage});
    vk::raii::DeviceMemory allocated = allocate(created.getMemoryRequirements(), memory);
    created.bindMemory(*allocated, 0);
    void* mapped = memory.needed & memory::Flag::eHostVisible ? allocated.mapMemory(0, size) : nullptr;
    return {std::move(allocated), std::move(created), mapped, size};
}

Buffer Device::staged(std::span<const std::byte> bytes) const {
    Buffer staging = buffer(bytes.size(), vk::BufferUsageFlagBits::eTransferSrc, memory::staging);
    std::memcpy(staging.mapped, bytes.data(), bytes.size());
    return staging;
}

Buffer Device::static_buffer(std::span<const std::byte> bytes) const {
    using enum vk::BufferUsageFlagBits;
    const Buffer staging = staged(bytes);
    Buffer result = buffer(bytes.size(), eVertexBuffer | eIndexBuffer | eTransferDst, memory::device);
    run_now([&](const Commands& copy) {
        copy.copyBuffer(*staging.handle, *result.handle, vk::BufferCopy{.size = bytes.size()});
    });
    return result;
}

Image Device::image(vk::Format format, vk::Extent2D extent, vk::ImageUsageFlags usage, std::uint32_t levels,
                    vk::SampleCountFlagBits samples) const {
    const vk::PhysicalDeviceLimits limits = physical.getProperties().limits;
    const std::uint32_t limit =
        std::min({limits.maxImageDimension2D, limits.maxFramebufferWidth, limits.maxFramebufferHeight});
    rig::require(std::max(extent.width, extent.height) <= limit, "an image of ", extent.width, 'x',
                 extent.height, " is past this device's limit of ", limit, " a side");
    vk::raii::Image created = handle.createImage({.imageType = vk::ImageType::e2D,
                                                  .format = format,
                                                  .extent = {extent.width, extent.height, 1},
                                                  .mipLevels = levels,
                                                  .arrayLayers = 1,
                                                  .samples = samples,
                                                  .usage = usage});
    vk::raii::DeviceMemory allocated = allocate(created.getMemoryRequirements(), memory::device);
    created.bindMemory(*allocated, 0);
    const bool depth = static_cast<bool>(usage & vk::ImageUsageFlagBits::eDepthStencilAttachment);
    const auto aspect = depth ? vk::ImageAspectFlagBits::eDepth : vk::ImageAspectFlagBits::eColor;
    vk::raii::ImageView view = handle.createImageView({.image = *created,
                                                       .viewType = vk::ImageViewType::e2D,
                                                       .format = format,
                                                       .subresourceRange = {aspect, 0, levels, 0, 1}});
    return {std::move(allocated), std::move(created), std::move(view), extent};
}

vk::raii::DescriptorSetLayout Device::set_layout(std::initializer_list<vk::DescriptorType> types) const {
    std::vector<vk::DescriptorSetLayoutBinding> bindings;
    for (const vk::DescriptorType type : types)
        bindings.push_back({static_cast<std::uint32_t>(bindings.size()), type, 1, both_stages});
    return handle.createDescriptorSetLayout(vk::DescriptorSetLayoutCreateInfo().setBindings(bindings));
}

vk::DescriptorSet Device::make_set(vk::DescriptorPool pool, vk::DescriptorSetLayout layout,
                                   std::initializer_list<vk::Buffer> buffers, const Image& image,
                                   vk::Sampler sampler) const {
    using enum vk::DescriptorType;
    const auto request = vk::DescriptorSetAllocateInfo{.descriptorPool = pool}.setSetLayouts(layout);
    // The pool frees its sets all at once.
    vk::WriteDescriptorSet write{.dstSet = handle.allocateDescriptorSets(request).front().release()};
    for (const vk::Buffer each : buffers) {
        const vk::DescriptorBufferInfo whole{each, 0, VK_WHOLE_SIZE};
        write.descriptorType = write.dstBinding == 0 ? eUniformBuffer : eStorageBuffer;
        handle.updateDescriptorSets(write.setBufferInfo(whole), {});
        ++write.dstBinding;
    }
    const vk::DescriptorImageInfo sampled{sampler, *image.view, use::sampled.layout};
    write.setPBufferInfo(nullptr).setDescriptorType(eCombinedImageSampler);
    handle.updateDescriptorSets(write.setImageInfo(sampled), {});
    return write.dstSet;
}

Commands Device::commands() const {
    return std::move(handle.allocateCommandBuffers({.commandPool = *pool_, .commandBufferCount = 1}).front());
}

void Device::run_now(const std::function<void(const Commands&)>& record) const {
    const Commands once = commands();
    once.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
    record(once);
    const vk::MemoryBarrier2 publish{.srcStageMask = use::copy_to.stages,
                                     .srcAccessMask = use::copy_to.access,
                                     .dstStageMask = use::Stage::eAllCommands | use::Stage::eHost,
                                     .dstAccessMask = use::Access::eMemoryRead};
    once.pipelineBarrier2(vk::DependencyInfo().setMemoryBarriers(publish));
    once.end();
    queue.submit(vk::SubmitInfo().setCommandBuffers(*once));
    queue.waitIdle();
}

void blit(const Commands& commands, const Image& from, std::uint32_t from_level, vk::Image to,
          std::uint32_t to_level) {
    const auto box = [&](std::uint32_t level) {
        const auto side = [&](std::uint32_t whole) { return std::max(static_cast<int>(whole >> level), 1); };
        return std::array{vk::Offset3D{}, vk::Offset3D{side(from.extent.width), side(from.extent.height), 1}};
    };
    const auto colour = vk::ImageAspectFlagBits::eColor;
    const vk::ImageBlit region{
        {colour, from_level, 0, 1}, box(from_level), {colour, to_level, 0, 1}, box(to_level)};
    commands.blitImage(*from.handle, use::copy_from.layout, to, use::copy_to.layout, region,
                       vk::Filter::eLinear);
}

void transition(const Commands& commands, vk::Image image, Use from, Use to, std::uint32_t first_level,
                std::uint32_t levels) {
    const bool depth = from.layout == use::depth.layout || to.layout == use::depth.layout;
    const auto aspect = depth ? vk::ImageAspectFlagBits::eDepth : vk::ImageAspectFlagBits::eColor;
    const vk::ImageMemoryBarrier2 barrier{.srcStageMask = from.stages,
                                          .srcAccessMask = from.access,
                                          .dstStageMask = to.stages,
                                          .dstAccessMask = to.access,
                                          .oldLayout = from.layout,
                                          .newLayout = to.layout,
                                          .image = image,
                                          .subresourceRange = {aspect, first_level, levels, 0, 1}};
    commands.pipelineBarrier2(vk::DependencyInfo().setImageMemoryBarriers(barrier));
}

}  // namespace gpu
