// The right answers: double precision, no cache, and every read multiplies its way up to the root.

#include <glm/gtc/matrix_transform.hpp>

#include "blend_job.hpp"
#include "tree_job.hpp"

namespace bench {
namespace {

class Reference : public GlmAdapter {
public:
    explicit Reference(const Scene& scene) : parents_(scene.parents), locals_(scene.frames[0]) {}

    void set_trs(std::size_t node, const Trs& trs) { locals_[node] = trs; }
    void set_position(std::size_t node, const glm::vec3& position) { locals_[node].position = position; }
    void set_rotation(std::size_t node, const glm::quat& rotation) { locals_[node].rotation = rotation; }
    void set_parent(std::size_t node, std::uint32_t parent) {
        parents_[node] = static_cast<std::int32_t>(parent);
    }
    void destroy(std::size_t node) { parents_[node] = -1; }
    void update_all() {}

    glm::mat4 world(std::size_t node) const {
        glm::dmat4 product(1);
        for (; node < parents_.size(); node = static_cast<std::size_t>(parents_[node])) {
            const Trs& local = locals_[node];
            const glm::dmat4 rigid = glm::translate(glm::dmat4(1), glm::dvec3(local.position)) *
                                     glm::mat4_cast(glm::normalize(glm::dquat(local.rotation)));
            product = glm::scale(rigid, glm::dvec3(local.scale)) * product;
        }
        return {product};
    }
    glm::vec3 position(std::size_t node) const { return world(node)[3]; }

    void build(const Scene&, std::span<glm::mat4> out) const {
        for (std::size_t i = 0; i < out.size(); ++i) out[i] = world(i);
    }

private:
    std::vector<std::int32_t> parents_;
    std::vector<Trs> locals_;
};

/// The rotation is a power of the turn between the two, or else their normalised sum.
template <bool Steady>
struct Between {
    Trs operator()(const Trs& from, const Trs& to, double weight) const {
        const glm::dquat start(from.rotation);
        const glm::dquat end =
            glm::dquat(to.rotation) * (glm::dot(from.rotation, to.rotation) < 0 ? -1.0 : 1.0);
        const glm::dquat turn = glm::normalize(glm::inverse(start) * end);
        const glm::dquat rotation = Steady
                                        ? start * glm::angleAxis(weight * glm::angle(turn), glm::axis(turn))
                                        : start * (1 - weight) + end * weight;
        const auto line = [=](const glm::dvec3& a, const glm::dvec3& b) {
            return glm::vec3(a + (b - a) * weight);
        };
        return {line(from.position, to.position), glm::quat(glm::normalize(rotation)),
                line(from.scale, to.scale)};
    }
};

struct Ticks : Reference {
    const Scene& scene;

    explicit Ticks(const Scene& both_frames) : Reference(both_frames), scene(both_frames) {}

    std::size_t slot_count() const { return scene.size(); }
    static std::size_t slot_of(std::size_t node) { return node; }

    void draw(float alpha, std::span<glm::mat4> out) {
        for (std::size_t i = 0; i < out.size(); ++i)
            set_trs(i, Between<true>()(scene.frames[0][i], scene.frames[1][i], alpha));
        build(scene, out);
    }
};

using enum Kind;
const bool entered_blends =
    enter_job<BlendJob<Trs, EachJoint<Between<true>>>>("reference", "double", slerp) &&
    enter_job<BlendJob<Trs, EachJoint<Between<false>>>>("reference", "double", nlerp) &&
    enter_job<InterpolateJob<Ticks>>("reference", "double", interpolate);
const bool entered = enter<Reference, animate, animate_parallel, update, move, move_parallel, read, ik, reach,
                           build, attach, reparent, destroy>("reference", "double");

}  // namespace
}  // namespace bench
