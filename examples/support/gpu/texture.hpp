#pragma once

#include <bit>

#include "gpu/device.hpp"
#include "rig/model.hpp"

namespace gpu {

/// A picture on the device, with mipmaps, ready to be sampled.
struct Texture {
    Texture() = default;
    Texture(const Device& device, const rig::Texture& source) {
        using enum vk::ImageUsageFlagBits;
        const auto levels =
            static_cast<std::uint32_t>(std::bit_width(glm::max(source.size.x, source.size.y)));
        image = device.image(vk::Format::eR8G8B8A8Srgb, {source.size.x, source.size.y},
                             eSampled | eTransferSrc | eTransferDst, levels);
        const Buffer staging =
            device.filled(std::as_bytes(std::span(source.rgba)), vk::BufferUsageFlagBits::eTransferSrc);
        device.run_now([&](const Commands& commands) {
            transition(commands, *image.handle, use::none, use::copy_to);
            commands.copyBufferToImage(*staging.handle, *image.handle, use::copy_to.layout, image.whole());
            for (std::uint32_t level = 0; level < levels; ++level) {
                if (level > 0) blit(commands, image, level - 1, *image.handle, level);
                transition(commands, *image.handle, use::copy_to, use::copy_from, level, 1);
            }
            transition(commands, *image.handle, use::copy_from, use::sampled);
        });

        // glTF uses OpenGL's numbers. The filters 9728 and 9729 use no mipmaps,
        // and an even number means the nearest texel.
        using enum vk::SamplerAddressMode;
        const auto wrap = [](int mode) {
            return mode == 33071 ? eClampToEdge : mode == 33648 ? eMirroredRepeat : eRepeat;
        };
        const auto filter = [](int mode) {
            return mode > 0 && mode % 2 == 0 ? vk::Filter::eNearest : vk::Filter::eLinear;
        };
        const bool mipmapped = source.min_filter != 9728 && source.min_filter != 9729;
        const bool one_level = !mipmapped || source.min_filter == 9984 || source.min_filter == 9985;
        sampler = device.handle.createSampler({
            .magFilter = filter(source.mag_filter),
            .minFilter = filter(source.min_filter),
            .mipmapMode = one_level ? vk::SamplerMipmapMode::eNearest : vk::SamplerMipmapMode::eLinear,
            .addressModeU = wrap(source.wrap_s),
            .addressModeV = wrap(source.wrap_t),
            .maxLod = mipmapped ? VK_LOD_CLAMP_NONE : 0.25f,
        });
    }

    Image image;
    vk::raii::Sampler sampler = nullptr;
};

}  // namespace gpu
