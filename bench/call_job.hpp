#pragma once

// The workloads that make one call on each node in `Scene::subjects`. Steps alternate between two sets of
// arguments.

#include <span>

#include <glm/gtc/matrix_transform.hpp>

#include "job.hpp"

namespace bench {

template <class Adapter, Kind K>
class CallJob final : public Job {
public:
    explicit CallJob(const Scene& scene)
        : scene_(scene),
          adapter_(scene),
          handles_(handles_of(adapter_, scene.subjects)),
          rotations_(handles_.size()),
          vectors_(handles_.size()),
          matrices_(handles_.size()) {
        for (std::size_t node = 0; node < scene.size(); ++node) adapter_.world(node);
    }

    void step() override {
        const Arguments& arguments = scene_.arguments[++steps_ % 2];
        const std::span nodes(std::as_const(handles_));
        const std::span points(arguments.points);
        const std::span rotations(arguments.rotations);
        const std::span degrees(arguments.degrees);
        if constexpr (sets_poses && requires { adapter_.set_world_poses(nodes, points, rotations); }) {
            adapter_.set_world_poses(nodes, points, rotations);
        } else {
            for (std::size_t i = 0; i < nodes.size(); ++i) {
                if constexpr (K == Kind::world_rotation) rotations_[i] = adapter_.world_rotation(nodes[i]);
                if constexpr (K == Kind::world_scale) vectors_[i] = adapter_.world_scale(nodes[i]);
                if constexpr (K == Kind::inverse_transform_point)
                    vectors_[i] = adapter_.inverse_transform_point(nodes[i], points[i]);
                if constexpr (K == Kind::inverse_world_matrix)
                    matrices_[i] = adapter_.inverse_world_matrix(nodes[i]);
                if constexpr (K == Kind::turn_about_z)
                    matrices_[i] = adapter_.turn_about_z(nodes[i], degrees[i]);
                if constexpr (sets_poses) adapter_.set_world_pose(nodes[i], points[i], rotations[i]);
                if constexpr (K == Kind::look_at) adapter_.look_at(nodes[i], points[i]);
            }
        }
    }

    std::vector<glm::mat4> results() override {
        std::vector<glm::mat4> matrices;
        matrices.reserve(handles_.size());
        for (std::size_t i = 0; i < handles_.size(); ++i) matrices.push_back(result(i));
        return matrices;
    }

private:
    static constexpr bool sets_poses = K == Kind::set_world_pose || K == Kind::set_nested_poses;

    /// Scales are compared by their logarithms, and inverses after they are taken back to world space.
    /// Otherwise a floor's thin axis would hide an error in its long ones, or the other way round.
    glm::mat4 result(std::size_t call) {
        const std::size_t node = scene_.subjects[call];
        if constexpr (K == Kind::world_rotation) {
            return glm::mat4_cast(rotations_[call]);
        } else if constexpr (K == Kind::world_scale) {
            return glm::translate(glm::mat4(1), glm::log(vectors_[call]));
        } else if constexpr (K == Kind::inverse_transform_point) {
            return glm::translate(glm::mat4(1),
                                  glm::vec3(adapter_.world(node) * glm::vec4(vectors_[call], 1)));
        } else if constexpr (K == Kind::inverse_world_matrix) {
            return adapter_.world(node) * matrices_[call];
        } else if constexpr (K == Kind::turn_about_z) {
            return matrices_[call];
        } else {
            return adapter_.world(node);
        }
    }

    const Scene& scene_;
    Adapter adapter_;
    Handles<Adapter> handles_;
    std::vector<glm::quat> rotations_;
    std::vector<glm::vec3> vectors_;
    LineVector<glm::mat4> matrices_;
    std::size_t steps_ = 0;
};

template <class Adapter, Kind... Kinds>
bool enter_calls(const std::string& contender, const std::string& mode) {
    return (enter_job<CallJob<Adapter, Kinds>>(contender, mode, Kinds) && ...);
}

template <class Adapter>
bool enter_everyday_calls(const std::string& contender, const std::string& mode) {
    using enum Kind;
    return enter_calls<Adapter, world_rotation, world_scale, inverse_transform_point, inverse_world_matrix,
                       set_world_pose, look_at>(contender, mode);
}

}  // namespace bench
