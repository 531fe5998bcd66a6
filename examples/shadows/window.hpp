#pragma once

#include "shadows/scene/scene.hpp"

struct GLFWwindow;

namespace shadows {

/// The GLFW window, and what its keys and mouse do to the scene.
class Window {
public:
    /// Throws if there is no display.
    explicit Window(glm::uvec2 size);
    Window(Window&&) = delete;
    ~Window();

    /// Applies the input since the last call, and sleeps while minimised. False once the user has quit.
    bool poll(Scene& scene);

    /// The time since the last call, cut short after a stall.
    float step_seconds();

    /// Puts the scene's state and the recent figures in the title, twice a second.
    void show(const Scene& scene, const Stats& stats);

    glm::uvec2 size() const;  ///< In pixels.
    GLFWwindow* handle() const { return handle_; }

private:
    void press(int key, Scene& scene);

    GLFWwindow* handle_ = nullptr;
    // GLFW calls back through C, which an exception must not cross, so input is only noted there.
    std::vector<int> keys_;
    glm::dvec2 cursor_{0}, drag_{0};
    double scroll_ = 0, last_step_ = 0, next_title_ = 0;
    Stats shown_;
};

}  // namespace shadows
