#pragma once

#include <array>
#include <bit>

#include "gpu/device.hpp"
#include "rig/model.hpp"

namespace gpu {

/// A picture on the device, with mipmaps, ready to be sampled.
struct Texture {
    Texture(const Device& device, const rig::Texture& source) {
        using enum vk::ImageUsageFlagBits;
        const auto levels =
            static_cast<std::uint32_t>(std::bit_width(glm::max(source.size.x, source.size.y)));
        image = device.image(vk::Format::eR8G8B8A8Srgb, {source.size.x, source.size.y},
                             eSampled | eTransferSrc | eTransferDst, levels);
        const Buffer staging = device.staged(std::as_bytes(std::span(source.rgba)));
        device.run_now([&](const Commands& commands) {
            transition(commands, *image.handle, use::none, use::copy_to);
            commands.copyBufferToImage(*staging.handle, *image.handle, use::copy_to.layout, image.whole());
            for (std::uint32_t level = 0; level < levels; ++level) {
                if (level > 0) blit(commands, image, level - 1, *image.handle, level);
                transition(commands, *image.handle, use::copy_to, use::copy_from, level, 1);
            }
            transition(commands, *image.handle, use::copy_from, use::sampled);
        });

        using enum vk::SamplerAddressMode;
        const std::array wraps{eRepeat, eMirroredRepeat, eClampToEdge};
        sampler = device.handle.createSampler({
            .magFilter = source.nearest ? vk::Filter::eNearest : vk::Filter::eLinear,
            .minFilter = vk::Filter::eLinear,
            .mipmapMode = vk::SamplerMipmapMode::eLinear,
            .addressModeU = wraps[static_cast<std::size_t>(source.wrap[0])],
            .addressModeV = wraps[static_cast<std::size_t>(source.wrap[1])],
            .maxLod = VK_LOD_CLAMP_NONE,
        });
    }

    Image image;
    vk::raii::Sampler sampler = nullptr;
};

}  // namespace gpu
