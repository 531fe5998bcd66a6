#include <algorithm>
#include <bit>

#include "shadows/frame.hpp"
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

// A map much finer than the picture would only cost time.
std::uint32_t shadow_map_side(glm::uvec2 picture) {
    return std::clamp(std::bit_ceil(std::max(picture.x, picture.y) * 3 / 2), 512u, 4096u);
}

// What the shaders read in one frame in flight. The CPU may write to it once that frame is acquired.
struct FrameData {
    gpu::Buffer view, worlds, palettes;
    vk::DescriptorSet set{};
};

class VulkanRenderer : public Renderer {
public:
    VulkanRenderer(const Scene& scene, const app::Window* window, const app::Options& options)
        : scene_(scene),
          device_(window ? window->handle() : nullptr, options.validate),
          screen_(device_, window, options.size, frames_in_flight),
          assets_(device_, scene),
          shadow_pass_(device_, assets_, shadow_map_side(options.size)),
          colour_pass_(device_, assets_) {
        using enum vk::BufferUsageFlagBits;
        const gpu::Memory mapped = gpu::memory::upload;
        while (frames_.size() < frames_in_flight) {
            frames_.push_back(
                {device_.buffer(sizeof(View), eUniformBuffer, mapped),
                 device_.buffer(scene.slot_count() * sizeof(glm::mat4), eStorageBuffer, mapped),
                 device_.buffer(scene.crowd.palette_size() * sizeof(glm::mat3x4), eStorageBuffer, mapped)});
            auto& [view, worlds, palettes, set] = frames_.back();
            set = assets_.make_frame_set({*view.handle, *worlds.handle, *palettes.handle}, shadow_pass_.map,
                                         *shadow_pass_.sampler);
        }
    }

    // Not waitIdle(), which would throw from here on a lost device.
    ~VulkanRenderer() override {
        device_.handle.getDispatcher()->vkDeviceWaitIdle(static_cast<VkDevice>(*device_.handle));
    }

    std::optional<Buffers> acquire() override {
        if (!screen_.acquire()) return std::nullopt;
        const FrameData& frame = frames_[screen_.index()];
        return Buffers{screen_.index(), frame.worlds.as<glm::mat4>(), frame.palettes.as<glm::mat3x4>()};
    }

    void upload_view() override {
        const vk::Extent2D size = screen_.picture().extent;
        frames_[screen_.index()].view.as<View>()[0] = {
            .camera = scene_.camera.view_projection({size.width, size.height}),
            .light = scene_.light_matrix(),
            .eye = scene_.camera.position(),
            .haze_start = scene_.camera.distance() + scene_.park.radius,
            .to_sun = scene_.to_sun,
            .palettes_in_world = scene_.crowd.mode() != Mode::packed,
            .sky = sky_colour};
    }

    // What is see-through is sorted anew in every frame.
    bool commands_are_stale() override {
        const DrawState now{screen_.picture().extent, scene_.shadows, scene_.stage.flips};
        if (std::exchange(drawn_, now) != now || sorts_) fresh_frames_ = 0;
        return fresh_frames_++ < frames_in_flight;
    }

    void record_shadow_pass() override {
        screen_.commands().begin({});
        assets_.bind(screen_.commands(), frames_[screen_.index()].set);
        shadow_pass_.record(screen_.commands(), assets_, scene_);
    }

    void record_colour_pass() override {
        colour_pass_.record(screen_.commands(), assets_, scene_, screen_.picture());
        screen_.commands().end();
    }

    void submit() override { screen_.submit(); }
    void finish() override { device_.handle.waitIdle(); }
    std::string screenshot_png() override { return screen_.png(); }
    std::string device_name() const override { return device_.physical.getProperties().deviceName.data(); }

private:
    using DrawState = std::tuple<vk::Extent2D, bool, std::uint64_t>;

    const Scene& scene_;
    gpu::Device device_;
    gpu::Screen screen_;
    Assets assets_;
    ShadowPass shadow_pass_;
    ColourPass colour_pass_;
    std::vector<FrameData> frames_;
    const bool sorts_ = !scene_.stage.see_through(glm::vec3(0)).empty();
    DrawState drawn_;
    std::uint64_t fresh_frames_ = 0;
};

}  // namespace

std::unique_ptr<Renderer> make_vulkan_renderer(const Scene& scene, const app::Window* window,
                                               const app::Options& options) {
    return std::make_unique<VulkanRenderer>(scene, window, options);
}

}  // namespace shadows
