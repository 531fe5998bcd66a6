#pragma once

#include <array>

#include "gpu/device.hpp"

namespace gpu {

/// What differs between the example's pipelines. Viewport, scissor, culling and winding are set per draw.
struct PipelineSpec {
    vk::PipelineLayout layout{};
    std::span<const std::uint32_t> vertex_code{}, fragment_code{};
    std::span<const vk::VertexInputBindingDescription> bindings{};
    std::span<const vk::VertexInputAttributeDescription> attributes{};
    vk::Format colour_format = vk::Format::eUndefined, depth_format = vk::Format::eUndefined;
    vk::SampleCountFlagBits samples = vk::SampleCountFlagBits::e1;
    bool depth_bias = false;
    bool blend = false;  ///< Blends by alpha over what is already drawn, and writes no depth.
};

inline vk::raii::Pipeline make_pipeline(const Device& device, const PipelineSpec& spec) {
    const auto compile = [&](std::span<const std::uint32_t> code) {
        return device.handle.createShaderModule({.codeSize = code.size_bytes(), .pCode = code.data()});
    };
    const vk::raii::ShaderModule vertex = compile(spec.vertex_code), fragment = compile(spec.fragment_code);
    const std::array<vk::PipelineShaderStageCreateInfo, 2> stages{{
        {.stage = vk::ShaderStageFlagBits::eVertex, .module = *vertex, .pName = "main"},
        {.stage = vk::ShaderStageFlagBits::eFragment, .module = *fragment, .pName = "main"},
    }};
    const auto input = vk::PipelineVertexInputStateCreateInfo()
                           .setVertexBindingDescriptions(spec.bindings)
                           .setVertexAttributeDescriptions(spec.attributes);
    const vk::PipelineInputAssemblyStateCreateInfo assembly{.topology = vk::PrimitiveTopology::eTriangleList};
    const vk::PipelineViewportStateCreateInfo viewport{.viewportCount = 1, .scissorCount = 1};
    const vk::PipelineRasterizationStateCreateInfo raster{.depthBiasEnable = spec.depth_bias,
                                                          .depthBiasConstantFactor = 2,
                                                          .depthBiasSlopeFactor = 1.25f,
                                                          .lineWidth = 1};
    const vk::PipelineMultisampleStateCreateInfo multisample{.rasterizationSamples = spec.samples};
    const vk::PipelineDepthStencilStateCreateInfo depth{
        .depthTestEnable = VK_TRUE, .depthWriteEnable = !spec.blend, .depthCompareOp = vk::CompareOp::eLess};

    const std::uint32_t colours = spec.colour_format == vk::Format::eUndefined ? 0 : 1;
    const vk::PipelineColorBlendAttachmentState over{
        .blendEnable = spec.blend,
        .srcColorBlendFactor = vk::BlendFactor::eSrcAlpha,
        .dstColorBlendFactor = vk::BlendFactor::eOneMinusSrcAlpha,
        .dstAlphaBlendFactor = vk::BlendFactor::eOne,
        .colorWriteMask = ~vk::ColorComponentFlags()};
    const vk::PipelineColorBlendStateCreateInfo blend{.attachmentCount = colours, .pAttachments = &over};
    const vk::PipelineRenderingCreateInfo formats{.colorAttachmentCount = colours,
                                                  .pColorAttachmentFormats = &spec.colour_format,
                                                  .depthAttachmentFormat = spec.depth_format};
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
                                        .layout = spec.layout};
    return device.handle.createGraphicsPipeline(nullptr, info.setStages(stages));
}

/// Starts a pass that clears `depth` and draws to all of it, and also to `colour` unless that is null.
inline void begin_pass(const Commands& commands, const Image& depth,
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
    commands.setViewport(0, vk::Viewport{0, 0, static_cast<float>(area.extent.width),
                                         static_cast<float>(area.extent.height), 0, 1});
    commands.setScissor(0, area);
}

}  // namespace gpu
