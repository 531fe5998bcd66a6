#pragma once

#include <cstddef>

#include "gpu/pipeline.hpp"
#include "gpu/screen.hpp"
#include "shadows/gpu/assets.hpp"

namespace shadows {

namespace use = gpu::use;

inline const glm::vec3 sky_colour{0.62f, 0.77f, 0.92f};

inline constexpr std::uint32_t shadow_vert[] = {
#include "shadow.vert.inc"
};
inline constexpr std::uint32_t shadow_frag[] = {
#include "shadow.frag.inc"
};
inline constexpr std::uint32_t colour_vert[] = {
#include "colour.vert.inc"
};
inline constexpr std::uint32_t colour_frag[] = {
#include "colour.frag.inc"
};

inline constexpr std::array<vk::VertexInputBindingDescription, 2> vertex_bindings{{
    {0, sizeof(rig::Vertex), vk::VertexInputRate::eVertex},
    {1, sizeof(Instance), vk::VertexInputRate::eInstance},
}};
inline constexpr std::array<vk::VertexInputAttributeDescription, 8> vertex_attributes{{
    {0, 0, vk::Format::eR32G32B32Sfloat, offsetof(rig::Vertex, position)},
    {1, 0, vk::Format::eR32G32Sfloat, offsetof(rig::Vertex, uv)},
    {2, 0, vk::Format::eR32G32B32A32Sfloat, offsetof(rig::Vertex, colour)},
    {3, 0, vk::Format::eR16G16B16A16Uint, offsetof(rig::Vertex, joints)},
    {4, 0, vk::Format::eR32G32B32A32Sfloat, offsetof(rig::Vertex, weights)},
    {5, 1, vk::Format::eR32G32Uint, offsetof(Instance, slot)},
    // The shadow pass reads none from here on.
    {6, 0, vk::Format::eR32G32B32Sfloat, offsetof(rig::Vertex, normal)},
    {7, 1, vk::Format::eR32G32B32Sfloat, offsetof(Instance, tint)},
}};

/// Draws the depth of every caster as the sun sees it, and leaves that map ready to be sampled.
struct ShadowPass {
    static constexpr vk::Format format = vk::Format::eD16Unorm;  ///< Every device has it.

    ShadowPass(const gpu::Device& device, const Assets& assets, std::uint32_t side) {
        using enum vk::ImageUsageFlagBits;
        map = device.image(format, {side, side}, eDepthStencilAttachment | eSampled);
        sampler = device.handle.createSampler({
            .magFilter = vk::Filter::eLinear,
            .minFilter = vk::Filter::eLinear,
            .addressModeU = vk::SamplerAddressMode::eClampToBorder,
            .addressModeV = vk::SamplerAddressMode::eClampToBorder,
            .compareEnable = VK_TRUE,
            .compareOp = vk::CompareOp::eLessOrEqual,
            .borderColor = vk::BorderColor::eFloatOpaqueWhite,
        });
        pipeline = gpu::make_pipeline(device, {.layout = *assets.layout,
                                               .vertex_code = shadow_vert,
                                               .fragment_code = shadow_frag,
                                               .bindings = vertex_bindings,
                                               .attributes = std::span(vertex_attributes).first(6),
                                               .depth_format = format,
                                               .depth_bias = true});
    }

    void record(const gpu::Commands& commands, const Assets& assets, const Scene& scene) const {
        gpu::transition(commands, *map.handle, use::sampled.discarded(), use::depth);
        gpu::begin_pass(commands, map, nullptr);
        commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *pipeline);
        for (const Batch& batch : scene.stage.batches) {
            const rig::Material& material = batch.primitive.material;
            if (scene.shadows && batch.casts_shadow)
                assets.draw(commands, batch, batch.first, batch.end, material.alpha_cutoff, material.blend);
        }
        commands.endRendering();
        gpu::transition(commands, *map.handle, use::depth, use::sampled);
    }

    gpu::Image map;
    vk::raii::Sampler sampler = nullptr;
    vk::raii::Pipeline pipeline = nullptr;
};

/// Draws the lit scene with four samples a pixel, which every device has, and resolves it into a picture.
class ColourPass {
public:
    ColourPass(const gpu::Device& device, const Assets& assets)
        : device_(device),
          spec_{.layout = *assets.layout,
                .vertex_code = colour_vert,
                .fragment_code = colour_frag,
                .bindings = vertex_bindings,
                .attributes = vertex_attributes,
                .colour_format = gpu::Screen::format,
                .depth_format = gpu::fine_depth_format(device),
                .samples = vk::SampleCountFlagBits::e4} {
        solid_ = gpu::make_pipeline(device, spec_);
        spec_.blend = true;
        see_through_ = gpu::make_pipeline(device, spec_);
    }

    /// The device must be idle if the picture has a new size.
    void record(const gpu::Commands& commands, const Assets& assets, const Scene& scene,
                const gpu::Image& picture) {
        if (colour_.extent != picture.extent) {
            using enum vk::ImageUsageFlagBits;
            colour_ = device_.image(spec_.colour_format, picture.extent, eColorAttachment, 1, spec_.samples);
            depth_ =
                device_.image(spec_.depth_format, picture.extent, eDepthStencilAttachment, 1, spec_.samples);
        }
        gpu::transition(commands, *picture.handle, use::copy_from.discarded(), use::colour);
        gpu::transition(commands, *colour_.handle, use::colour.discarded(), use::colour);
        gpu::transition(commands, *depth_.handle, use::depth.discarded(), use::depth);
        const vk::RenderingAttachmentInfo colour{
            .imageView = *colour_.view,
            .imageLayout = use::colour.layout,
            .resolveMode = vk::ResolveModeFlagBits::eAverage,
            .resolveImageView = *picture.view,
            .resolveImageLayout = use::colour.layout,
            .loadOp = vk::AttachmentLoadOp::eClear,
            .storeOp = vk::AttachmentStoreOp::eDontCare,
            .clearValue = vk::ClearColorValue(std::array{sky_colour.x, sky_colour.y, sky_colour.z, 1.f})};
        gpu::begin_pass(commands, depth_, &colour);

        // Exporters call whole bodies blended for the sake of an eyelash, so their opaque parts are solids
        // too.
        commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *solid_);
        for (const Batch& batch : scene.stage.batches) {
            const rig::Material& material = batch.primitive.material;
            assets.draw(commands, batch, batch.first, batch.end,
                        material.blend ? 0.99f : material.alpha_cutoff, false);
        }
        commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *see_through_);
        for (const auto& [distance, batch, instance] : scene.stage.see_through(scene.camera.position()))
            assets.draw(commands, *batch, instance, instance + 1, 0, true);
        commands.endRendering();
        gpu::transition(commands, *picture.handle, use::colour, use::copy_from);
    }

private:
    const gpu::Device& device_;
    gpu::PipelineSpec spec_;
    gpu::Image colour_, depth_;
    vk::raii::Pipeline solid_ = nullptr, see_through_ = nullptr;
};

}  // namespace shadows
