#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <sloth/detail/simd/baseline.hpp>
#include <sloth/detail/tree/links.hpp>
#include <sloth/trs.hpp>

namespace app {

/// The baseline that laziness is measured against: joints under a root, where each write recomputes the
/// subtree at once and nothing is ever marked. Like the benchmark's, it borrows sloth's kernel and links, so
/// that only the policy differs.
class EagerTree {
public:
    EagerTree() = default;

    EagerTree(std::span<const std::int32_t> parents, std::span<const sloth::Trs<float>> locals)
        : nodes_(parents.size() + 1) {
        for (std::size_t joint = 0; joint < parents.size(); ++joint) {
            nodes_[joint].store(locals[joint]);
            nodes_[joint].link(parents[joint] < 0 ? nodes_.back()
                                                  : nodes_[static_cast<std::size_t>(parents[joint])]);
        }
        set_local(root(), {});
    }

    std::size_t root() const { return nodes_.size() - 1; }
    const glm::mat4& world_matrix(std::size_t node) const { return nodes_[node].world; }

    void set_local(std::size_t node, const sloth::Trs<float>& local) {
        static const glm::mat4 identity(1);
        Node* const top = &nodes_[node];
        top->store(local);
        for (Node* at = top; at; at = at->next_within(top)) {
            sloth::detail::compose(&(at->parent_ ? at->parent_->world : identity)[0].x, at->position.data(),
                                   at->rotation.data(), at->scale.data(), &at->world[0].x);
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
