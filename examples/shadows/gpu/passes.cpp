#include "shadows/gpu/passes.hpp"

namespace shadows {
namespace {

constexpr std::uint32_t shadow_vert[] = {
#include "shadow.vert.inc"
};
constexpr std::uint32_t shadow_frag[] = {
#include "shadow.frag.inc"
};
constexpr std::uint32_t colour_vert[] = {
#include "colour.vert.inc"
};
constexpr std::uint32_t colour_frag[] = {
#include "colour.frag.inc"
};

// Vulkan guarantees both on every device.
constexpr vk::Format shadow_format = vk::Format::eD16Unorm;
constexpr vk::SampleCountFlagBits samples = vk::SampleCountFlagBits::e4;

constexpr std::array<vk::VertexInputBindingDescription, 2> vertex_bindings{{
    {0, sizeof(rig::Vertex), vk::VertexInputRate::eVertex},
    {1, sizeof(Instance), vk::VertexInputRate::eInstance},
}};
constexpr std::array<vk::VertexInputAttributeDescription, 8> vertex_attributes{{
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

vk::raii::Pipeline make_pipeline(const Device& device, const Assets& assets, Pass pass,
                                 const vk::PipelineRenderingCreateInfo& formats) {
    using Code = std::span<const std::uint32_t>;
    const bool shadow = pass == Pass::shadow;
    const auto compile = [&](Code code) {
        return device.handle.createShaderModule({.codeSize = code.size_bytes(), .pCode = code.data()});
    };
    const vk::raii::ShaderModule vertex = compile(shadow ? Code(shadow_vert) : Code(colour_vert));
    const vk::raii::ShaderModule fragment = compile(shadow ? Code(shadow_frag) : Code(colour_frag));
    const std::array<vk::PipelineShaderStageCreateInfo, 2> stages{{
        {.stage = vk::ShaderStageFlagBits::eVertex, .module = *vertex, .pName = "main"},
        {.stage = vk::ShaderStageFlagBits::eFragment, .module = *fragment, .pName = "main"},
    }};
    auto input = vk::PipelineVertexInputStateCreateInfo()
                     .setVertexBindingDescriptions(vertex_bindings)
                     .setVertexAttributeDescriptions(vertex_attributes);
    if (shadow) input.vertexAttributeDescriptionCount = 6;

    const vk::PipelineInputAssemblyStateCreateInfo assembly{.topology = vk::PrimitiveTopology::eTriangleList};
    const vk::PipelineViewportStateCreateInfo viewport{.viewportCount = 1, .scissorCount = 1};
    const vk::PipelineRasterizationStateCreateInfo raster{.depthBiasEnable = shadow,
                                                          .depthBiasConstantFactor = 2,
                                                          .depthBiasSlopeFactor = 1.25f,
                                                          .lineWidth = 1};
    const vk::PipelineMultisampleStateCreateInfo multisample{
        .rasterizationSamples = shadow ? vk::SampleCountFlagBits::e1 : samples};
    const vk::PipelineDepthStencilStateCreateInfo depth{
        .depthTestEnable = VK_TRUE, .depthWriteEnable = VK_TRUE, .depthCompareOp = vk::CompareOp::eLess};
    const vk::PipelineColorBlendAttachmentState opaque{.colorWriteMask = ~vk::ColorComponentFlags()};
    const vk::PipelineColorBlendStateCreateInfo blend{.attachmentCount = formats.colorAttachmentCount,
                                                      .pAttachments = &opaque};
    const std::array states{vk::DynamicState::eViewport, vk::DynamicState::eScissor,
                            vk::DynamicState::eCullMode, vk::DynamicState::eFrontFace};
    const auto dynamic = vk::PipelineDynamicStateCreateInfo().setDynamicStates(states);
    vk::GraphicsPipelineCreateInfo info{.pNext = &formats,
                                        .pVertexInputState = &input,
                                        .pInputAssemblyState = &assembly,
                                        .pViewportState = &viewport,
                                        .pRasterizationState = &raster,
                                        .pMultisampleState = &multisample,
                                        .pDepthStencilState = &depth,
                                        .pColorBlendState = &blend,
                                        .pDynamicState = &dynamic,
                                        .layout = assets.layout()};
    return device.handle.createGraphicsPipeline(nullptr, info.setStages(stages));
}

// Starts drawing into all of a cleared `depth`, and into `colour` if there is one.
void begin(const Commands& commands, const vk::raii::Pipeline& pipeline, const Image& depth,
           const vk::RenderingAttachmentInfo* colour) {
    const vk::RenderingAttachmentInfo attachment{
        .imageView = *depth.view,
        .imageLayout = use::depth.layout,
        .loadOp = vk::AttachmentLoadOp::eClear,
        .storeOp = colour ? vk::AttachmentStoreOp::eDontCare : vk::AttachmentStoreOp::eStore,
        .clearValue = vk::ClearDepthStencilValue{1, 0}};
    const vk::Rect2D area{.extent = depth.extent};
    commands.beginRendering({.renderArea = area,
                             .layerCount = 1,
                             .colorAttachmentCount = colour ? 1u : 0u,
                             .pColorAttachments = colour,
                             .pDepthAttachment = &attachment});
    commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *pipeline);
    commands.setViewport(0, vk::Viewport{0, 0, static_cast<float>(area.extent.width),
                                         static_cast<float>(area.extent.height), 0, 1});
    commands.setScissor(0, area);
}

// Every device has at least one of the two.
vk::Format choose_depth_format(const Device& device) {
    const vk::FormatFeatureFlags features =
        device.physical.getFormatProperties(vk::Format::eD32Sfloat).optimalTilingFeatures;
    return features & vk::FormatFeatureFlagBits::eDepthStencilAttachment ? vk::Format::eD32Sfloat
                                                                         : vk::Format::eX8D24UnormPack32;
}

}  // namespace

ShadowPass::ShadowPass(const Device& device, const Assets& assets, std::uint32_t side)
    : assets_(assets),
      map_(device.image(shadow_format, {side, side},
                        vk::ImageUsageFlagBits::eDepthStencilAttachment | vk::ImageUsageFlagBits::eSampled)),
      sampler_(device.handle.createSampler({
          .magFilter = vk::Filter::eLinear,
          .minFilter = vk::Filter::eLinear,
          .addressModeU = vk::SamplerAddressMode::eClampToBorder,
          .addressModeV = vk::SamplerAddressMode::eClampToBorder,
          .compareEnable = VK_TRUE,
          .compareOp = vk::CompareOp::eLessOrEqual,
          .borderColor = vk::BorderColor::eFloatOpaqueWhite,
      })),
      pipeline_(make_pipeline(device, assets, Pass::shadow, {.depthAttachmentFormat = shadow_format})) {}

void ShadowPass::record(const Commands& commands, vk::DescriptorSet frame_set) const {
    transition(commands, *map_.handle, use::sampled.discarded(), use::depth);
    begin(commands, pipeline_, map_, nullptr);
    assets_.draw(commands, frame_set, Pass::shadow);
    commands.endRendering();
    transition(commands, *map_.handle, use::depth, use::sampled);
}

ColourPass::ColourPass(const Device& device, const Assets& assets, vk::Format format)
    : device_(device),
      assets_(assets),
      format_(format),
      depth_format_(choose_depth_format(device)),
      pipeline_(make_pipeline(device, assets, Pass::colour,
                              {.colorAttachmentCount = 1,
                               .pColorAttachmentFormats = &format_,
                               .depthAttachmentFormat = depth_format_})) {}

void ColourPass::record(const Commands& commands, vk::DescriptorSet frame_set, const Target& target) {
    if (colour_.extent != target.extent) {
        device_.handle.waitIdle();
        colour_ = device_.image(format_, target.extent, vk::ImageUsageFlagBits::eColorAttachment, 1, samples);
        depth_ = device_.image(depth_format_, target.extent, vk::ImageUsageFlagBits::eDepthStencilAttachment,
                               1, samples);
    }
    transition(commands, target.image, use::colour.discarded(), use::colour);
    transition(commands, *colour_.handle, use::colour.discarded(), use::colour);
    transition(commands, *depth_.handle, use::depth.discarded(), use::depth);
    const vk::RenderingAttachmentInfo colour{
        .imageView = *colour_.view,
        .imageLayout = use::colour.layout,
        .resolveMode = vk::ResolveModeFlagBits::eAverage,
        .resolveImageView = target.view,
        .resolveImageLayout = use::colour.layout,
        .loadOp = vk::AttachmentLoadOp::eClear,
        .storeOp = vk::AttachmentStoreOp::eDontCare,
        .clearValue = vk::ClearColorValue(std::array{sky_colour.x, sky_colour.y, sky_colour.z, 1.f})};
    begin(commands, pipeline_, depth_, &colour);
    assets_.draw(commands, frame_set, Pass::colour);
    commands.endRendering();
}

}  // namespace shadows
