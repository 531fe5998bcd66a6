#include "shadows/gpu/renderer.hpp"

#include <bit>

#include <stb_image_write.h>

#include "rig/text.hpp"
#include "shadows/gpu/passes.hpp"

namespace shadows {
namespace {

// The same layout as in shaders/bindings.glsl.
struct View {
    glm::mat4 camera, light;
    glm::vec3 eye;
    float haze_start;
    glm::vec3 to_sun;
    vk::Bool32 palettes_in_world;
    glm::vec3 sky;
    float padding = 0;
};

vk::Extent2D to_extent(glm::uvec2 size) { return {size.x, size.y}; }

// A map much finer than the picture would only cost time.
std::uint32_t shadow_map_side(glm::uvec2 picture) {
    return std::clamp(std::bit_ceil(std::max(picture.x, picture.y) * 3 / 2), 512u, 4096u);
}

}  // namespace

// What one frame in flight owns. The CPU may write to it once its fence has signalled.
struct Frame {
    Frame(const Device& device, const Scene& scene, const Assets& assets,
          const vk::DescriptorImageInfo& shadow_map)
        : view(device.buffer(sizeof(View), vk::BufferUsageFlagBits::eUniformBuffer, memory::upload)),
          worlds(device.buffer(scene.stage().tracker.slot_count() * sizeof(glm::mat4),
                               vk::BufferUsageFlagBits::eStorageBuffer, memory::upload)),
          palettes(device.buffer(scene.crowd.palette_size() * sizeof(glm::mat3x4),
                                 vk::BufferUsageFlagBits::eStorageBuffer, memory::upload)),
          set(assets.allocate_frame_set()),
          commands(device.commands()),
          acquired(device.handle.createSemaphore({})),
          done(device.handle.createFence({.flags = vk::FenceCreateFlagBits::eSignaled})) {
        const auto write = [&](std::uint32_t binding, vk::DescriptorType type) {
            return vk::WriteDescriptorSet{.dstSet = set, .dstBinding = binding, .descriptorType = type};
        };
        const auto whole = [](const Buffer& buffer) {
            return vk::DescriptorBufferInfo{*buffer.handle, 0, VK_WHOLE_SIZE};
        };
        const std::array buffers{whole(view), whole(worlds), whole(palettes)};
        device.handle.updateDescriptorSets(
            {write(0, vk::DescriptorType::eUniformBuffer).setBufferInfo(buffers[0]),
             write(1, vk::DescriptorType::eStorageBuffer).setBufferInfo(buffers[1]),
             write(2, vk::DescriptorType::eStorageBuffer).setBufferInfo(buffers[2]),
             write(3, vk::DescriptorType::eCombinedImageSampler).setImageInfo(shadow_map)},
            {});
    }

    Buffer view, worlds, palettes;
    vk::DescriptorSet set;
    Commands commands;
    vk::raii::Semaphore acquired;
    vk::raii::Fence done;
};

struct Renderer::State {
    State(Scene& shown, Window* into, const Options& options)
        : scene(shown),
          window(into),
          size(options.size),
          device(window ? window->handle() : nullptr, options.validate),
          swapchain(window ? std::make_unique<Swapchain>(device) : nullptr),
          format(swapchain ? swapchain->format() : vk::Format::eR8G8B8A8Srgb),
          assets(device, scene),
          shadow_pass(device, assets, shadow_map_side(size)),
          colour_pass(device, assets, format) {
        while (frames.size() < frames_in_flight)
            frames.emplace_back(device, scene, assets, shadow_pass.map());
    }

    // Not waitIdle(), which would throw from here on a lost device.
    ~State() { device.handle.getDispatcher()->vkDeviceWaitIdle(static_cast<VkDevice>(*device.handle)); }

