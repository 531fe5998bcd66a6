#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "app/options.hpp"
#include "gpu/shader_data.hpp"
#include "rig/model.hpp"

namespace shadows {

using app::Mode;
using gpu::Instance;
using rig::Node;
using rig::Trs, rig::tau, rig::yaw;

inline constexpr std::size_t frames_in_flight = 3;

/// One instanced draw.
struct Batch {
    rig::Primitive primitive;
    bool skinned = false;
    bool mirrored_skin = false;
    bool on_joint = false;  ///< Rigid and animated, so each copy may or may not be mirrored.
    bool casts_shadow = true;
    glm::vec3 centre{0};               ///< In its slot's space. What is see-through is sorted by it.
    std::uint32_t first = 0, end = 0;  ///< Of its instances.
};

/// All that there is to draw. It is filled once; after that only the matrices change.
struct Stage {
    /// The slots are the characters' roots and rigid parts, then their palettes, then the park's nodes.
    std::uint32_t first_park_slot = 0;
    std::vector<glm::mat4> crowd_worlds;  ///< A copy of the first kind, as mapped memory is slow to read.
    std::vector<Instance> instances;
    std::vector<Batch> batches;

    void add(Batch batch, std::span<const Instance> copies) {
        if (copies.empty()) return;
        batch.first = static_cast<std::uint32_t>(instances.size());
        batch.end = static_cast<std::uint32_t>(instances.size() + copies.size());
        batches.push_back(batch);
        for (Instance copy : copies) {
            if (!batch.primitive.material.tinted) copy.tint = glm::vec3(1);
            instances.push_back(copy);
        }
    }

    static bool mirrors(const glm::mat4& matrix) { return glm::determinant(glm::dmat3(matrix)) < 0; }

    /// Whether the triangles of one of the batch's instances wind the other way.
    bool is_mirrored(const Batch& batch, std::uint32_t instance) const {
        return batch.on_joint ? mirrors(crowd_worlds[instances[instance].slot]) : batch.mirrored_skin;
    }

    /// Each blended instance, furthest from `eye` first, as (-distance, batch, instance).
    auto see_through(glm::vec3 eye) const {
        std::vector<std::tuple<float, const Batch*, std::uint32_t>> copies;
        for (const Batch& batch : batches) {
            for (std::uint32_t i = batch.first; batch.primitive.material.blend && i < batch.end; ++i) {
                const glm::vec3 centre = crowd_worlds[instances[i].slot] * glm::vec4(batch.centre, 1);
                copies.emplace_back(-glm::distance(centre, eye), &batch, i);
            }
        }
        std::ranges::sort(copies);
        return copies;
    }
};

/// The concentric paths that a crowd walks on, in metres.
namespace paths {
inline constexpr float first_radius = 3.2f, pitch = 2.7f;
constexpr float radius(int path) { return first_radius + pitch * static_cast<float>(path); }
constexpr float direction(int path) { return path % 2 == 0 ? 1 : -1; }  ///< Of the walkers, about +Y.
}  // namespace paths

/// A number in [0, 1) that spreads successive `i` evenly, the same on every run.
inline float scatter(std::size_t i) {
    return static_cast<float>(glm::fract(static_cast<double>(i) * glm::golden_ratio<double>()));
}

}  // namespace shadows
