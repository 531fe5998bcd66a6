// A limb's inverse kinematics, in each storage. A subject is the tip, below the two nodes before it.

#include <sloth/ik.hpp>

#include "call_job.hpp"
#include "hierarchy.hpp"
#include "nodes.hpp"
#include "poses.hpp"

namespace bench {
namespace {

using Goal = sloth::TwoBoneGoal<float>;

struct PoseLimbs : Poses {
    struct Tip {
        sloth::Pose<float>* pose;
        std::size_t joint;
    };

    using Poses::Poses;

    Tip handle(std::size_t node) { return {&poses_[node / joints_], node % joints_}; }

    static void solve_two_bone(Tip tip, const glm::vec3& target, const glm::vec3& pole) {
        sloth::solve_two_bone(*tip.pose, tip.joint - 2, tip.joint - 1, tip.joint, Goal{target, pole});
    }
};

struct NodeLimbs : Nodes {
    using Nodes::Nodes;

    void solve_two_bone(std::size_t tip, const glm::vec3& target, const glm::vec3& pole) {
        sloth::solve_two_bone(at(tip - 2), at(tip - 1), at(tip), Goal{target, pole});
    }
};

struct PackedLimbs : Packed {
    using Limb = std::array<sloth::NodeId, 3>;
    using Packed::Packed;

    Limb handle(std::size_t tip) const { return {ids_[tip - 2], ids_[tip - 1], ids_[tip]}; }

    void solve_two_bone(const Limb& limb, const glm::vec3& target, const glm::vec3& pole) {
        sloth::solve_two_bone(at(limb[0]), at(limb[1]), at(limb[2]), Goal{target, pole});
    }
};

const bool entered = enter_calls<PoseLimbs, Kind::two_bone>("Pose", "plain") &&
                     enter_calls<NodeLimbs, Kind::two_bone>("nodes", "plain") &&
                     enter_calls<PackedLimbs, Kind::two_bone>("Hierarchy", "plain");

}  // namespace
}  // namespace bench