    void draw(bool to_window, Stats& stats) {
        Frame& frame = frames[channel];
        rig::require(device.handle.waitForFences(*frame.done, VK_TRUE, UINT64_MAX) == vk::Result::eSuccess,
                     "the GPU does not answer");
        if (to_window) size = window->size();
        const std::optional<Target> target =
            to_window ? swapchain->acquire(to_extent(size), *frame.acquired) : off_screen();
        stats.lap(Phase::waiting);
        if (!target) return;

        frame.view.as<View>()[0] = view_of(*target);
        stats.count_frame(
            scene.upload_changes(channel, frame.worlds.as<glm::mat4>(), frame.palettes.as<glm::mat3x4>()));
        stats.lap(Phase::upload);

        frame.commands.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
        shadow_pass.record(frame.commands, frame.set);
        colour_pass.record(frame.commands, frame.set, *target);
        if (to_window) transition(frame.commands, target->image, use::colour, use::present);
        frame.commands.end();
        stats.lap(Phase::commands);

        submit(frame, to_window);
        if (to_window) swapchain->present();
        stats.lap(Phase::waiting);
        channel = (channel + 1) % frames_in_flight;
    }

    Target off_screen() {
        if (picture.extent != to_extent(size)) {
            picture =
                device.image(format, to_extent(size),
                             vk::ImageUsageFlagBits::eColorAttachment | vk::ImageUsageFlagBits::eTransferSrc);
        }
        return {*picture.handle, *picture.view, picture.extent};
    }

    View view_of(const Target& target) const {
        return {.camera = scene.camera.view_projection({target.extent.width, target.extent.height}),
                .light = scene.light_matrix(),
                .eye = scene.camera.position(),
                .haze_start = scene.camera.distance() + scene.park.radius,
                .to_sun = scene.to_sun,
                .palettes_in_world = scene.crowd.mode() != rig::Mode::packed,
                .sky = sky_colour};
    }

    void submit(const Frame& frame, bool to_window) const {
        const vk::PipelineStageFlags first_write = vk::PipelineStageFlagBits::eColorAttachmentOutput;
        const vk::Semaphore drawn = to_window ? swapchain->drawn() : nullptr;
        auto info = vk::SubmitInfo().setCommandBuffers(*frame.commands);
        if (to_window)
            info.setWaitSemaphores(*frame.acquired)
                .setWaitDstStageMask(first_write)
                .setSignalSemaphores(drawn);
        device.handle.resetFences(*frame.done);
        device.queue.submit(info, *frame.done);
    }

    Scene& scene;
    Window* window;
    glm::uvec2 size;
    Device device;
    std::unique_ptr<Swapchain> swapchain;
    vk::Format format;
    Image picture;
    Assets assets;
    ShadowPass shadow_pass;
    ColourPass colour_pass;
    std::vector<Frame> frames;
    std::size_t channel = 0;  // The next frame in flight, and its channel in the trackers.
};

Renderer::Renderer(Scene& scene, Window* window, const Options& options)
    : state_(std::make_unique<State>(scene, window, options)) {}

Renderer::~Renderer() = default;

void Renderer::draw(Stats& stats) { state_->draw(state_->window != nullptr, stats); }

void Renderer::finish(Stats& stats) {
    stats.skip();
    state_->device.handle.waitIdle();
    stats.lap(Phase::waiting);
}

std::string Renderer::device_name() const {
    return state_->device.physical.getProperties().deviceName.data();
}

std::string Renderer::screenshot_png() {
    Stats untimed;
    state_->draw(false, untimed);
    const Image& picture = state_->picture;
    const Buffer pixels = state_->device.buffer(std::size_t{4} * state_->size.x * state_->size.y,
                                                vk::BufferUsageFlagBits::eTransferDst, memory::readback);
    state_->device.run_now([&](const Commands& commands) {
        transition(commands, *picture.handle, use::colour, use::copy_from);
        commands.copyImageToBuffer(*picture.handle, use::copy_from.layout, *pixels.handle, picture.whole());
    });

    std::vector<glm::u8vec3> rgb;
    const bool blue_first = state_->format == vk::Format::eB8G8R8A8Srgb;
    for (const glm::u8vec4 p : pixels.as<glm::u8vec4>())
        rgb.emplace_back(blue_first ? p.z : p.x, p.y, blue_first ? p.x : p.z);
    std::string png;
    const auto append = [](void* to, void* bytes, int count) {
        static_cast<std::string*>(to)->append(static_cast<char*>(bytes), static_cast<std::size_t>(count));
    };
    const glm::ivec2 size = state_->size;
    rig::require(stbi_write_png_to_func(append, &png, size.x, size.y, 3, rgb.data(), 0) != 0,
                 "cannot encode the screenshot");
    return png;
}

}  // namespace shadows
