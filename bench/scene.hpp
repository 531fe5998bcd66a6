#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <glm/mat4x4.hpp>
#include <sloth/trs.hpp>

namespace bench {

using Trs = sloth::Trs<float>;

/// The positions that one frame sets, and the nodes that move as a result, in rising order.
struct Moves {
    std::vector<std::uint32_t> nodes;
    std::vector<glm::vec3> positions;
    std::vector<std::uint32_t> changed;
};

/// A root without children, and the parents that it gets in turn.
struct Leaf {
    std::uint32_t node, first_parent, second_parent;
};

/// The same input for every contender. Nodes are in depth-first order.
struct Scene {
    std::vector<std::int32_t> parents;
    std::array<std::vector<Trs>, 2> frames;  ///< Locals for every node. The scene starts with the first.
    std::size_t character_size = 0;          ///< A crowd is copies of its first so many nodes.
    std::vector<Moves> moves;
    std::vector<Leaf> leaves;  ///< The last nodes, shuffled.

    std::size_t size() const { return parents.size(); }

    /// For each node, one past its last descendant.
    std::vector<std::uint32_t> subtree_ends() const;

    bool has_uniform_scales() const;
};

/// A humanoid of 64 joints in 11 levels, with fingers.
Scene humanoid();

/// One chain of `length` nodes.
Scene chain(std::size_t length);

/// `count` copies of a character.
Scene crowd(const Scene& character, std::size_t count);

/// Random trees of up to 8 levels, in which each frame moves a different `share` of the nodes.
Scene forest(std::size_t size, double share);

/// Half a forest, and half loose leaves.
Scene forest_with_leaves(std::size_t size);

}  // namespace bench
