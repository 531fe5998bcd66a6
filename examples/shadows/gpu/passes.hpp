#pragma once

#include "app/panel.hpp"
#include "gpu/colour_target.hpp"
#include "gpu/shadow_map.hpp"
#include "shadows/scene/scene.hpp"

namespace shadows {

/// The viewer's two passes, and what they draw with.
class Passes {
public:
    /// `scene` must outlive the passes.
    Passes(const gpu::Device& device, const Scene& scene, std::uint32_t shadow_map_side)
        : assets(device, scene.geometry(), scene.stage.instances),
          scene_(scene),
          shadow_map_(device, assets, shadow_map_side),
          colour_(device, assets) {
        gpu::PipelineSpec spec = colour_.spec;
        spec.blend = true;
        see_through_ = gpu::make_pipeline(device, spec);
        spec.vertex_code = overlay_vert;
        spec.fragment_code = overlay_frag;
        spec.attributes = {};
        spec.bindings = {};
        overlay_ = gpu::make_pipeline(device, spec);
    }

    /// Draws the depth of every caster as the sun sees it, and leaves that map ready to be sampled.
    void record_shadow_pass(const gpu::Commands& commands) const {
        const gpu::Image& map = shadow_map_.texture.image;
        gpu::transition(commands, *map.handle, gpu::use::sampled.discarded(), gpu::use::depth);
        gpu::begin_pass(commands, map, nullptr);
        commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *shadow_map_.pipeline);
        for (const Batch& batch : scene_.stage.batches) {
            const rig::Material& material = batch.primitive.material;
            if (scene_.shown.shadows && batch.casts_shadow)
                draw_batch(commands, batch, batch.first, batch.end, material.alpha_cutoff, material.blend);
        }
        commands.endRendering();
        gpu::transition(commands, *map.handle, gpu::use::depth, gpu::use::sampled);
    }

    /// Draws the lit scene and the overlays into `picture`. The device must be idle if that has a new size.
    void record_colour_pass(const gpu::Commands& commands, const gpu::Image& picture) {
        colour_.begin(commands, picture, scene_.sky());
        assets.bind(commands, gpu::binding::shadow_map, shadow_map_.texture);

        // Exporters mark a whole body as blended for the sake of an eyelash. So the opaque fragments of a
        // blended mesh are drawn here too, where they write depth.
        commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *colour_.pipeline);
        for (const Batch& batch : scene_.stage.batches) {
            const rig::Material& material = batch.primitive.material;
            draw_batch(commands, batch, batch.first, batch.end,
                       material.blend ? 0.99f : material.alpha_cutoff, false);
        }
        commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *see_through_);
        for (const auto& [distance, batch, instance] : scene_.stage.see_through(scene_.camera.position()))
            draw_batch(commands, *batch, instance, instance + 1, 0, true);
        record_overlay(commands, scene_.shown, glm::vec2(picture.extent.width, picture.extent.height));
        colour_.end(commands, picture);
    }

    const gpu::Assets assets;

private:
    // Draws the instances from `first` up to `end`. A draw call has one winding, and a clip can mirror some
    // characters and not others, so each run of equal winding gets its own call.
    void draw_batch(const gpu::Commands& commands, const Batch& batch, std::uint32_t first, std::uint32_t end,
                    float cutoff, bool see_through) const {
        for (std::uint32_t next = 0; first < end; first = next) {
            const bool mirrored = scene_.stage.is_mirrored(batch, first);
            next = batch.on_joint ? first + 1 : end;
            while (next < end && scene_.stage.is_mirrored(batch, next) == mirrored) ++next;
            assets.draw(commands,
                        {batch.primitive, batch.skinned, first, next - first, cutoff, see_through, mirrored});
        }
    }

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

    const Scene& scene_;
    gpu::ShadowMap shadow_map_;
    gpu::ColourTarget colour_;
    vk::raii::Pipeline see_through_ = nullptr, overlay_ = nullptr;
};

}  // namespace shadows
