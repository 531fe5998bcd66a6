#pragma once

#include "shadows/scene/camera.hpp"
#include "shadows/scene/crowd.hpp"
#include "shadows/scene/park.hpp"

namespace shadows {

/// A crowd in a park under a sun. It knows sloth, and nothing of Vulkan.
class Scene {
    rig::Model model_;
    Stage stage_;

public:
    /// Throws the cause if the model cannot be shown as `options` ask.
    Scene(rig::Model model, const Options& options);
    Scene(Scene&&) = delete;

    Crowd crowd;
    Park park;
    Camera camera;
    bool shadows;
    const glm::vec3 to_sun = glm::normalize(glm::vec3(-0.55f, 0.78f, 0.55f));

    const rig::Geometry& geometry() const { return model_.geometry; }
    const Stage& stage() const { return stage_; }

    /// Brings one frame in flight up to date, and returns how many matrices that took.
    /// `worlds` has a matrix for each of the tracker's slots, and `palettes` has `crowd.palette_size()`.
    std::size_t upload_changes(std::size_t channel, std::span<glm::mat4> worlds,
                               std::span<glm::mat3x4> palettes);

    /// Whether the instance's triangles wind the other way, as of the last upload.
    bool is_mirrored(std::size_t instance) const { return mirrored_[stage_.instances[instance].slot]; }

    /// From the world to the shadow map. It fits the scene and ignores the camera, so shadow edges never
    /// crawl.
    glm::mat4 light_matrix() const;

private:
    std::vector<bool> mirrored_;
};

}  // namespace shadows
