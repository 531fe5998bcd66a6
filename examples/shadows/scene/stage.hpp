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
    /// A rigid mesh on a joint. A clip can mirror some of its instances and not others.
    bool on_joint = false;
    bool casts_shadow = true;
    glm::vec3 centre{0};  ///< The mesh's centre in its node's space. See-through meshes are sorted by it.
    std::uint32_t first = 0, end = 0;  ///< Its range in `Stage::instances`.
};

/// Everything that is drawn. It is filled once; after that only the matrices change.
struct Stage {
    /// A slot is an index into a frame's matrices. First come the characters' roots and rigid meshes, then
    /// their palettes of skinning matrices, and then the park's nodes.
    std::uint32_t first_park_slot = 0;
    /// A copy of the roots' and rigid meshes' matrices, because mapped memory is slow to read.
    std::vector<glm::mat4> crowd_worlds;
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
/// Which way a path's walkers circle about +Y.
constexpr float direction(int path) { return path % 2 == 0 ? 1 : -1; }
}  // namespace paths

/// A number in [0, 1) that spreads successive `i` evenly, the same on every run.
inline float scatter(std::size_t i) {
    return static_cast<float>(glm::fract(static_cast<double>(i) * glm::golden_ratio<double>()));
}

}  // namespace shadows
