#include "shadows/scene/scene.hpp"

#include <glm/ext/matrix_transform.hpp>

namespace shadows {
namespace {

Camera frame(const Crowd& crowd) {
    if (crowd.path_count() == 0) {
        const glm::vec3 size = crowd.character_size();
        return {{0, size.y / 2, 0}, std::max(glm::length(size) * 0.5f, 0.5f), 0.3f};
    }
    // Seen at a slant, a disc needs far less room than the sphere around it.
    const float radius = paths::radius(crowd.path_count() - 1);
    return {yaw(Camera::first_yaw) * glm::vec3(0, 0.5f, 0.2f * radius), 0.52f * radius + 1.2f, 0.42f};
}

}  // namespace

Scene::Scene(rig::Model model, const Options& options)
    : model_(std::move(model)),
      crowd(model_, options, stage_),
      park(crowd.path_count(), model_.geometry, stage_),
      camera(frame(crowd)),
      shadows(!options.no_shadows),
      mirrored_(stage_.tracker.slot_count()) {}

std::size_t Scene::upload_changes(std::size_t channel, std::span<glm::mat4> worlds,
                                  std::span<glm::mat3x4> palettes) {
    std::size_t uploaded = crowd.upload_palettes(channel, palettes);
    stage_.tracker.drain(channel, [&](std::uint32_t slot, const Node& node) {
        worlds[slot] = node.world_matrix();
        mirrored_[slot] = node.is_mirrored();
        ++uploaded;
    });
    return uploaded;
}

glm::mat4 Scene::light_matrix() const {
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

}  // namespace shadows
