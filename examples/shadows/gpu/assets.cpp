#include "shadows/gpu/assets.hpp"

#include <bit>
#include <cstring>

namespace shadows {
namespace {

constexpr vk::ShaderStageFlags both_stages =
    vk::ShaderStageFlagBits::eVertex | vk::ShaderStageFlagBits::eFragment;

// Fills each level from the one before, starting from a level 0 that has just been copied to.
void make_mipmaps(const Commands& commands, const Image& image, std::uint32_t levels) {
    const auto layers = [](std::uint32_t level) {
        return vk::ImageSubresourceLayers{vk::ImageAspectFlagBits::eColor, level, 0, 1};
    };
    const auto box = [&](std::uint32_t level) {
        const glm::ivec2 size = glm::max(glm::uvec2(image.extent.width, image.extent.height) >> level, 1u);
        return std::array{vk::Offset3D{}, vk::Offset3D{size.x, size.y, 1}};
    };
    for (std::uint32_t level = 0; level < levels; ++level) {
        if (level > 0) {
            const vk::ImageBlit halve{layers(level - 1), box(level - 1), layers(level), box(level)};
            commands.blitImage(*image.handle, use::copy_from.layout, *image.handle, use::copy_to.layout,
                               halve, vk::Filter::eLinear);
        }
        transition(commands, *image.handle, use::copy_to, use::copy_from, level, 1);
    }
    transition(commands, *image.handle, use::copy_from, use::sampled);
}

vk::SamplerAddressMode address_mode(rig::Wrap wrap) {
    using enum vk::SamplerAddressMode;
    return std::array{eRepeat, eMirroredRepeat, eClampToEdge}[static_cast<std::size_t>(wrap)];
}

}  // namespace

Assets::Assets(const Device& device, const Scene& scene)
    : device_(device),
      scene_(scene),
      vertices_(device.static_buffer(std::as_bytes(std::span(scene.geometry().vertices)),
                                     vk::BufferUsageFlagBits::eVertexBuffer)),
      indices_(device.static_buffer(std::as_bytes(std::span(scene.geometry().indices)),
                                    vk::BufferUsageFlagBits::eIndexBuffer)),
      instances_(device.static_buffer(std::as_bytes(std::span(scene.stage().instances)),
                                      vk::BufferUsageFlagBits::eVertexBuffer)) {
    using enum vk::DescriptorType;
    const std::array<vk::DescriptorSetLayoutBinding, 4> frame_bindings{{
        {0, eUniformBuffer, 1, both_stages},
        {1, eStorageBuffer, 1, vk::ShaderStageFlagBits::eVertex},
        {2, eStorageBuffer, 1, vk::ShaderStageFlagBits::eVertex},
        {3, eCombinedImageSampler, 1, vk::ShaderStageFlagBits::eFragment},
    }};
    const vk::DescriptorSetLayoutBinding texture_binding{0, eCombinedImageSampler, 1,
                                                         vk::ShaderStageFlagBits::eFragment};
    frame_layout_ = device.handle.createDescriptorSetLayout(
        vk::DescriptorSetLayoutCreateInfo().setBindings(frame_bindings));
    texture_layout_ = device.handle.createDescriptorSetLayout(
        vk::DescriptorSetLayoutCreateInfo().setBindings(texture_binding));
    const std::array sets{*frame_layout_, *texture_layout_};
    const vk::PushConstantRange constants{both_stages, 0, sizeof(BatchConstants)};
    layout_ = device.handle.createPipelineLayout(
        vk::PipelineLayoutCreateInfo().setSetLayouts(sets).setPushConstantRanges(constants));

    const auto set_count = static_cast<std::uint32_t>(frames_in_flight + scene.geometry().textures.size());
    const std::array<vk::DescriptorPoolSize, 3> sizes{{{eUniformBuffer, frames_in_flight},
                                                       {eStorageBuffer, 2 * frames_in_flight},
                                                       {eCombinedImageSampler, set_count}}};
    pool_ = device.handle.createDescriptorPool(
        vk::DescriptorPoolCreateInfo{.maxSets = set_count}.setPoolSizes(sizes));
    for (const rig::Texture& texture : scene.geometry().textures) textures_.push_back(upload(texture));
}

// The pool frees its sets all at once.
vk::DescriptorSet Assets::allocate_set(vk::DescriptorSetLayout layout) const {
    return device_.handle
        .allocateDescriptorSets(vk::DescriptorSetAllocateInfo{.descriptorPool = *pool_}.setSetLayouts(layout))
        .front()
        .release();
}

Assets::Texture Assets::upload(const rig::Texture& source) const {
    using enum vk::ImageUsageFlagBits;
    const auto levels = static_cast<std::uint32_t>(std::bit_width(std::max(source.size.x, source.size.y)));
    Image image = device_.image(vk::Format::eR8G8B8A8Srgb, {source.size.x, source.size.y},
                                eSampled | eTransferSrc | eTransferDst, levels);
    const Buffer staging =
        device_.buffer(source.rgba.size(), vk::BufferUsageFlagBits::eTransferSrc, memory::staging);
    std::memcpy(staging.mapped, source.rgba.data(), source.rgba.size());
    device_.run_now([&](const Commands& commands) {
        transition(commands, *image.handle, use::none, use::copy_to);
        commands.copyBufferToImage(*staging.handle, *image.handle, use::copy_to.layout, image.whole());
        make_mipmaps(commands, image, levels);
    });

    vk::raii::Sampler sampler = device_.handle.createSampler({
        .magFilter = source.nearest ? vk::Filter::eNearest : vk::Filter::eLinear,
        .minFilter = vk::Filter::eLinear,
        .mipmapMode = vk::SamplerMipmapMode::eLinear,
        .addressModeU = address_mode(source.wrap[0]),
        .addressModeV = address_mode(source.wrap[1]),
        .maxLod = VK_LOD_CLAMP_NONE,
    });
    const vk::DescriptorSet set = allocate_set(*texture_layout_);
    const vk::DescriptorImageInfo info{*sampler, *image.view, use::sampled.layout};
    device_.handle.updateDescriptorSets(
        vk::WriteDescriptorSet{.dstSet = set, .descriptorType = vk::DescriptorType::eCombinedImageSampler}
            .setImageInfo(info),
        {});
    return {std::move(image), std::move(sampler), set};
}

void Assets::draw(const Commands& commands, vk::DescriptorSet frame_set, Pass pass) const {
    commands.bindVertexBuffers(0, {*vertices_.handle, *instances_.handle}, {0, 0});
    commands.bindIndexBuffer(*indices_.handle, 0, vk::IndexType::eUint32);
    commands.bindDescriptorSets(vk::PipelineBindPoint::eGraphics, *layout_, 0, frame_set, {});
    for (const Batch& batch : scene_.stage().batches) {
        if (pass == Pass::shadow && !(batch.casts_shadow && scene_.shadows)) continue;
        const rig::Primitive& primitive = batch.primitive;
        const rig::Material& material = primitive.material;
        commands.bindDescriptorSets(vk::PipelineBindPoint::eGraphics, *layout_, 1,
                                    textures_[material.texture].set, {});
        commands.pushConstants<BatchConstants>(
            *layout_, both_stages, 0, BatchConstants{material.colour, material.alpha_cutoff, batch.skinned});
        commands.setCullMode(material.double_sided ? vk::CullModeFlagBits::eNone
                                                   : vk::CullModeFlagBits::eBack);

        // One draw has one winding, and a clip can mirror some characters while others are not.
        const std::uint32_t end = batch.first_instance + batch.instance_count;
        for (std::uint32_t first = batch.first_instance, next = first; first < end; first = next) {
            const bool mirrored = scene_.is_mirrored(first);
            while (next < end && scene_.is_mirrored(next) == mirrored) ++next;
            commands.setFrontFace(mirrored != batch.mirrored_skin ? vk::FrontFace::eClockwise
                                                                  : vk::FrontFace::eCounterClockwise);
            commands.drawIndexed(primitive.index_count, next - first, primitive.first_index,
                                 static_cast<std::int32_t>(primitive.first_vertex), first);
        }
    }
}

}  // namespace shadows
