// Single calls, written by hand on GLM. They read a cached world matrix and check nothing. They handle any
// positive scale, but no shear or mirror. A setter stores the local values, and marks nothing dirty.

#include <glm/gtc/matrix_inverse.hpp>

#include "call_job.hpp"

namespace bench {
namespace {

class Cached {
public:
    explicit Cached(const Scene& scene)
        : parents_(scene.parents), locals_(scene.frames[0]), worlds_(scene.size()) {}

    [[gnu::flatten]] glm::quat world_rotation(std::size_t node) const {
        const glm::mat3 axes(worlds_[node]);
        return glm::quat_cast(
            glm::mat3(glm::normalize(axes[0]), glm::normalize(axes[1]), glm::normalize(axes[2])));
    }

    [[gnu::flatten]] glm::vec3 world_scale(std::size_t node) const {
        const glm::mat3 axes(worlds_[node]);
        return {glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2])};
    }

    [[gnu::flatten]] glm::mat4 inverse_world_matrix(std::size_t node) const {
        return glm::affineInverse(worlds_[node]);
    }

    [[gnu::flatten]] glm::vec3 inverse_transform_point(std::size_t node, const glm::vec3& point) const {
        return glm::inverse(glm::mat3(worlds_[node])) * (point - glm::vec3(worlds_[node][3]));
    }

    [[gnu::flatten]] void set_world_pose(std::size_t node, const glm::vec3& position,
                                         const glm::quat& rotation) {
        locals_[node].position = is_root(node) ? position : inverse_transform_point(parent(node), position);
        set_world_rotation(node, rotation);
    }

    [[gnu::flatten]] void look_at(std::size_t node, const glm::vec3& target) {
        const glm::vec3 direction = glm::normalize(target - glm::vec3(worlds_[node][3]));
        set_world_rotation(node, glm::quatLookAtRH(direction, glm::vec3(0, 1, 0)));
    }

    /// Brings the node's cached matrix up to date. Only the checks call this.
    glm::mat4 world(std::size_t node) {
        glm::mat4 product = compose(locals_[node]);
        for (std::size_t above = node; !is_root(above);)
            product = compose(locals_[above = parent(above)]) * product;
        return worlds_[node] = product;
    }

protected:
    bool is_root(std::size_t node) const { return parents_[node] < 0; }
    std::size_t parent(std::size_t node) const { return static_cast<std::size_t>(parents_[node]); }

    void set_world_rotation(std::size_t node, const glm::quat& rotation) {
        locals_[node].rotation =
            is_root(node) ? rotation : glm::conjugate(world_rotation(parent(node))) * rotation;
    }

    std::vector<std::int32_t> parents_;
    std::vector<Trs> locals_;
    LineVector<glm::mat4> worlds_;
};

/// Computes every body's new world matrix before any local one, so the order of the bodies does not matter.
struct Nested : Cached {
    using Cached::Cached;

    [[gnu::flatten]] void set_world_poses(std::span<const std::uint32_t> nodes,
                                          std::span<const glm::vec3> positions,
                                          std::span<const glm::quat> rotations) {
        for (std::size_t i = 0; i < nodes.size(); ++i)
            worlds_[nodes[i]] = compose({positions[i], rotations[i], world_scale(nodes[i])});
        for (std::size_t i = 0; i < nodes.size(); ++i) set_world_pose(nodes[i], positions[i], rotations[i]);
    }
};

const bool entered = enter_everyday_calls<Cached>("GLM", SLOTH_BENCH_FLAGS) &&
                     enter_calls<Nested, Kind::set_nested_poses>("GLM", SLOTH_BENCH_FLAGS);

}  // namespace
}  // namespace bench
