#pragma once

#include <algorithm>
#include <cmath>

#include <glm/ext/matrix_clip_space.hpp>
#include <sloth/transform.hpp>

namespace app {

/// An orbit camera of two sloth nodes: a pivot that turns, and an eye that is its child.
class Camera {
public:
    static constexpr float first_yaw = 0.45f;

    /// Looks down by `tilt` at `target`, from where a sphere of `radius` about it fills the picture.
    Camera(glm::vec3 target, float radius, float tilt) : radius_(radius) {
        pivot_.set_local_position(target);
        pivot_.set_local_euler({-tilt, first_yaw, 0});
        pivot_.add_child(eye_);
        eye_.set_local_position({0, 0, radius / std::sin(half_view)});
    }

    /// Turns by (yaw, pitch) in radians, and stays above the ground.
    void orbit(glm::vec2 turn) {
        const glm::vec3 angles = pivot_.local_euler();
        pivot_.set_local_euler({std::clamp(angles.x + turn.y, -1.55f, -0.02f), angles.y + turn.x, 0});
    }

    void zoom(float factor) {
        eye_.set_local_position({0, 0, std::clamp(distance() * factor, 0.5f, 12 * radius_)});
    }

    float distance() const { return eye_.local_position().z; }
    glm::vec3 position() const { return eye_.world_position(); }

    /// From the world to Vulkan's clip space, where Y points down.
    /// The field of view is fixed for the picture's shorter side.
    glm::mat4 view_projection(glm::vec2 size) const {
        const float aspect = size.x / size.y;
        const float vertical = 2 * std::atan(std::tan(half_view) / std::min(aspect, 1.f));
        glm::mat4 projection =
            glm::perspectiveRH_ZO(vertical, aspect, distance() / 20, 50 * (distance() + radius_));
        projection[1][1] *= -1;
        return projection * eye_.view_matrix();
    }

private:
    static constexpr float half_view = 0.33f;

    sloth::Transform<float> pivot_, eye_;
    float radius_;
};

}  // namespace app
