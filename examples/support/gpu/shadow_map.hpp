#pragma once

#include "gpu/assets.hpp"
#include "gpu/pipeline.hpp"
#include "shaders.hpp"

namespace gpu {

/// A square depth image for what the sun sees, and the pipeline that draws into it.
struct ShadowMap {
    static constexpr vk::Format format = vk::Format::eD16Unorm;  ///< Every device supports it.

    ShadowMap(const Device& device, const Assets& assets, std::uint32_t side) {
        using enum vk::ImageUsageFlagBits;
        texture.image = device.image(format, {side, side}, eDepthStencilAttachment | eSampled);
        texture.sampler = device.handle.createSampler({
            .magFilter = vk::Filter::eLinear,
            .minFilter = vk::Filter::eLinear,
            .addressModeU = vk::SamplerAddressMode::eClampToBorder,
            .addressModeV = vk::SamplerAddressMode::eClampToBorder,
            .compareEnable = VK_TRUE,
            .compareOp = vk::CompareOp::eLessOrEqual,
            .borderColor = vk::BorderColor::eFloatOpaqueWhite,
        });
        pipeline = make_pipeline(device, {.layout = *assets.layout,
                                          .vertex_code = shadow_vert,
                                          .fragment_code = shadow_frag,
                                          .bindings = vertex_bindings,
                                          .attributes = std::span(vertex_attributes).first(6),
                                          .depth_format = format,
                                          .depth_bias = true});
    }

    Texture texture;  ///< Its sampler compares depths, and finds everything outside the map lit.
    vk::raii::Pipeline pipeline = nullptr;
};

}  // namespace gpu
