#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <sloth/transform.hpp>

#include "rig/work_count.hpp"

namespace app {

/// The baseline that lazy nodes are compared with: a scene graph without dirty flags, where each write
/// recomputes the whole subtree at once. It uses sloth's own matrix code and tree links, so the two differ
/// only in when they compute.
class EagerTree {
public:
    EagerTree() = default;

    /// The nodes are numbered in this order: the joints, their root,
    /// and `spare` nodes that have no parent yet.
    EagerTree(std::span<const std::int32_t> parents, std::span<const sloth::Trs<float>> locals,
              std::size_t spare)
        : nodes_(parents.size() + 1 + spare) {
        for (std::size_t joint = 0; joint < parents.size(); ++joint) {
            nodes_[joint].store(locals[joint]);
            link(joint, parents[joint] < 0 ? parents.size() : static_cast<std::size_t>(parents[joint]));
        }
        set_local(parents.size(), {});
    }

    /// Neither recomputes a matrix. The node's next `set_local` does.
    void link(std::size_t node, std::size_t parent) { nodes_[node].link(nodes_[parent]); }
    void unlink(std::size_t node) { nodes_[node].unlink(); }

    const glm::mat4& world_matrix(std::size_t node) const { return nodes_[node].world; }

    void set_local(std::size_t node, const sloth::Trs<float>& local) {
        static const glm::mat4 identity(1);
        Node* const top = &nodes_[node];
        top->store(local);
        for (Node* at = top; at; at = at->next_within(top)) {
            sloth::detail::compose(&(at->parent_ ? at->parent_->world : identity)[0].x, at->position.data(),
                                   at->rotation.data(), at->scale.data(), &at->world[0].x);
            ++rig::matrices_computed;
        }
    }

private:
    struct Node : sloth::detail::TreeLinks<Node> {
        alignas(16) glm::mat4 world{1};
        std::array<float, 4> position{}, rotation{}, scale{};

        void store(const sloth::Trs<float>& local) {
            const auto& [p, q, s] = local;
            position = {p.x, p.y, p.z, 0};
            rotation = {q.x, q.y, q.z, q.w};
            scale = {s.x, s.y, s.z, 0};
        }
    };

    std::vector<Node> nodes_;
};

}  // namespace app
