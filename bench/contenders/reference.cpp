// The right answers: double precision, no cache, and every read multiplies its way up to the root.

#include <algorithm>
#include <numeric>

#include <glm/gtc/matrix_transform.hpp>

#include "call_job.hpp"
#include "crowd_job.hpp"
#include "rollback_job.hpp"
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
    void destroy(std::size_t) {}

    glm::mat4 world(std::size_t node) const { return {matrix(node)}; }
    glm::vec3 position(std::size_t node) const { return world(node)[3]; }

    void build(const Scene&, std::span<glm::mat4> out) const {
        for (std::size_t i = 0; i < out.size(); ++i) out[i] = world(i);
    }

protected:
    /// That of a root is past the end, and has the identity for its matrix.
    std::size_t parent(std::size_t node) const { return static_cast<std::size_t>(parents_[node]); }

    glm::dmat4 matrix(std::size_t node) const {
        glm::dmat4 product(1);
        for (; node < parents_.size(); node = parent(node)) {
            const Trs& local = locals_[node];
            const glm::dmat4 rigid = glm::translate(glm::dmat4(1), glm::dvec3(local.position)) *
                                     glm::mat4_cast(glm::normalize(glm::dquat(local.rotation)));
            product = glm::scale(rigid, glm::dvec3(local.scale)) * product;
        }
        return product;
    }

    std::vector<std::int32_t> parents_;
    std::vector<Trs> locals_;
};

/// For scenes without mirrors, in which parents come before their children. The setters need uniform scales.
struct Calls : Reference {
    using Reference::Reference;

    /// Under shear the forward axis is kept, and the up axis is made perpendicular to it.
    glm::quat world_rotation(std::size_t node) const {
        const glm::dmat3 axes(matrix(node));
        return glm::quat(glm::quatLookAtRH(glm::normalize(-axes[2]), glm::normalize(axes[1])));
    }

    glm::vec3 world_scale(std::size_t node) const {
        const glm::dmat3 axes(matrix(node));
        return glm::dvec3(glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2]));
    }

    glm::mat4 inverse_world_matrix(std::size_t node) const { return {glm::inverse(matrix(node))}; }

    glm::mat4 turn_about_z(std::size_t node, double degrees) {
        const double half = glm::radians(degrees) / 2;
        set_rotation(node, glm::quat(glm::dquat(std::cos(half), 0, 0, std::sin(half))));
        return world(node);
    }

    glm::vec3 inverse_transform_point(std::size_t node, const glm::vec3& point) const {
        return glm::inverse(matrix(node)) * glm::dvec4(point, 1);
    }

    void set_world_poses(std::span<const std::uint32_t> nodes, std::span<const glm::vec3> positions,
                         std::span<const glm::quat> rotations) {
        std::vector<std::size_t> order(nodes.size());
        std::iota(order.begin(), order.end(), std::size_t{0});
        std::ranges::sort(order, {}, [&](std::size_t i) { return nodes[i]; });
        for (const std::size_t i : order) {
            set_position(nodes[i], inverse_transform_point(parent(nodes[i]), positions[i]));
            set_world_rotation(nodes[i], rotations[i]);
        }
    }

    void look_at(std::size_t node, const glm::vec3& target) {
        const glm::dmat4 view = glm::lookAtRH(glm::dvec3(position(node)), glm::dvec3(target), {0, 1, 0});
        set_world_rotation(node, glm::quat(glm::quat_cast(glm::inverse(view))));
    }

    void set_world_rotation(std::size_t node, const glm::quat& rotation) {
        set_rotation(node, glm::inverse(world_rotation(parent(node))) * rotation);
    }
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

struct RolledBack {
    std::array<Reference, 2> snapshots;
    std::size_t restored = 0;

    explicit RolledBack(const Scene& scene) : snapshots{Reference(scene), Reference(scene)} {
        const Moves& moves = scene.moves[0];
        for (std::size_t i = 0; i < moves.nodes.size(); ++i)
            snapshots[1].set_position(moves.nodes[i], moves.positions[i]);
    }

    void restore(std::size_t snapshot) { restored = snapshot; }
    glm::mat4 previous(std::size_t node) const { return snapshots[1 - restored].world(node); }
    glm::mat4 current(std::size_t node) const { return snapshots[restored].world(node); }
};

using enum Kind;

template <Kind K>
struct Drawn : Reference {
    const Scene& scene;

    explicit Drawn(const Scene& both_frames) : Reference(both_frames), scene(both_frames) {}

    void draw(std::size_t step, std::span<glm::mat4> out) {
        for (std::size_t i = 0; i < out.size(); ++i) {
            if constexpr (K == palette) set_trs(i, scene.frames[step % 2][i]);
            if constexpr (K == interpolate)
                set_trs(i, Between<true>()(scene.frames[0][i], scene.frames[1][i], weight_at(step)));
            out[i] = world(i);
            if constexpr (K == palette) out[i] *= scene.inverse_binds[i % scene.character_size];
        }
    }
};

template <Kind... Kinds>
bool enter_drawn() {
    return (enter_job<DrawJob<Drawn<Kinds>>>("reference", "double", Kinds) && ...);
}

const bool entered = enter<Reference, sweep, animate, animate_parallel, move, move_parallel, read, ik, reach,
                           build, reparent, destroy>("reference", "double") &&
                     enter_job<BlendJob<Trs, EachJoint<Between<true>>>>("reference", "double", slerp) &&
                     enter_job<BlendJob<Trs, EachJoint<Between<false>>>>("reference", "double", nlerp) &&
                     enter_drawn<interpolate, palette>() &&
                     enter_job<RollbackJob<RolledBack>>("reference", "double", rollback) &&
                     enter_everyday_calls<Calls>("reference", "double") &&
                     enter_calls<Calls, set_nested_poses, turn_about_z>("reference", "double");

}  // namespace
}  // namespace bench
