#include "poses.hpp"

namespace bench {
namespace {

/// A scene that is one character.
struct OnePose : Poses {
    using Poses::Poses;

    void set_rotation(std::size_t joint, const glm::quat& rotation) {
        poses_[0].set_local_rotation(joint, rotation);
    }
    glm::mat4 world(std::size_t joint) const { return poses_[0].model_matrix(joint); }
    glm::vec3 position(std::size_t joint) const { return poses_[0].model_position(joint); }
};

using enum Kind;
const bool entered = enter<Poses, animate>("Pose", "plain") && enter<OnePose, ik, reach>("Pose", "plain");

}  // namespace
}  // namespace bench
