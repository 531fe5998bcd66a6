#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include <sloth/pose.hpp>

#include "tree_job.hpp"

namespace bench {

/// The skeleton that a crowd's characters share.
inline sloth::Skeleton<float> skeleton_of(const Scene& scene) {
    const auto parents = std::span(scene.parents).first(scene.character_size);
    sloth::Skeleton<float> skeleton;
    std::ignore = scene.inverse_binds.empty() ? skeleton.assign(parents)
                                              : skeleton.assign(parents, scene.inverse_binds);
    return skeleton;
}

/// A `sloth::Pose` for each character.
class Poses : public GlmAdapter {
public:
    using Local = sloth::Trs<float>;

    explicit Poses(const Scene& scene) : joints_(scene.character_size) {
        const sloth::Skeleton<float> skeleton = skeleton_of(scene);
        const auto frames = scene.frames_as<Local>();
        for (std::size_t first = 0; first < scene.size(); first += joints_)
            poses_.emplace_back(skeleton).set_locals(std::span(frames[0]).subspan(first, joints_));
    }

    void animate(std::span<const Local> locals, std::span<glm::mat4> out) {
        animate_some(0, poses_.size(), locals, out);
    }

    void animate_some(std::size_t begin, std::size_t end, std::span<const Local> locals,
                      std::span<glm::mat4> out) {
        for (std::size_t i = begin; i < end; ++i) {
            poses_[i].set_locals(locals.subspan(i * joints_, joints_));
            std::ranges::copy(poses_[i].model_matrices(), &out[i * joints_]);
        }
    }

    glm::mat4 world(std::size_t node) const { return poses_[node / joints_].model_matrix(node % joints_); }

protected:
    std::size_t joints_;
    std::vector<sloth::Pose<float>> poses_;
};

}  // namespace bench
