#pragma once

#include <cstddef>

#include "gpu/frame_buffers.hpp"
#include "gpu/texture.hpp"

namespace gpu {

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

/// The shaders' `binding` numbers.
namespace binding {
inline constexpr std::uint32_t view = 0, matrices = 1, stamps = 2, panel = 3, shadow_map = 4, base_colour = 5,
                               emission = 6;
}

/// One instanced draw call.
struct Draw {
    rig::Primitive primitive;
    bool skinned = false;
    std::uint32_t first_instance = 0, instance_count = 1;
    float alpha_cutoff = 0;  ///< Fragments with less alpha are left out.
    bool see_through = false;
    bool mirrored = false;  ///< Its triangles wind the other way.
};

/// A scene's meshes and textures on the device, and the pipeline layout that every pass draws them with.
class Assets {
public:
    Assets(const Device& device, const rig::Geometry& geometry, std::span<const Instance> instances)
        : vertices_(device.filled(as_bytes(std::span(geometry.vertices)), mesh)),
          indices_(device.filled(as_bytes(std::span(geometry.indices)), mesh)),
          instances_(device.filled(as_bytes(instances), mesh)) {
        std::vector<vk::DescriptorSetLayoutBinding> bindings;
        for (std::uint32_t i = 0; i < types.size(); ++i) bindings.push_back({i, types[i], 1, both_stages});
        set_layout_ = device.handle.createDescriptorSetLayout(vk::DescriptorSetLayoutCreateInfo{
            .flags = vk::DescriptorSetLayoutCreateFlagBits::ePushDescriptorKHR}
                                                                  .setBindings(bindings));
        const vk::PushConstantRange constants{both_stages, 0, sizeof(Constants)};
        layout = device.handle.createPipelineLayout(
            vk::PipelineLayoutCreateInfo().setSetLayouts(*set_layout_).setPushConstantRanges(constants));
        for (const rig::Texture& source : geometry.textures) textures_.emplace_back(device, source);
    }

    /// Binds the meshes and a frame's buffers. They stay bound for every pass of that frame.
    void bind(const Commands& commands, const FrameBuffers& frame) const {
        commands.bindVertexBuffers(0, {*vertices_.handle, *instances_.handle}, {0, 0});
        commands.bindIndexBuffer(*indices_.handle, 0, vk::IndexType::eUint32);
        bind(commands, binding::view, frame.view);
        bind(commands, binding::matrices, frame.matrices);
        bind(commands, binding::stamps, frame.stamps);
    }

    void bind(const Commands& commands, std::uint32_t binding, const Buffer& buffer) const {
        const vk::DescriptorBufferInfo whole{*buffer.handle, 0, VK_WHOLE_SIZE};
        push(commands, binding, {.pBufferInfo = &whole});
    }

    void bind(const Commands& commands, std::uint32_t binding, const Texture& texture) const {
        const vk::DescriptorImageInfo image{*texture.sampler, *texture.image.view, use::sampled.layout};
        push(commands, binding, {.pImageInfo = &image});
    }

    /// Sets the primitive's material, and draws it with the pipeline that is bound.
    void draw(const Commands& commands, const Draw& call) const {
        const rig::Primitive& primitive = call.primitive;
        const rig::Material& material = primitive.material;
        bind(commands, binding::base_colour, textures_[material.texture]);
        bind(commands, binding::emission, textures_[material.emission_texture]);
        commands.pushConstants<Constants>(
            *layout, both_stages, 0,
            Constants{material.colour, material.emission, call.alpha_cutoff, call.skinned, call.see_through});
        commands.setCullMode(material.double_sided ? vk::CullModeFlagBits::eNone
                                                   : vk::CullModeFlagBits::eBack);
        commands.setFrontFace(call.mirrored ? vk::FrontFace::eClockwise : vk::FrontFace::eCounterClockwise);
        commands.drawIndexed(primitive.index_count, call.instance_count, primitive.first_index,
                             static_cast<std::int32_t>(primitive.first_vertex), call.first_instance);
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
    // The descriptor type of each binding.
    using enum vk::DescriptorType;
    static constexpr std::array types{eUniformBuffer,       eStorageBuffer,        eStorageBuffer,
                                      eStorageBuffer,       eCombinedImageSampler, eCombinedImageSampler,
                                      eCombinedImageSampler};

    void push(const Commands& commands, std::uint32_t binding, vk::WriteDescriptorSet write) const {
        write.setDstBinding(binding).setDescriptorCount(1).setDescriptorType(types[binding]);
        commands.pushDescriptorSetKHR(vk::PipelineBindPoint::eGraphics, *layout, 0, write);
    }

    Buffer vertices_, indices_, instances_;
    vk::raii::DescriptorSetLayout set_layout_ = nullptr;
    std::vector<Texture> textures_;
};

}  // namespace gpu
