#include "poses.hpp"

#include "blend_job.hpp"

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

/// With no inverse binds, the palette holds the model matrices.
struct PoseTicks : Poses {
    explicit PoseTicks(const Scene& scene) : Poses(scene) {
        const auto frames = scene.frames_as<Local>();
        for (std::size_t i = 0; i < poses_.size(); ++i) {
            poses_[i].capture();
            poses_[i].set_locals(std::span(frames[1]).subspan(i * joints_, joints_));
            poses_[i].capture();
        }
    }

    std::size_t slot_count() const { return poses_.size() * joints_; }
    static std::size_t slot_of(std::size_t node) { return node; }

    void draw(float alpha, std::span<glm::mat4> out) const {
        for (std::size_t i = 0; i < poses_.size(); ++i)
            poses_[i].write_palette(out.subspan(i * joints_, joints_), alpha);
    }
};

using enum Kind;
const bool entered = enter<Poses, animate, update>("Pose", "plain") &&
                     enter<OnePose, ik, reach>("Pose", "plain") &&
                     enter_job<InterpolateJob<PoseTicks>>("Pose", "palette", interpolate);

}  // namespace
}  // namespace bench
