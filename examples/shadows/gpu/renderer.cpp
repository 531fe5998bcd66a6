#include <algorithm>
#include <bit>

#include "shadows/frame.hpp"
#include "shadows/gpu/passes.hpp"

namespace shadows {
namespace {

// A shadow map much finer than the picture would only cost time.
std::uint32_t shadow_map_side(glm::uvec2 picture) {
    return std::clamp(std::bit_ceil(std::max(picture.x, picture.y) * 3 / 2), 512u, 4096u);
}

class VulkanRenderer : public Renderer {
public:
    VulkanRenderer(const Scene& scene, const app::Window* window, const app::Options& options)
        : scene_(scene),
          device_(window ? window->handle() : nullptr, options.validate),
          screen_(device_, window, options.size, frames_in_flight),
          passes_(device_, scene, shadow_map_side(options.size)) {
        const std::size_t panel_bytes = sizeof(app::Panel::Colour) * app::Panel::width * app::Panel::height;
        while (frames_.size() < frames_in_flight) {
            frames_.emplace_back(device_, scene.slot_count());
            panels_.push_back(
                device_.buffer(panel_bytes, vk::BufferUsageFlagBits::eStorageBuffer, gpu::memory::upload));
        }
    }

    ~VulkanRenderer() override { device_.wait_idle(); }

    std::optional<Buffers> acquire() override {
        if (!screen_.acquire()) return std::nullopt;
        return Buffers{screen_.index(), frame().matrices.as<glm::mat3x4>(),
                       frame().stamps.as<std::uint32_t>()};
    }

    void upload_view(const app::Stats& stats) override {
        const vk::Extent2D size = screen_.picture().extent;
        frame().view.as<gpu::View>()[0] = {.camera = scene_.camera.view_projection({size.width, size.height}),
                                           .light = scene_.light_matrix(),
                                           .eye = scene_.camera.position(),
                                           .haze_start = scene_.camera.distance() + scene_.park.radius,
                                           .to_sun = scene_.to_sun,
                                           .palettes_in_world = scene_.crowd.mode() != Mode::packed,
                                           .sky = scene_.sky(),
                                           .tinted_frame = scene_.shown.uploads ? scene_.frame : 0};
        if (const auto fit = app::Panel::fit({size.width, size.height}); fit && scene_.shown.panel) {
            const app::Panel panel{panels_[screen_.index()].as<app::Panel::Colour>()};
            panel.paint(*fit, scene_.crowd.mode(), scene_.describe(), stats);
        }
        passes_.assets.bind(screen_.commands(), frame());
        passes_.assets.bind(screen_.commands(), gpu::binding::panel, panels_[screen_.index()]);
    }

    void record_shadow_pass() override { passes_.record_shadow_pass(screen_.commands()); }
    void record_colour_pass() override { passes_.record_colour_pass(screen_.commands(), screen_.picture()); }
    void submit() override { screen_.submit(); }
    std::string screenshot_png() override { return screen_.png(); }
    std::string device_name() const override { return device_.physical.getProperties().deviceName.data(); }

private:
    const gpu::FrameBuffers& frame() const { return frames_[screen_.index()]; }

    const Scene& scene_;
    gpu::Device device_;
    gpu::Screen screen_;
    Passes passes_;
    std::vector<gpu::FrameBuffers> frames_;
    std::vector<gpu::Buffer> panels_;  ///< The panel's pixels, for each frame in flight.
};

}  // namespace

std::unique_ptr<Renderer> make_vulkan_renderer(const Scene& scene, const app::Window* window,
                                               const app::Options& options) try {
    return std::make_unique<VulkanRenderer>(scene, window, options);
} catch (const vk::OutOfHostMemoryError&) {
    throw std::bad_alloc();
}

}  // namespace shadows
