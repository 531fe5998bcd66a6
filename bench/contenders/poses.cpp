// sloth's `Pose` and `Skeleton`: a crowd's model matrices and skinning matrices.

#include "poses.hpp"
#include "crowd_job.hpp"

namespace bench {
namespace {

using enum Kind;

/// For a scene that is a single character.
struct OnePose : Poses {
    using Poses::Poses;

    void set_rotation(std::size_t joint, const glm::quat& rotation) {
        poses_[0].set_local_rotation(joint, rotation);
    }
    glm::mat4 world(std::size_t joint) const { return poses_[0].model_matrix(joint); }
    glm::vec3 position(std::size_t joint) const { return poses_[0].model_position(joint); }
};

/// Sets each pose's locals, then writes its skinning matrices.
class PosePalettes : Poses {
public:
    explicit PosePalettes(const Scene& scene) : Poses(scene), frames_(scene.frames_as<Local>()) {}

    template <class Matrix>
    void draw(std::size_t step, std::span<Matrix> out) {
        for (std::size_t i = 0; i < poses_.size(); ++i) {
            poses_[i].set_locals(std::span(frames_[step % 2]).subspan(i * joints_, joints_));
            std::ignore = poses_[i].write_palette(out.subspan(i * joints_, joints_));
        }
    }

private:
    std::array<std::vector<Local>, 2> frames_;
};

/// Captures the scene's two frames as two ticks, and draws between them. The scene has no inverse bind
/// matrices, so a palette holds the model matrices.
class InterpolatedPoses : Poses {
public:
    explicit InterpolatedPoses(const Scene& scene) : Poses(scene) {
        const auto frames = scene.frames_as<Local>();
        for (std::size_t i = 0; i < poses_.size(); ++i) {
            poses_[i].capture();
            poses_[i].set_locals(std::span(frames[1]).subspan(i * joints_, joints_));
            poses_[i].capture();
        }
    }

    void draw(std::size_t step, std::span<glm::mat4> out) const {
        for (std::size_t i = 0; i < poses_.size(); ++i)
            std::ignore = poses_[i].write_palette(out.subspan(i * joints_, joints_), weight_at(step));
    }
};

/// A `Skeleton` needs no pose. It computes the output straight from the input, and stores nothing.
template <Kind K>
class SkeletonMatrices {
public:
    explicit SkeletonMatrices(const Scene& scene)
        : skeleton_(skeleton_of(scene)), frames_(scene.frames_as<Poses::Local>()) {}

    void draw(std::size_t step, std::span<glm::mat4> out) const {
        const std::size_t joints = skeleton_.size();
        for (std::size_t first = 0; first < out.size(); first += joints) {
            const auto locals = std::span(frames_[step % 2]).subspan(first, joints);
            if constexpr (K == palette) {
                std::ignore = skeleton_.write_palette(locals, out.subspan(first, joints));
            } else {
                std::ignore = skeleton_.write_model_matrices(locals, out.subspan(first, joints));
            }
        }
    }

private:
    sloth::Skeleton<float> skeleton_;
    std::array<std::vector<Poses::Local>, 2> frames_;
};

const bool entered = enter<Poses, animate>("Pose", "plain") && enter<OnePose, ik, reach>("Pose", "plain") &&
                     enter_job<DrawJob<PosePalettes>>("Pose", "plain", palette) &&
                     enter_job<DrawJob<PosePalettes, glm::mat3x4>>("Pose_mat3x4", "plain", palette) &&
                     enter_job<DrawJob<InterpolatedPoses>>("Pose", "palette", interpolate) &&
                     enter_job<DrawJob<SkeletonMatrices<palette>>>("Skeleton", "plain", palette) &&
                     enter_job<DrawJob<SkeletonMatrices<animate>>>("Skeleton", "plain", animate);

}  // namespace
}  // namespace bench
