#pragma once

#include <memory>
#include <string>

#include "app/stats.hpp"
#include "app/window.hpp"
#include "shadows/scene/scene.hpp"

namespace shadows {

/// The matrices of one frame in flight. They keep what was written on its last turn.
struct Buffers {
    std::size_t channel;
    std::span<glm::mat3x4> matrices;  ///< By the stage's slots.
    std::span<std::uint32_t>
        stamps;  ///< The frame in which each matrix, or the palette that it starts, was uploaded.
};

/// The GPU's side of a frame. Behind it is Vulkan-Hpp, which is slow to compile, or else nothing.
struct Renderer {
    virtual ~Renderer() = default;

    /// Waits only when all frames in flight are busy. Empty if this frame must be skipped.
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

/// Takes the uploads into ordinary memory, and draws nothing.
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

/// Moves the scene on by `seconds`, and draws it.
void run_frame(Scene& scene, Renderer& renderer, float seconds, app::Stats& stats);

/// Prints each mode's counts and times, over `rounds` or else about three seconds.
void compare_modes(Scene& scene, std::optional<std::uint64_t> rounds);

}  // namespace shadows
