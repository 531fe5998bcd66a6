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
    std::uint32_t tinted_frame;
};

// A map much finer than the picture would only cost time.
std::uint32_t shadow_map_side(glm::uvec2 picture) {
    return std::clamp(std::bit_ceil(std::max(picture.x, picture.y) * 3 / 2), 512u, 4096u);
}

class VulkanRenderer : public Renderer {
public:
    VulkanRenderer(const Scene& scene, const app::Window* window, const app::Options& options)
        : scene_(scene),
          device_(window ? window->handle() : nullptr, options.validate),
          screen_(device_, window, options.size, frames_in_flight),
          assets_(device_, scene),
          shadow_pass_(device_, assets_, shadow_map_side(options.size)),
          colour_pass_(device_, assets_) {
        const std::size_t slots = scene.slot_count(),
                          pixels = std::size_t{app::Panel::width} * app::Panel::height;
        const auto usage = vk::BufferUsageFlagBits::eUniformBuffer | vk::BufferUsageFlagBits::eStorageBuffer;
        for (std::vector<gpu::Buffer>& buffers : frames_) {
            for (const std::size_t size : {sizeof(View), slots * sizeof(glm::mat3x4), slots * 4, pixels * 4})
                buffers.push_back(device_.buffer(size, usage, gpu::memory::upload));
        }
    }

    // Not waitIdle(), which would throw from here on a lost device.
    ~VulkanRenderer() override {
        device_.handle.getDispatcher()->vkDeviceWaitIdle(static_cast<VkDevice>(*device_.handle));
    }

    std::optional<Buffers> acquire() override {
        if (!screen_.acquire()) return std::nullopt;
        return Buffers{screen_.index(), frame()[1].as<glm::mat3x4>(), frame()[2].as<std::uint32_t>()};
    }

    void upload_view(const app::Stats& stats) override {
        const vk::Extent2D size = screen_.picture().extent;
        frame()[0].as<View>()[0] = {.camera = scene_.camera.view_projection({size.width, size.height}),
                                    .light = scene_.light_matrix(),
                                    .eye = scene_.camera.position(),
                                    .haze_start = scene_.camera.distance() + scene_.park.radius,
                                    .to_sun = scene_.to_sun,
                                    .palettes_in_world = scene_.crowd.mode() != Mode::packed,
                                    .sky = scene_.sky(),
                                    .tinted_frame = scene_.shown.uploads ? scene_.frame : 0};
        if (const auto fit = app::Panel::fit({size.width, size.height}); fit && scene_.shown.panel) {
            const app::Panel panel{frame()[3].as<app::Panel::Colour>()};
            panel.paint(*fit, scene_.crowd.mode(), scene_.describe(), stats);
        }
        assets_.bind(screen_.commands(), frame());
    }

    void record_shadow_pass() override { shadow_pass_.record(screen_.commands(), assets_, scene_); }
    void record_colour_pass() override {
        colour_pass_.record(screen_.commands(), assets_, scene_, screen_.picture());
    }
    void submit() override { screen_.submit(); }
    std::string screenshot_png() override { return screen_.png(); }
    std::string device_name() const override { return device_.physical.getProperties().deviceName.data(); }

private:
    // The view, the matrices, their stamps and the panel, of the frame that was acquired.
    std::span<const gpu::Buffer> frame() const { return frames_[screen_.index()]; }

    const Scene& scene_;
    gpu::Device device_;
    gpu::Screen screen_;
    Assets assets_;
    ShadowPass shadow_pass_;
    ColourPass colour_pass_;
    std::array<std::vector<gpu::Buffer>, frames_in_flight> frames_;
};

}  // namespace

std::unique_ptr<Renderer> make_vulkan_renderer(const Scene& scene, const app::Window* window,
                                               const app::Options& options) try {
    return std::make_unique<VulkanRenderer>(scene, window, options);
} catch (const vk::OutOfHostMemoryError&) {
    throw std::bad_alloc();
}

}  // namespace shadows
