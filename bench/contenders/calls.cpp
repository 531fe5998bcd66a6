// Single calls on sloth's nodes and on a `Hierarchy`, and the write-back of physics bodies.

#include "call_job.hpp"
#include "hierarchy.hpp"
#include "nodes.hpp"

namespace bench {
namespace {

template <class Tree>
struct Calls : Tree {
    using Tree::Tree;

    glm::quat world_rotation(auto node) { return this->at(node).world_rotation(); }
    glm::vec3 world_scale(auto node) { return this->at(node).world_scale(); }
    glm::mat4 inverse_world_matrix(auto node) { return this->at(node).inverse_world_matrix(); }
    glm::vec3 inverse_transform_point(auto node, const glm::vec3& point) {
        return this->at(node).inverse_transform_point(point);
    }
    void set_world_pose(auto node, const glm::vec3& position, const glm::quat& rotation) {
        this->at(node).set_world_pose(position, rotation);
    }
    void look_at(auto node, const glm::vec3& target) { this->at(node).look_at(target); }
};

template <class Tree, bool ByEuler>
struct Turns : Tree {
    using Tree::Tree;

    glm::mat4 turn_about_z(auto handle, float degrees) {
        auto&& node = this->at(handle);
        if constexpr (ByEuler) {
            node.set_local_euler_degrees({0, 0, degrees});
        } else {
            node.set_local_rotation(glm::angleAxis(glm::radians(degrees), glm::vec3(0, 0, 1)));
        }
        return node.world_matrix();
    }
};

template <class Tree>
bool enter_tree(const std::string& contender) {
    return enter_everyday_calls<Calls<Tree>>(contender, "plain") &&
           enter_calls<Turns<Tree, true>, Kind::turn_about_z>(contender, "euler") &&
           enter_calls<Turns<Tree, false>, Kind::turn_about_z>(contender, "angle_axis");
}

struct Bodies : Packed {
    using Packed::Packed;

    void set_world_poses(std::span<const sloth::NodeId> ids, std::span<const glm::vec3> positions,
                         std::span<const glm::quat> rotations) {
        world_.set_world_poses(ids, positions, rotations);
    }
};

const bool entered =
    enter_calls<Bodies, Kind::set_world_pose, Kind::set_nested_poses>("set_world_poses", "plain") &&
    enter_tree<Nodes>("nodes") && enter_tree<Packed>("Hierarchy");

}  // namespace
}  // namespace bench
