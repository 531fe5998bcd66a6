// The reference that every contender is checked against. It works in double precision, and caches nothing.

#include <algorithm>
#include <numeric>

#include <glm/gtc/matrix_transform.hpp>

#include "call_job.hpp"
#include "crowd_job.hpp"
#include "frame_job.hpp"
#include "rollback_job.hpp"
#include "tree_job.hpp"

namespace bench {
namespace {

glm::dmat4 matrix_of(const Trs& local) {
    const glm::dmat4 rigid = glm::translate(glm::dmat4(1), glm::dvec3(local.position)) *
                             glm::mat4_cast(glm::normalize(glm::dquat(local.rotation)));
    return glm::scale(rigid, glm::dvec3(local.scale));
}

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
    /// For a root this returns an index past the end, for which `matrix` returns the identity.
    std::size_t parent(std::size_t node) const { return static_cast<std::size_t>(parents_[node]); }

    glm::dmat4 matrix(std::size_t node) const {
        glm::dmat4 product(1);
        for (; node < parents_.size(); node = parent(node)) product = matrix_of(locals_[node]) * product;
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

/// Blends two local transforms. The rotation turns at a steady rate if `Steady`, and is a normalised sum if
/// not.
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

/// Computes every node and every joint in every frame.
class Game : public Calls {
public:
    explicit Game(const Scene& scene)
        : Calls(scene),
          scene_(scene),
          script_(*scene.script),
          joints_(script_.ticks[0].joint_locals),
          drawn_(scene.size()) {}

    void tick(const Tick& tick, std::span<const Trs> joint_locals) {
        old_locals_ = locals_;
        old_joints_ = std::exchange(joints_, {joint_locals.begin(), joint_locals.end()});
        for (const Write& write : tick.writes) {
            set_position(write.node, write.position);
            set_rotation(write.node, write.rotation);
        }
        set_world_poses(script_.bodies, tick.body_positions, tick.body_rotations);
        worlds_ = place(1);
    }

    void draw(float alpha, std::size_t, FrameBuffers& buffers) {
        const std::vector<glm::dmat4> previous = std::exchange(drawn_, place(alpha));
        for (std::size_t node = 0; node < drawn_.size(); ++node)
            buffers.instances[node] = {previous[node], drawn_[node]};
        for (std::size_t i = 0; i < joints_.size(); ++i) {
            const std::size_t joint = i % script_.joints();
            const glm::mat4 skin =
                glm::mat4(model(i / script_.joints(), joint, alpha)) * scene_.inverse_binds[joint];
            buffers.palettes[i] = glm::mat3x4(glm::transpose(skin));
        }
    }

    glm::mat4 world(std::size_t node) const { return {worlds_[node]}; }

private:
    glm::dmat4 model(std::size_t character, std::size_t joint, double alpha) const {
        glm::dmat4 product(1);
        for (; joint < script_.joints(); joint = static_cast<std::size_t>(script_.joint_parents[joint])) {
            const std::size_t i = character * script_.joints() + joint;
            product = matrix_of(Between<true>()(old_joints_[i], joints_[i], alpha)) * product;
        }
        return product;
    }

    /// Every node's world matrix, this far through the tick.
    std::vector<glm::dmat4> place(double alpha) const {
        std::vector<glm::dmat4> matrices(locals_.size());
        for (std::size_t node = 0; node < matrices.size(); ++node) {
            glm::dmat4 above = parents_[node] < 0 ? glm::dmat4(1) : matrices[parent(node)];
            const bool is_sword = node > script_.first_character && parents_[node] >= 0;
            if (is_sword) above *= model((node - script_.first_character) / 2, script_.hand, alpha);
            matrices[node] = above * matrix_of(Between<true>()(old_locals_[node], locals_[node], alpha));
        }
        return matrices;
    }

    const Scene& scene_;
    const Script& script_;
    std::vector<Trs> old_locals_, old_joints_, joints_;
    std::vector<glm::dmat4> worlds_, drawn_;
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
                     enter_job<FrameJob<Game>>("reference", "double", frame) &&
                     enter_everyday_calls<Calls>("reference", "double") &&
                     enter_calls<Calls, set_nested_poses, turn_about_z>("reference", "double");

}  // namespace
}  // namespace bench
