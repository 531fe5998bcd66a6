#pragma once

#include <sloth/change_tracker.hpp>

#include "rig/model.hpp"

namespace shadows {

using rig::Node;
using rig::Trs;

inline constexpr std::size_t frames_in_flight = 3;

/// One copy of a primitive, as the vertex shader reads it.
struct Instance {
    std::uint32_t slot = 0;         ///< Of its node in the tracker, and so in the buffer of world matrices.
    std::uint32_t first_joint = 0;  ///< Of its character in the buffer of palettes.
    glm::vec3 tint{1};
};

/// One instanced draw.
struct Batch {
    rig::Primitive primitive;
    bool skinned = false;
    bool mirrored_skin = false;
    bool casts_shadow = true;
    std::uint32_t first_instance = 0, instance_count = 0;
};

/// All that there is to draw. It is filled once; after that only the matrices change.
struct Stage {
    sloth::ChangeTracker<Node> tracker{frames_in_flight};
    std::vector<Instance> instances;
    std::vector<Batch> batches;

    void add(Batch batch, std::span<const Instance> copies) {
        batch.first_instance = static_cast<std::uint32_t>(instances.size());
        batch.instance_count = static_cast<std::uint32_t>(copies.size());
        batches.push_back(batch);
        for (Instance copy : copies) {
            if (!batch.primitive.material.tinted) copy.tint = glm::vec3(1);
            instances.push_back(copy);
        }
    }
};

/// The concentric paths that a crowd walks on, in metres.
namespace paths {
inline constexpr float first_radius = 3.2f, pitch = 2.7f;
constexpr float radius(int path) { return first_radius + pitch * static_cast<float>(path); }
}  // namespace paths

/// A number in [0, 1) that spreads successive `i` evenly, the same on every run.
inline float scatter(std::size_t i) { return glm::fract(static_cast<float>(i) * glm::golden_ratio<float>()); }

inline glm::quat yaw(float angle) { return glm::angleAxis(angle, glm::vec3(0, 1, 0)); }

}  // namespace shadows
