#pragma once

#include "gpu/assets.hpp"
#include "gpu/pipeline.hpp"
#include "gpu/screen.hpp"
#include "shaders.hpp"

namespace gpu {

/// The colour and depth images that the lit scene is drawn into, and the pipeline for its opaque meshes.
/// They have four samples a pixel, which every device supports.
class ColourTarget {
public:
    ColourTarget(const Device& device, const Assets& assets)
        : spec{.layout = *assets.layout,
               .vertex_code = colour_vert,
               .fragment_code = colour_frag,
               .bindings = vertex_bindings,
               .attributes = vertex_attributes,
               .colour_format = Screen::format,
               .depth_format = vk::Format::eD32Sfloat,
               .samples = vk::SampleCountFlagBits::e4},
          pipeline(make_pipeline(device, spec)),
          device_(device) {}

    /// Starts a pass that is cleared to `sky`, and whose samples are averaged into `picture` at its end.
    /// The device must be idle if the picture has a new size.
    void begin(const Commands& commands, const Image& picture, glm::vec3 sky) {
        if (colour_.extent != picture.extent) {
            using enum vk::ImageUsageFlagBits;
            colour_ = device_.image(spec.colour_format, picture.extent, eColorAttachment, 1, spec.samples);
            depth_ =
                device_.image(spec.depth_format, picture.extent, eDepthStencilAttachment, 1, spec.samples);
        }
        transition(commands, *picture.handle, use::copy_from.discarded(), use::colour);
        transition(commands, *colour_.handle, use::colour.discarded(), use::colour);
        transition(commands, *depth_.handle, use::depth.discarded(), use::depth);
        const vk::RenderingAttachmentInfo colour{
            .imageView = *colour_.view,
            .imageLayout = use::colour.layout,
            .resolveMode = vk::ResolveModeFlagBits::eAverage,
            .resolveImageView = *picture.view,
            .resolveImageLayout = use::colour.layout,
            .loadOp = vk::AttachmentLoadOp::eClear,
            .storeOp = vk::AttachmentStoreOp::eDontCare,
            .clearValue = vk::ClearColorValue(std::array{sky.x, sky.y, sky.z, 1.f})};
        begin_pass(commands, depth_, &colour);
    }

    /// Ends the pass, and leaves `picture` ready to be copied to the window or to a file.
    static void end(const Commands& commands, const Image& picture) {
        commands.endRendering();
        transition(commands, *picture.handle, use::colour, use::copy_from);
    }

    const PipelineSpec
        spec;  ///< What `pipeline` was made from. Vary it for other pipelines of the same pass.
    const vk::raii::Pipeline pipeline;

private:
    const Device& device_;
    Image colour_, depth_;
};

}  // namespace gpu
