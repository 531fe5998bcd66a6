#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>

namespace bench {

/// A local transform. The benchmark has its own type, so that the reference and the rivals share no code with
/// sloth.
struct Trs {
    glm::vec3 position{0};
    glm::quat rotation{1, 0, 0, 0};
    glm::vec3 scale{1};

    template <class Other>
    Other as() const {
        return {position, decltype(Other::rotation)(rotation), scale};
    }
};

/// The positions that one frame sets, and the nodes that move as a result, in rising order.
struct Moves {
    std::vector<std::uint32_t> nodes;
    std::vector<glm::vec3> positions;
    std::vector<std::uint32_t> changed;
};

/// One frame writes to each node in `written`, `passes` times over, and then reads those in `read`. Both
/// lists are in rising order.
struct Accesses {
    std::size_t passes;
    std::vector<std::uint32_t> written, read;
};

/// The arguments of each subject's call. Points and rotations are in world space.
struct Arguments {
    std::vector<glm::vec3> points;
    std::vector<glm::quat> rotations;
    std::vector<float> degrees;
};

/// A node without children. It starts as a root, and is given these parents in turn.
struct Leaf {
    std::uint32_t node, first_parent, second_parent;
};

/// Whole trees that are destroyed, children first, and then created again, parents first.
struct Wave {
    std::vector<std::uint32_t> destroyed, created;
};

struct Script;

/// The same input for every contender. Nodes are in depth-first order, unless the scene is `shuffled`.
struct Scene {
    std::vector<std::int32_t> parents;
    std::array<std::vector<Trs>, 2>
        frames;                            ///< Two sets of local transforms. The scene starts with the first.
    std::size_t character_size = 0;        ///< The number of nodes in each character of a crowd.
    std::vector<glm::mat4> inverse_binds;  ///< Of one character, if it is skinned.
    std::vector<Moves> moves;
    std::vector<Accesses> accesses;
    std::vector<std::uint32_t> subjects;  ///< The nodes that the workload calls or edits, in that order.
    std::array<Arguments, 2> arguments;
    std::vector<Leaf> leaves;              ///< The last nodes, shuffled.
    std::vector<Wave> churn;               ///< Edits that are applied before the timing starts.
    std::size_t turns = 0, tip = 0;        ///< The first `turns` joints are turned, and `tip` is read.
    std::shared_ptr<const Script> script;  ///< What the whole frame plays.

    std::size_t size() const { return parents.size(); }

    bool has_uniform_scales() const;

    template <class Local>
    std::array<std::vector<Local>, 2> frames_as() const {
        std::array<std::vector<Local>, 2> converted;
        for (std::size_t frame = 0; frame < 2; ++frame) {
            converted[frame].reserve(size());
            for (const Trs& trs : frames[frame]) converted[frame].push_back(trs.as<Local>());
        }
        return converted;
    }
};

/// For each node of a forest in depth-first order, the index after its last descendant.
std::vector<std::uint32_t> subtree_ends(const std::vector<std::int32_t>& parents);

/// The numbers below `count`, in a random order that is the same on each call.
std::vector<std::uint32_t> random_order(std::size_t count);

/// A humanoid of 64 joints in 11 levels, with fingers. Its tip is a hand, below seven joints.
Scene humanoid();

/// One chain of `length` nodes.
Scene chain(std::size_t length);

/// `count` copies of a character.
Scene crowd(const Scene& character, std::size_t count);

/// The same crowd with inverse bind matrices.
Scene skinned(Scene crowd);

/// About `size` nodes in chains of `depth`. A frame writes to each node `writes` times, or with that chance
/// if it is below 1. Then it reads a random share of the nodes.
Scene chains(std::size_t size, std::size_t depth, double writes, double share_read);

/// Random trees of up to 8 levels, in which each frame moves a different `share` of the nodes.
Scene forest(std::size_t size, double share);

/// The same forest and moves, with the nodes created in random order.
Scene shuffled(const Scene& forest);

/// The same scene, with a negative X scale on a tenth of its nodes.
Scene mirrored(Scene scene);

/// The same forest and moves, after its trees were replaced ten times over, about a hundredth at a time.
Scene churned(Scene forest);

/// Half of the nodes form a forest, and the other half are `Scene::leaves`.
Scene forest_with_leaves(std::size_t size);

/// A forest with `count` more leaves, which are its subjects, in random order.
Scene bodies(std::size_t count);

/// `bodies(count)` with these scales on the leaves, and a turned child under each. The children are the
/// subjects.
Scene scaled_pairs(std::size_t count, const glm::vec3& parent_scale, const glm::vec3& child_scale);

/// A forest in which every node is a subject, in random order.
Scene nested_bodies(std::size_t count);

}  // namespace bench
