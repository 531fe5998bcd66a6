#pragma once

#include <vector>

#include <sloth/transform.hpp>

#include "tree_job.hpp"

namespace bench {

using Node = sloth::Transform<float>;

/// sloth's nodes in one array, as in a component pool.
template <class T>
class NodesOf : public GlmAdapter {
public:
    using Local = sloth::Trs<T>;

    explicit NodesOf(const Scene& scene) : nodes_(scene.size()) {
        for (std::size_t i = 0; i < scene.size(); ++i) {
            set_trs(i, scene.frames[0][i].template as<Local>());
            if (scene.parents[i] >= 0) set_parent(i, static_cast<std::size_t>(scene.parents[i]));
        }
    }

    void set_trs(std::size_t node, const Local& trs) { nodes_[node].set_local_trs(trs); }
    void set_position(std::size_t node, const glm::vec3& position) {
        nodes_[node].set_local_position(position);
    }
    void set_rotation(std::size_t node, const glm::quat& rotation) {
        nodes_[node].set_local_rotation(rotation);
    }
    void set_parent(std::size_t node, std::size_t parent) { nodes_[parent].add_child(nodes_[node]); }
    glm::mat4 world(std::size_t node) const { return glm::mat4(nodes_[node].world_matrix()); }
    glm::vec3 position(std::size_t node) const { return nodes_[node].world_position(); }

protected:
    sloth::Transform<T>& at(std::size_t node) { return nodes_[node]; }

    LineVector<sloth::Transform<T>> nodes_;
};

using Nodes = NodesOf<float>;

}  // namespace bench
