// The everyday calls, in both trees, and physics write-back.

#include "call_job.hpp"
#include "hierarchy.hpp"
#include "nodes.hpp"

namespace bench {
namespace {

template <class Tree>
struct Calls : Tree {
    using Tree::Tree;

    glm::quat world_rotation(auto node) { return this->at(node).world_rotation(); }
    glm::vec3 inverse_transform_point(auto node, const glm::vec3& point) {
        return this->at(node).inverse_transform_point(point);
    }
    void set_world_pose(auto node, const glm::vec3& position, const glm::quat& rotation) {
        this->at(node).set_world_pose(position, rotation);
    }
    void look_at(auto node, const glm::vec3& target) { this->at(node).look_at(target); }
};

struct Bodies : Packed {
    using Packed::Packed;

    void set_world_poses(std::span<const sloth::NodeId> ids, std::span<const glm::vec3> positions,
                         std::span<const glm::quat> rotations) {
        world_.set_world_poses(ids, positions, rotations);
    }
};

const bool entered =
    enter_calls<Bodies, Kind::set_world_pose, Kind::set_nested_poses>("set_world_poses", "plain") &&
    enter_everyday_calls<Calls<Nodes>>("nodes", "plain") &&
    enter_everyday_calls<Calls<Packed>>("Hierarchy", "plain");

}  // namespace
}  // namespace bench
