// Blending as it is written by hand on GLM.

#include "crowd_job.hpp"

namespace bench {
namespace {

struct Slerp {
    Trs operator()(const Trs& from, const Trs& to, float weight) const {
        return {glm::mix(from.position, to.position, weight), glm::slerp(from.rotation, to.rotation, weight),
                glm::mix(from.scale, to.scale, weight)};
    }
};

struct Nlerp {
    Trs operator()(const Trs& from, const Trs& to, float weight) const {
        const float signed_weight = std::copysign(weight, glm::dot(from.rotation, to.rotation));
        return {glm::mix(from.position, to.position, weight),
                glm::normalize(from.rotation * (1 - weight) + to.rotation * signed_weight),
                glm::mix(from.scale, to.scale, weight)};
    }
};

/// Computes the world matrices between two ticks, for a scene in depth-first order.
struct ArrayTicks {
    const Scene& scene;

    explicit ArrayTicks(const Scene& both_frames) : scene(both_frames) {}

    [[gnu::flatten]] void draw(std::size_t step, std::span<glm::mat4> out) const {
        const float alpha = weight_at(step);
        for (std::size_t i = 0; i < out.size(); ++i) {
            const glm::mat4 local = compose(Slerp()(scene.frames[0][i], scene.frames[1][i], alpha));
            out[i] = scene.parents[i] < 0 ? local : out[static_cast<std::size_t>(scene.parents[i])] * local;
        }
    }
};

const bool entered =
    enter_job<BlendJob<Trs, EachJoint<Slerp>>>("GLM", SLOTH_BENCH_FLAGS, Kind::slerp) &&
    enter_job<BlendJob<Trs, EachJoint<Nlerp>>>("GLM_nlerp", SLOTH_BENCH_FLAGS, Kind::nlerp) &&
    enter_job<DrawJob<ArrayTicks>>("array", SLOTH_BENCH_FLAGS, Kind::interpolate);

}  // namespace
}  // namespace bench
