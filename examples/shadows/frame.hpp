#pragma once

#include <memory>
#include <string>

#include "app/window.hpp"
#include "shadows/scene/scene.hpp"

namespace shadows {

/// The matrices of one frame in flight. They keep what was written on its last turn.
struct Buffers {
    std::size_t channel;
    std::span<glm::mat4> worlds;      ///< The crowd's slots, then the park's.
    std::span<glm::mat3x4> palettes;  ///< Each character's joints in turn.
};

/// The GPU's side of a frame. Behind it is Vulkan-Hpp, which is slow to compile, or else nothing.
struct Renderer {
    virtual ~Renderer() = default;

    /// Waits only when all frames in flight are busy. Empty if this frame must be skipped.
    virtual std::optional<Buffers> acquire() = 0;
    virtual void upload_view() {}
    virtual bool commands_are_stale() { return false; }
    virtual void record_shadow_pass() {}
    virtual void record_colour_pass() {}
    virtual void submit() {}

    virtual void finish() {}  ///< Waits for every submitted frame.
    virtual std::string screenshot_png() { return {}; }
    virtual std::string device_name() const { return "the CPU alone"; }
};

/// Draws `scene` into `window`, or off screen if that is null. Both must outlive the renderer.
std::unique_ptr<Renderer> make_vulkan_renderer(const Scene& scene, const app::Window* window,
                                               const app::Options& options);

/// Takes the uploads into ordinary memory, and draws nothing.
struct BlindRenderer : Renderer {
    explicit BlindRenderer(const Scene& scene) {
        worlds.fill(std::vector(scene.slot_count(), glm::mat4(0)));
        palettes.fill(std::vector(scene.crowd.palette_size(), glm::mat3x4(0)));
    }

    std::optional<Buffers> acquire() override {
        channel = (channel + 1) % frames_in_flight;
        return Buffers{channel, worlds[channel], palettes[channel]};
    }

    std::size_t channel = 0;
    std::array<std::vector<glm::mat4>, frames_in_flight> worlds;
    std::array<std::vector<glm::mat3x4>, frames_in_flight> palettes;
};

/// Moves the scene on by `seconds`, and draws it.
void run_frame(Scene& scene, Renderer& renderer, float seconds, app::Stats& stats);

}  // namespace shadows
