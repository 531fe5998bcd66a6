#pragma once

#include "shadows/gpu/assets.hpp"
#include "shadows/gpu/swapchain.hpp"

namespace shadows {

inline const glm::vec3 sky_colour{0.62f, 0.77f, 0.92f};

/// Draws the depth of every caster as the sun sees it, and leaves that map ready to be sampled.
class ShadowPass {
public:
    ShadowPass(const Device& device, const Assets& assets, std::uint32_t side);

    void record(const Commands& commands, vk::DescriptorSet frame_set) const;

    /// The map with its comparing sampler.
    vk::DescriptorImageInfo map() const { return {*sampler_, *map_.view, use::sampled.layout}; }

private:
    const Assets& assets_;
    Image map_;
    vk::raii::Sampler sampler_;
    vk::raii::Pipeline pipeline_;
};

/// Draws the lit scene with four samples a pixel, and resolves it into a target, left in `use::colour`.
class ColourPass {
public:
    ColourPass(const Device& device, const Assets& assets, vk::Format format);

    /// Waits for the device if the target's size has changed, to replace the attachments.
    void record(const Commands& commands, vk::DescriptorSet frame_set, const Target& target);

private:
    const Device& device_;
    const Assets& assets_;
    vk::Format format_, depth_format_;
    Image colour_, depth_;
    vk::raii::Pipeline pipeline_;
};

}  // namespace shadows
