#pragma once

#include <algorithm>
#include <cctype>
#include <optional>
#include <utility>
#include <vector>

#include <GLFW/glfw3.h>
#include <glm/vec2.hpp>

#include "gpu/loader.hpp"
#include "rig/text.hpp"

namespace app {

/// What has happened since the last frame.
struct Input {
    float seconds = 1 / 60.f;  ///< At most a quarter of a second, so that a stall makes no jump.
    std::vector<int> keys;     ///< The keys that were pressed. A letter is its ASCII capital.
    glm::dvec2 drag{0};
    double scroll = 0;
};

class Window {
public:
    /// Throws if there is no display, with `remedy` at the end of the message.
    Window(glm::uvec2 size, const char* remedy) {
#if GLFW_VERSION_MAJOR > 3 || GLFW_VERSION_MINOR >= 4
        // GLFW's own search for the loader misses Homebrew's folder on macOS.
        glfwInitVulkanLoader(gpu::loader_entry());
#endif
        if (glfwInit()) {
            glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
            handle_ = glfwCreateWindow(static_cast<int>(size.x), static_cast<int>(size.y), "sloth", nullptr,
                                       nullptr);
        }
        const char* cause = nullptr;
        glfwGetError(&cause);
        rig::require(handle_, "cannot open a window (", cause ? cause : "no cause given", "); ", remedy);

        glfwSetWindowUserPointer(handle_, this);
        glfwSetKeyCallback(handle_, [](GLFWwindow* handle, int key, int code, int action, int) {
            if (key == GLFW_KEY_ESCAPE) glfwSetWindowShouldClose(handle, GLFW_TRUE);
            // `key` is the key's position on a US keyboard. Use its letter in the user's layout instead,
            // unless that layout has no Latin letters.
            const char* name = glfwGetKeyName(key, code);
            if (name && name[0] != 0 && name[1] == 0) key = std::toupper(static_cast<unsigned char>(name[0]));
            if (action == GLFW_PRESS) owner(handle).input_.keys.push_back(key);
        });
        glfwSetScrollCallback(handle_,
                              [](GLFWwindow* handle, double, double y) { owner(handle).input_.scroll += y; });
        glfwSetCursorPosCallback(handle_, [](GLFWwindow* handle, double x, double y) {
            Window& window = owner(handle);
            const glm::dvec2 before = std::exchange(window.cursor_, {x, y});
            if (glfwGetMouseButton(handle, GLFW_MOUSE_BUTTON_LEFT) == GLFW_PRESS)
                window.input_.drag += window.cursor_ - before;
        });
    }

    Window(Window&&) = delete;
    ~Window() { glfwTerminate(); }

    /// Returns the input since the last call, or nothing once the user has quit. It sleeps while minimised.
    std::optional<Input> poll() {
        glfwPollEvents();
        const auto hidden = [&] {
            return glfwGetWindowAttrib(handle_, GLFW_ICONIFIED) || size().x == 0 || size().y == 0;
        };
        while (hidden() && !glfwWindowShouldClose(handle_)) glfwWaitEvents();
        if (glfwWindowShouldClose(handle_)) return std::nullopt;

        if (!input_.keys.empty()) next_title_ = 0;
        const double before = std::exchange(last_poll_, glfwGetTime());
        input_.seconds = static_cast<float>(std::min(last_poll_ - before, 0.25));
        return std::exchange(input_, Input());
    }

    /// Updates the title twice a second at most, and at once after a key press.
    void set_title(const std::string& title) {
        if (glfwGetTime() < next_title_) return;
        next_title_ = glfwGetTime() + 0.5;
        glfwSetWindowTitle(handle_, rig::printable(title).c_str());
    }

    /// In pixels.
    glm::uvec2 size() const {
        glm::ivec2 pixels(0);
        glfwGetFramebufferSize(handle_, &pixels.x, &pixels.y);
        return pixels;
    }
    GLFWwindow* handle() const { return handle_; }

private:
    static Window& owner(GLFWwindow* handle) {
        return *static_cast<Window*>(glfwGetWindowUserPointer(handle));
    }

    GLFWwindow* handle_ = nullptr;
    // The callbacks only record the input, because an exception must not pass through GLFW's C code.
    Input input_;
    glm::dvec2 cursor_{0};
    double last_poll_ = 0, next_title_ = 0;
};

}  // namespace app
