#pragma once

#include <tuple>
#include <utility>
#include <vector>

#include <sloth/hierarchy.hpp>

#include "tree_job.hpp"

namespace bench {

/// A `sloth::Hierarchy`, and the id that its user keeps for each node.
template <class T>
class PackedOf : public GlmAdapter {
public:
    using Local = sloth::Trs<T>;

    explicit PackedOf(const Scene& scene) : ids_(scene.size()) {
        world_.reserve(scene.size());
        create_all(scene);
        for (const Wave& wave : scene.churn) {
            for (const std::uint32_t node : wave.destroyed) destroy(node);
            for (const std::uint32_t node : wave.created) create(scene, node);
        }
    }

    std::size_t slot_count() const { return world_.slot_count(); }
    std::size_t slot_of(std::size_t node) const { return ids_[node].slot(); }
    sloth::NodeId handle(std::size_t node) const { return ids_[node]; }

    void set_trs(std::size_t node, const Local& trs) { world_[ids_[node]].set_local_trs(trs); }
    void set_position(sloth::NodeId id, const glm::vec3& position) { at(id).set_local_position(position); }
    void set_rotation(std::size_t node, const glm::quat& rotation) {
        world_[ids_[node]].set_local_rotation(rotation);
    }
    void set_parent(std::size_t node, std::size_t parent) {
        world_[ids_[node]].set_parent(ids_[parent], sloth::Keep::local);
    }
    void destroy(std::size_t node) { world_.destroy(ids_[node]); }

    glm::mat4 world(std::size_t node) { return world_[ids_[node]].world_matrix(); }
    glm::vec3 position(std::size_t node) { return world_[ids_[node]].world_position(); }

    void copy_changed(std::span<glm::mat4> out) { std::ignore = world_.drain_into(0, out); }

protected:
    /// Creates no nodes yet.
    explicit PackedOf(std::size_t size) : ids_(size) {}

    sloth::NodeRef<T> at(sloth::NodeId id) { return world_[id]; }

    void create_all(const Scene& scene) {
        for (std::size_t i = 0; i < scene.size(); ++i) create(scene, i);
        for (std::size_t i = 0; i < scene.size(); ++i)
            if (std::cmp_greater(scene.parents[i], i))
                set_parent(i, static_cast<std::size_t>(scene.parents[i]));
    }

    /// If the parent does not exist yet, the node starts as a root, and `create_all` links it afterwards.
    void create(const Scene& scene, std::size_t node) {
        const std::int32_t parent = scene.parents[node];
        ids_[node] = world_.create(parent < 0 ? sloth::NodeId() : ids_[static_cast<std::size_t>(parent)]);
        set_trs(node, scene.frames[0][node].template as<Local>());
    }

    sloth::Hierarchy<T> world_;
    std::vector<sloth::NodeId> ids_;
};

using Packed = PackedOf<float>;

}  // namespace bench
