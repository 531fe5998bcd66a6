#pragma once

#include "shadows/window.hpp"

namespace shadows {

/// Draws a scene into a window, or off screen if `window` is null. Both must outlive it.
class Renderer {
public:
    Renderer(Scene& scene, Window* window, const Options& options);
    ~Renderer();

    /// Uploads what has changed and submits a frame. It waits only when all frames in flight are busy.
    void draw(Stats& stats);

    /// Waits for every submitted frame.
    void finish(Stats& stats);

    /// Draws the scene once more, off screen, and returns the bytes of a PNG file.
    std::string screenshot_png();

    std::string device_name() const;

private:
    struct State;  // Keeps Vulkan-Hpp, which is slow to compile, out of the rest of the program.
    std::unique_ptr<State> state_;
};

}  // namespace shadows
