#pragma once

#include <iomanip>

#include <glm/ext/matrix_transform.hpp>

#include "rig/text.hpp"
#include "shadows/scene/crowd.hpp"

namespace shadows {

/// A crowd in a park under a sun. It uses sloth, and no Vulkan.
class Scene {
    rig::Model model_;
    const bool frozen_;

public:
    /// Plays `clip`, or the rest pose if there is none. Throws if the model cannot be shown as `options` ask.
    Scene(rig::Model model, std::optional<std::size_t> clip, const app::Options& options)
        : model_(std::move(model)),
          frozen_(options.time),
          crowd(model_, clip, options, stage),
          park(crowd.path_count(), options.props, model_.limbs || options.props, model_.geometry, stage),
          camera(look_at(crowd)),
          shown(options.shown) {}
    Scene(Scene&&) = delete;

    Stage stage;
    Crowd crowd;
    Park park;
    app::Camera camera;
    app::Shown shown;
    bool paused = false;
    std::uint32_t frame = 0;  ///< Counts from 1.
    const glm::vec3 to_sun = glm::normalize(glm::vec3(-0.55f, 0.78f, 0.55f));

    /// Advances the clocks, and moves the props.
    void advance(float seconds) {
        ++frame;
        const bool running = !paused && !frozen_;
        crowd.advance(seconds, running);
        if (running) park.advance(seconds);
    }

    const rig::Geometry& geometry() const { return model_.geometry; }
    std::size_t slot_count() const { return stage.first_park_slot + park.world.slot_count(); }
    glm::vec3 sky() const { return shown.uploads ? glm::vec3(0.5f) : glm::vec3(0.62f, 0.77f, 0.92f); }

    std::string describe() const {
        return rig::printable(rig::concat("clip ", std::quoted(crowd.clip().name), paused ? ", paused" : "",
                                          shown.shadows ? "" : ", no shadows",
                                          crowd.props_dropped() ? ", props dropped" : "",
                                          shown.uploads ? ", uploads in orange" : ""));
    }

    /// From the world to the shadow map. It ignores the camera, so shadow edges never crawl.
    glm::mat4 light_matrix() const {
        const glm::vec3 size = crowd.character_size();
        const float radius = std::max(park.radius, paths::radius(crowd.path_count() - 1) + glm::length(size));
        const float height = std::max(park.height, size.y);

        // The box, in the sun's view, around an upright cylinder that holds every caster.
        const glm::vec3 centre(0, height / 2, 0);
        const float rise = to_sun.y, run = std::sqrt(1 - rise * rise);
        const glm::vec3 half(radius, radius * rise + centre.y * run, radius * run + centre.y * rise);
        // Y points down, as for the camera, so that both passes see the same winding.
        return glm::orthoRH_ZO(-half.x, half.x, half.y, -half.y, -half.z, half.z) *
               glm::lookAtRH(centre, centre - to_sun, {0, 1, 0});
    }

private:
    static app::Camera look_at(const Crowd& crowd) {
        if (crowd.path_count() == 0) {
            const glm::vec3 size = crowd.character_size();
            return {{0, size.y / 2, 0}, std::max(glm::length(size) * 0.5f, 0.5f), 0.3f};
        }
        // The camera sees the park at a slant,
        // so it can stand much closer than the park's bounding sphere suggests.
        const float radius = paths::radius(crowd.path_count() - 1);
        return {yaw(app::Camera::first_yaw) * glm::vec3(0, 0.5f, 0.2f * radius), 0.52f * radius + 1.2f,
                0.42f};
    }
};

}  // namespace shadows
