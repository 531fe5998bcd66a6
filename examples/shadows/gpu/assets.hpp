#pragma once

#include "gpu/texture.hpp"
#include "shadows/scene/scene.hpp"

namespace shadows {

/// The scene's meshes and textures on the device, and the layout through which the passes draw them.
class Assets {
public:
    Assets(const gpu::Device& device, const Scene& scene)
        : stage_(scene.stage),
          vertices_(device.filled(as_bytes(std::span(scene.geometry().vertices)), mesh)),
          indices_(device.filled(as_bytes(std::span(scene.geometry().indices)), mesh)),
          instances_(device.filled(as_bytes(std::span(stage_.instances)), mesh)) {
        std::vector<vk::DescriptorSetLayoutBinding> bindings;
        for (std::uint32_t i = 0; i < types.size(); ++i)
            bindings.push_back({i, types[i], 1, gpu::both_stages});
        set_layout_ = device.handle.createDescriptorSetLayout(vk::DescriptorSetLayoutCreateInfo{
            .flags = vk::DescriptorSetLayoutCreateFlagBits::ePushDescriptorKHR}
                                                                  .setBindings(bindings));
        const vk::PushConstantRange constants{gpu::both_stages, 0, sizeof(Constants)};
        layout = device.handle.createPipelineLayout(
            vk::PipelineLayoutCreateInfo().setSetLayouts(*set_layout_).setPushConstantRanges(constants));
        for (const rig::Texture& source : scene.geometry().textures) textures_.emplace_back(device, source);
    }

    /// Binds the meshes, and a frame's buffers from binding 0 on. They then serve every pass.
    void bind(const gpu::Commands& commands, std::span<const gpu::Buffer> buffers) const {
        commands.bindVertexBuffers(0, {*vertices_.handle, *instances_.handle}, {0, 0});
        commands.bindIndexBuffer(*indices_.handle, 0, vk::IndexType::eUint32);
        for (std::uint32_t i = 0; i < buffers.size(); ++i) {
            const vk::DescriptorBufferInfo whole{*buffers[i].handle, 0, VK_WHOLE_SIZE};
            push(commands, i, {.pBufferInfo = &whole});
        }
    }

    void bind(const gpu::Commands& commands, std::uint32_t binding, const gpu::Texture& texture) const {
        const vk::DescriptorImageInfo image{*texture.sampler, *texture.image.view, gpu::use::sampled.layout};
        push(commands, binding, {.pImageInfo = &image});
    }

    /// Draws some instances of `batch`, and leaves out the fragments with less alpha than `cutoff`.
    void draw(const gpu::Commands& commands, const Batch& batch, std::uint32_t first, std::uint32_t end,
              float cutoff, bool see_through) const {
        const rig::Primitive& primitive = batch.primitive;
        const rig::Material& material = primitive.material;
        bind(commands, 5, textures_[material.texture]);
        bind(commands, 6, textures_[material.emission_texture]);
        commands.pushConstants<Constants>(
            *layout, gpu::both_stages, 0,
            Constants{material.colour, material.emission, cutoff, batch.skinned, see_through});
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
        glm::vec3 emission;
        float alpha_cutoff;
        vk::Bool32 skinned, see_through;
    };

    static constexpr auto mesh =
        vk::BufferUsageFlagBits::eVertexBuffer | vk::BufferUsageFlagBits::eIndexBuffer;
    // The view; the matrices, their stamps and the panel; the shadow map, the base colour and the emission.
    using enum vk::DescriptorType;
    static constexpr std::array types{eUniformBuffer,       eStorageBuffer,        eStorageBuffer,
                                      eStorageBuffer,       eCombinedImageSampler, eCombinedImageSampler,
                                      eCombinedImageSampler};

    void push(const gpu::Commands& commands, std::uint32_t binding, vk::WriteDescriptorSet write) const {
        write.setDstBinding(binding).setDescriptorCount(1).setDescriptorType(types[binding]);
        commands.pushDescriptorSetKHR(vk::PipelineBindPoint::eGraphics, *layout, 0, write);
    }

    const Stage& stage_;
    gpu::Buffer vertices_, indices_, instances_;
    vk::raii::DescriptorSetLayout set_layout_ = nullptr;
    std::vector<gpu::Texture> textures_;
};

}  // namespace shadows
