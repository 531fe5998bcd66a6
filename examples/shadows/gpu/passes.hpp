#pragma once

#include <cstddef>

#include "app/panel.hpp"
#include "gpu/pipeline.hpp"
#include "gpu/screen.hpp"
#include "shaders.hpp"
#include "shadows/gpu/assets.hpp"

namespace shadows {

namespace use = gpu::use;

inline constexpr std::array<vk::VertexInputBindingDescription, 2> vertex_bindings{{
    {0, sizeof(rig::Vertex), vk::VertexInputRate::eVertex},
    {1, sizeof(Instance), vk::VertexInputRate::eInstance},
}};
inline constexpr std::array<vk::VertexInputAttributeDescription, 9> vertex_attributes{{
    {0, 0, vk::Format::eR32G32B32Sfloat, offsetof(rig::Vertex, position)},
    {1, 0, vk::Format::eR32G32Sfloat, offsetof(rig::Vertex, uv)},
    {2, 0, vk::Format::eR32G32B32A32Sfloat, offsetof(rig::Vertex, colour)},
    {3, 0, vk::Format::eR16G16B16A16Uint, offsetof(rig::Vertex, joints)},
    {4, 0, vk::Format::eR32G32B32A32Sfloat, offsetof(rig::Vertex, weights)},
    {5, 1, vk::Format::eR32G32Uint, offsetof(Instance, slot)},
    // The shadow pass reads none from here on.
    {6, 0, vk::Format::eR32G32B32Sfloat, offsetof(rig::Vertex, normal)},
    {7, 1, vk::Format::eR32G32B32Sfloat, offsetof(Instance, tint)},
    {8, 0, vk::Format::eR32G32Sfloat, offsetof(rig::Vertex, emission_uv)},
}};

/// Draws the depth of every caster as the sun sees it, and leaves that map ready to be sampled.
struct ShadowPass {
    static constexpr vk::Format format = vk::Format::eD16Unorm;  ///< Every device has it.

    ShadowPass(const gpu::Device& device, const Assets& assets, std::uint32_t side) {
        using enum vk::ImageUsageFlagBits;
        map.image = device.image(format, {side, side}, eDepthStencilAttachment | eSampled);
        map.sampler = device.handle.createSampler({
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
        gpu::transition(commands, *map.image.handle, use::sampled.discarded(), use::depth);
        gpu::begin_pass(commands, map.image, nullptr);
        commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *pipeline);
        for (const Batch& batch : scene.stage.batches) {
            const rig::Material& material = batch.primitive.material;
            if (scene.shown.shadows && batch.casts_shadow)
                assets.draw(commands, batch, batch.first, batch.end, material.alpha_cutoff, material.blend);
        }
        commands.endRendering();
        gpu::transition(commands, *map.image.handle, use::depth, use::sampled);
        assets.bind(commands, 4, map);
    }

    gpu::Texture map;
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
                .depth_format = vk::Format::eD32Sfloat,
                .samples = vk::SampleCountFlagBits::e4} {
        solid_ = gpu::make_pipeline(device, spec_);
        spec_.blend = true;
        see_through_ = gpu::make_pipeline(device, spec_);
        spec_.vertex_code = overlay_vert;
        spec_.fragment_code = overlay_frag;
        spec_.attributes = {};
        spec_.bindings = {};
        overlay_ = gpu::make_pipeline(device, spec_);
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
        const glm::vec3 sky = scene.sky();
        const vk::RenderingAttachmentInfo colour{
            .imageView = *colour_.view,
            .imageLayout = use::colour.layout,
            .resolveMode = vk::ResolveModeFlagBits::eAverage,
            .resolveImageView = *picture.view,
            .resolveImageLayout = use::colour.layout,
            .loadOp = vk::AttachmentLoadOp::eClear,
            .storeOp = vk::AttachmentStoreOp::eDontCare,
            .clearValue = vk::ClearColorValue(std::array{sky.x, sky.y, sky.z, 1.f})};
        gpu::begin_pass(commands, depth_, &colour);

        // Exporters call whole bodies blended for the sake of an eyelash, so their opaque parts are solids.
        commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *solid_);
        for (const Batch& batch : scene.stage.batches) {
            const rig::Material& material = batch.primitive.material;
            assets.draw(commands, batch, batch.first, batch.end,
                        material.blend ? 0.99f : material.alpha_cutoff, false);
        }
        commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *see_through_);
        for (const auto& [distance, batch, instance] : scene.stage.see_through(scene.camera.position()))
            assets.draw(commands, *batch, instance, instance + 1, 0, true);
        record_overlay(commands, scene.shown, glm::vec2(picture.extent.width, picture.extent.height));
        commands.endRendering();
        gpu::transition(commands, *picture.handle, use::colour, use::copy_from);
    }

private:
    void record_overlay(const gpu::Commands& commands, const app::Shown& shown, glm::vec2 size) const {
        commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *overlay_);
        commands.setCullMode(vk::CullModeFlagBits::eNone);
        const auto draw = [&](glm::vec2 corner, glm::vec2 extent, bool panel) {
            commands.setViewport(0, vk::Viewport{corner.x, corner.y, extent.x, extent.y, 0, 1});
            commands.draw(3, 1, 0, panel);
        };
        const glm::vec2 square(0.7f * std::min(size.x, size.y)), panel(app::Panel::width, app::Panel::height);
        if (shown.shadow_map) draw(size - square, square, false);
        if (const auto fit = app::Panel::fit(size); fit && shown.panel) {
            const int margin = (static_cast<int>(size.x) - fit->width * fit->scale) / 2;
            draw({margin, 0}, panel * static_cast<float>(fit->scale), true);
        }
    }

    const gpu::Device& device_;
    gpu::PipelineSpec spec_;
    gpu::Image colour_, depth_;
    vk::raii::Pipeline solid_ = nullptr, see_through_ = nullptr, overlay_ = nullptr;
};

}  // namespace shadows
