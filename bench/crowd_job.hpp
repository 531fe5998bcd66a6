#pragma once

// The workloads that blend between a crowd's two sets of local transforms, or compute the matrices that draw
// it.

#include <span>

#include "job.hpp"

namespace bench {

/// The weight changes at every step, so no result can be cached. It is never 0.5, where the check could not
/// tell a slerp from a normalised sum.
inline float weight_at(std::size_t step) { return step % 2 == 0 ? 0.65F : 0.3F; }

/// Calls `blend(from, to, weight, out)` on each character's joints.
template <class Local, class Blend>
class BlendJob final : public Job {
public:
    explicit BlendJob(const Scene& scene)
        : frames_(scene.frames_as<Local>()), out_(scene.size()), joints_(scene.character_size) {}

    void step() override {
        const float weight = weight_at(++steps_);
        const std::span<const Local> from(frames_[0]), to(frames_[1]);
        for (std::size_t first = 0; first < out_.size(); first += joints_)
            Blend()(from.subspan(first, joints_), to.subspan(first, joints_), weight,
                    std::span(out_).subspan(first, joints_));
    }

    std::vector<glm::mat4> results() override {
        std::vector<glm::mat4> matrices;
        matrices.reserve(out_.size());
        for (const Local& each : out_)
            matrices.push_back(compose({each.position, each.rotation, each.scale}));
        return matrices;
    }

private:
    std::array<std::vector<Local>, 2> frames_;
    std::vector<Local> out_;
    std::size_t joints_, steps_ = 0;
};

/// Blends a pose by calling `Joint()(from, to, weight)` on each joint.
template <class Joint>
struct EachJoint {
    [[gnu::flatten]] void operator()(std::span<const Trs> from, std::span<const Trs> to, float weight,
                                     std::span<Trs> out) const {
        for (std::size_t i = 0; i < out.size(); ++i) out[i] = Joint()(from[i], to[i], weight);
    }
};

/// Calls `draw(step, out)` on a `Crowd(scene)`, which writes a matrix for each node.
template <class Crowd, class Matrix = glm::mat4>
class DrawJob final : public Job {
public:
    explicit DrawJob(const Scene& scene) : crowd_(scene), out_(scene.size()) {}

    void step() override { crowd_.draw(++steps_, std::span(out_)); }

    std::vector<glm::mat4> results() override {
        std::vector<glm::mat4> matrices;
        matrices.reserve(out_.size());
        for (const Matrix& matrix : out_) matrices.push_back(to_mat4(matrix));
        return matrices;
    }

private:
    Crowd crowd_;
    LineVector<Matrix> out_;
    std::size_t steps_ = 0;
};

}  // namespace bench
