#pragma once

#include "gpu/texture.hpp"
#include "shadows/scene/scene.hpp"

namespace shadows {

/// The scene's meshes and textures on the device, and the layout through which both passes draw them:
/// set 0 is the frame in flight, and set 1 is the batch's texture.
class Assets {
public:
    Assets(const gpu::Device& device, const Scene& scene)
        : device_(device),
          stage_(scene.stage),
          vertices_(device.static_buffer(std::as_bytes(std::span(scene.geometry().vertices)))),
          indices_(device.static_buffer(std::as_bytes(std::span(scene.geometry().indices)))),
          instances_(device.static_buffer(std::as_bytes(std::span(stage_.instances)))) {
        using enum vk::DescriptorType;
        frame_layout_ =
            device.set_layout({eUniformBuffer, eStorageBuffer, eStorageBuffer, eCombinedImageSampler});
        texture_layout_ = device.set_layout({eCombinedImageSampler});
        const std::array sets{*frame_layout_, *texture_layout_};
        const vk::PushConstantRange constants{gpu::both_stages, 0, sizeof(Constants)};
        layout = device.handle.createPipelineLayout(
            vk::PipelineLayoutCreateInfo().setSetLayouts(sets).setPushConstantRanges(constants));

        const auto set_count =
            static_cast<std::uint32_t>(frames_in_flight + scene.geometry().textures.size());
        const std::array<vk::DescriptorPoolSize, 3> sizes{{{eUniformBuffer, frames_in_flight},
                                                           {eStorageBuffer, 2 * frames_in_flight},
                                                           {eCombinedImageSampler, set_count}}};
        pool_ = device.handle.createDescriptorPool(
            vk::DescriptorPoolCreateInfo{.maxSets = set_count}.setPoolSizes(sizes));
        for (const rig::Texture& source : scene.geometry().textures) {
            const gpu::Texture& texture = textures_.emplace_back(device, source);
            texture_sets_.push_back(
                device.make_set(*pool_, *texture_layout_, {}, texture.image, *texture.sampler));
        }
    }

    vk::DescriptorSet make_frame_set(std::initializer_list<vk::Buffer> buffers, const gpu::Image& shadow_map,
                                     vk::Sampler sampler) const {
        return device_.make_set(*pool_, *frame_layout_, buffers, shadow_map, sampler);
    }

    /// Binds the meshes and set 0, which then serve both passes.
    void bind(const gpu::Commands& commands, vk::DescriptorSet frame_set) const {
        commands.bindVertexBuffers(0, {*vertices_.handle, *instances_.handle}, {0, 0});
        commands.bindIndexBuffer(*indices_.handle, 0, vk::IndexType::eUint32);
        commands.bindDescriptorSets(vk::PipelineBindPoint::eGraphics, *layout, 0, frame_set, {});
    }

    /// Draws some instances of `batch`, and leaves out the fragments with less alpha than `cutoff`.
    void draw(const gpu::Commands& commands, const Batch& batch, std::uint32_t first, std::uint32_t end,
              float cutoff, bool see_through) const {
        const rig::Primitive& primitive = batch.primitive;
        const rig::Material& material = primitive.material;
        commands.bindDescriptorSets(vk::PipelineBindPoint::eGraphics, *layout, 1,
                                    texture_sets_[material.texture], {});
        commands.pushConstants<Constants>(*layout, gpu::both_stages, 0,
                                          Constants{material.colour, cutoff, batch.skinned, see_through});
        commands.setCullMode(material.double_sided ? vk::CullModeFlagBits::eNone
                                                   : vk::CullModeFlagBits::eBack);

        // One draw has one winding, and a clip can mirror some characters while others are not.
        for (std::uint32_t next = 0; first < end; first = next) {
            const bool mirrored = stage_.is_mirrored(batch, first);
            next = batch.on_joint ? first + 1 : end;
            while (next < end && stage_.is_mirrored(batch, next) == mirrored) ++next;
            commands.setFrontFace(mirrored ? vk::FrontFace::eClockwise : vk::FrontFace::eCounterClockwise);
            commands.drawIndexed(primitive.index_count, next - first, primitive.first_index,
                                 static_cast<std::int32_t>(primitive.first_vertex), first);
        }
    }

    vk::raii::PipelineLayout layout = nullptr;

private:
    /// The same layout as in shaders/bindings.glsl.
    struct Constants {
        glm::vec4 colour;
        float alpha_cutoff;
        vk::Bool32 skinned, see_through;
    };

    const gpu::Device& device_;
    const Stage& stage_;
    gpu::Buffer vertices_, indices_, instances_;
    vk::raii::DescriptorSetLayout frame_layout_ = nullptr, texture_layout_ = nullptr;
    vk::raii::DescriptorPool pool_ = nullptr;
    std::vector<gpu::Texture> textures_;
    std::vector<vk::DescriptorSet> texture_sets_;
};

}  // namespace shadows
