#include "shadows/window.hpp"

#include <iomanip>
#include <utility>

#include <GLFW/glfw3.h>

#include "rig/text.hpp"

namespace shadows {
namespace {

Window& owner(GLFWwindow* handle) { return *static_cast<Window*>(glfwGetWindowUserPointer(handle)); }

}  // namespace

Window::Window(glm::uvec2 size) {
    if (glfwInit()) {
        glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
        handle_ =
            glfwCreateWindow(static_cast<int>(size.x), static_cast<int>(size.y), "sloth", nullptr, nullptr);
    }
    const char* cause = nullptr;
    glfwGetError(&cause);
    rig::require(handle_, "cannot open a window (", cause ? cause : "no cause given",
                 "); use --headless --screenshot FILE.png");

    glfwSetWindowUserPointer(handle_, this);
    glfwSetKeyCallback(handle_, [](GLFWwindow* handle, int key, int, int action, int) {
        if (action == GLFW_PRESS) owner(handle).keys_.push_back(key);
    });
    glfwSetScrollCallback(handle_, [](GLFWwindow* handle, double, double y) { owner(handle).scroll_ += y; });
    glfwSetCursorPosCallback(handle_, [](GLFWwindow* handle, double x, double y) {
        Window& window = owner(handle);
        const glm::dvec2 before = std::exchange(window.cursor_, {x, y});
        if (glfwGetMouseButton(handle, GLFW_MOUSE_BUTTON_LEFT) == GLFW_PRESS)
            window.drag_ += window.cursor_ - before;
    });
}

Window::~Window() { glfwTerminate(); }

bool Window::poll(Scene& scene) {
    glfwPollEvents();
    const auto hidden = [&] {
        return glfwGetWindowAttrib(handle_, GLFW_ICONIFIED) || size().x == 0 || size().y == 0;
    };
    while (hidden() && !glfwWindowShouldClose(handle_)) glfwWaitEvents();

    for (const int key : std::exchange(keys_, {})) press(key, scene);
    scene.camera.orbit(-0.006 * std::exchange(drag_, glm::dvec2(0)));
    scene.camera.zoom(static_cast<float>(std::pow(0.9, std::exchange(scroll_, 0))));
    return !glfwWindowShouldClose(handle_);
}

void Window::press(int key, Scene& scene) {
    switch (key) {
    case GLFW_KEY_SPACE: scene.crowd.paused = !scene.crowd.paused; break;
    case GLFW_KEY_C: scene.crowd.next_clip(); break;
    case GLFW_KEY_M: scene.crowd.next_mode(); break;
    case GLFW_KEY_S: scene.shadows = !scene.shadows; break;
    case GLFW_KEY_D: scene.crowd.toggle_props(); break;
    case GLFW_KEY_ESCAPE: glfwSetWindowShouldClose(handle_, GLFW_TRUE); break;
    }
    next_title_ = 0;
}

float Window::step_seconds() {
    const double before = std::exchange(last_step_, glfwGetTime());
    return static_cast<float>(std::min(last_step_ - before, 0.25));
}

void Window::show(const Scene& scene, const Stats& stats) {
    if (glfwGetTime() < next_title_ || stats.frames() <= shown_.frames()) return;
    next_title_ = glfwGetTime() + 0.5;
    const Stats recent = stats.since(std::exchange(shown_, stats));
    const Crowd& crowd = scene.crowd;
    const std::string title = rig::concat(
        "sloth | ", to_string(crowd.mode()), " | ", std::fixed, std::setprecision(0), recent.fps(),
        " fps | transforms ", std::setprecision(3), recent.milliseconds(Phase::transforms), " ms | clip ",
        std::quoted(crowd.clip().name), crowd.paused ? " | paused" : "", scene.shadows ? "" : " | no shadows",
        crowd.props_dropped() ? " | props dropped" : "");
    glfwSetWindowTitle(handle_, rig::printable(title).c_str());
}

glm::uvec2 Window::size() const {
    glm::ivec2 pixels(0);
    glfwGetFramebufferSize(handle_, &pixels.x, &pixels.y);
    return pixels;
}

}  // namespace shadows
