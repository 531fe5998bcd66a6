#pragma once

#include "shadows/gpu/device.hpp"
#include "shadows/scene/scene.hpp"

namespace shadows {

/// The push constants of one batch; shaders/bindings.glsl has the same layout.
struct BatchConstants {
    glm::vec4 colour;
    float alpha_cutoff;
    vk::Bool32 skinned;
};

enum class Pass { shadow, colour };

/// The scene's meshes and textures on the device, and the layout through which both passes draw them:
/// set 0 is the frame in flight, and set 1 is the batch's texture.
class Assets {
public:
    Assets(const Device& device, const Scene& scene);

    vk::PipelineLayout layout() const { return *layout_; }
    vk::DescriptorSet allocate_frame_set() const { return allocate_set(*frame_layout_); }

    /// Draws every batch that belongs in `pass`, whose pipeline is bound.
    void draw(const Commands& commands, vk::DescriptorSet frame_set, Pass pass) const;

private:
    struct Texture {
        Image image;
        vk::raii::Sampler sampler;
        vk::DescriptorSet set;
    };

    vk::DescriptorSet allocate_set(vk::DescriptorSetLayout layout) const;
    Texture upload(const rig::Texture& source) const;

    const Device& device_;
    const Scene& scene_;
    Buffer vertices_, indices_, instances_;
    vk::raii::DescriptorSetLayout frame_layout_ = nullptr, texture_layout_ = nullptr;
    vk::raii::PipelineLayout layout_ = nullptr;
    vk::raii::DescriptorPool pool_ = nullptr;
    std::vector<Texture> textures_;
};

}  // namespace shadows
