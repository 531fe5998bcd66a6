// A crowd's skinning matrices, and what a skeleton computes without a pose.

#include "crowd_job.hpp"
#include "poses.hpp"

namespace bench {
namespace {

using enum Kind;

/// A mesh that uses the skeleton's own joints and inverse binds.
struct SkeletonMesh : InSceneOrder {
    explicit SkeletonMesh(const Scene&) {}

    static void write(const sloth::Pose<float>& pose, std::span<glm::mat4> out, auto... alpha) {
        std::ignore = pose.write_palette(out, alpha...);
    }
};

/// The same mesh with the joints in an order of its own.
class SkinMesh {
public:
    explicit SkinMesh(const Scene& scene)
        : joints_(random_order(scene.character_size)), places_(joints_.size()) {
        for (const std::uint32_t joint : joints_) {
            places_[joint] = inverse_binds_.size();
            inverse_binds_.push_back(scene.inverse_binds[joint]);
        }
    }

    std::size_t slot_of(std::size_t node) const {
        const std::size_t joint = node % joints_.size();
        return node - joint + places_[joint];
    }

    void write(const sloth::Pose<float>& pose, std::span<glm::mat4> out, auto... alpha) const {
        std::ignore = pose.write_palette(sloth::Skin<float>{joints_, inverse_binds_}, out, alpha...);
    }

private:
    std::vector<std::uint32_t> joints_;
    std::vector<std::size_t> places_;
    std::vector<glm::mat4> inverse_binds_;
};

template <class Mesh, Kind K>
class PosePalettes : Poses, public Mesh {
public:
    explicit PosePalettes(const Scene& scene) : Poses(scene), Mesh(scene), frames_(scene.frames_as<Local>()) {
        for (std::size_t i = 0; i < poses_.size(); ++i) {
            poses_[i].resolve();
            if constexpr (K == palette_ticks) {
                poses_[i].capture();
                set_frame(i, 1);
                poses_[i].capture();
            }
        }
    }

    void draw(std::size_t step, std::span<glm::mat4> out) {
        for (std::size_t i = 0; i < poses_.size(); ++i) {
            if constexpr (K == palette) set_frame(i, step % 2);
            const std::span<glm::mat4> own = out.subspan(i * joints_, joints_);
            if constexpr (K == palette_ticks) {
                this->write(poses_[i], own, weight_at(step));
            } else {
                this->write(poses_[i], own);
            }
        }
    }

private:
    void set_frame(std::size_t pose, std::size_t frame) {
        poses_[pose].set_locals(std::span(frames_[frame]).subspan(pose * joints_, joints_));
    }

    std::array<std::vector<Local>, 2> frames_;
};

template <class Mesh>
bool enter_mesh(const std::string& contender) {
    return enter_job<DrawJob<PosePalettes<Mesh, palette>>>(contender, "plain", palette) &&
           enter_job<DrawJob<PosePalettes<Mesh, palette_clean>>>(contender, "plain", palette_clean) &&
           enter_job<DrawJob<PosePalettes<Mesh, palette_ticks>>>(contender, "plain", palette_ticks);
}

/// No pose: from the input straight to the output.
template <Kind K>
class SkeletonMatrices : public InSceneOrder {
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

// With no inverse binds, a palette between ticks holds the model matrices.
const bool entered =
    enter_mesh<SkeletonMesh>("Pose") && enter_mesh<SkinMesh>("Skin") &&
    enter_job<DrawJob<PosePalettes<SkeletonMesh, palette_ticks>>>("Pose", "palette", interpolate) &&
    enter_job<DrawJob<SkeletonMatrices<palette>>>("Skeleton", "plain", palette) &&
    enter_job<DrawJob<SkeletonMatrices<animate>>>("Skeleton", "plain", animate);

}  // namespace
}  // namespace bench
