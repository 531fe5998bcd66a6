#pragma once

#include <memory>
#include <string>

#include "app/stats.hpp"
#include "app/window.hpp"
#include "shadows/scene/scene.hpp"

namespace shadows {

/// The buffers of one frame in flight. They still hold what was written the last time they were used.
struct Buffers {
    std::size_t channel;
    std::span<glm::mat3x4> matrices;  ///< Indexed by the stage's slots.
    /// For each slot, the frame that last uploaded it. A palette is stamped only at its first slot.
    std::span<std::uint32_t> stamps;
};

/// The GPU's side of a frame. It is an interface, so that a frame can run without Vulkan, and so that only
/// one file includes Vulkan-Hpp, which is slow to compile.
struct Renderer {
    virtual ~Renderer() = default;

    /// Returns the next frame's buffers, once the GPU has finished with them.
    /// Empty if this frame must be skipped.
    virtual std::optional<Buffers> acquire() = 0;
    virtual void upload_view(const app::Stats&) {}
    virtual void record_shadow_pass() {}
    virtual void record_colour_pass() {}
    virtual void submit() {}

    virtual std::string screenshot_png() { return {}; }
    virtual std::string device_name() const { return "the CPU alone"; }
};

/// Draws `scene` into `window`, or off screen if that is null. Both must outlive the renderer.
std::unique_ptr<Renderer> make_vulkan_renderer(const Scene& scene, const app::Window* window,
                                               const app::Options& options);

/// A renderer that keeps the uploads in ordinary memory, and draws nothing.
struct BlindRenderer : Renderer {
    explicit BlindRenderer(const Scene& scene) : stamps(scene.slot_count()) {
        for (auto& buffer : matrices) buffer.resize(scene.slot_count(), glm::mat3x4(0));
    }

    std::optional<Buffers> acquire() override {
        channel = (channel + 1) % frames_in_flight;
        return Buffers{channel, matrices[channel], stamps};
    }

    std::size_t channel = 0;
    std::array<std::vector<glm::mat3x4>, frames_in_flight> matrices;
    std::vector<std::uint32_t> stamps;
};

/// Advances the scene by `seconds`, and draws it.
void run_frame(Scene& scene, Renderer& renderer, float seconds, app::Stats& stats);

/// Prints each mode's counts and times. It measures for `rounds` rounds,
/// or by default for about three seconds.
void compare_modes(Scene& scene, std::optional<std::uint64_t> rounds);

}  // namespace shadows
