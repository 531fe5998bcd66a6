#pragma once

// The input of the whole frame: a level, and what a game does to it in each tick.

#include "scene.hpp"

namespace bench {

/// A new local position and rotation for one node.
struct Write {
    std::uint32_t node;
    glm::vec3 position;
    glm::quat rotation;
};

struct Tick {
    std::vector<Write> writes;
    std::vector<glm::vec3> body_positions;  ///< In world space, as are the rotations.
    std::vector<glm::quat> body_rotations;
    std::vector<Trs> joint_locals;  ///< For every joint of every character.
};

/// The scene's last nodes are the characters. Each is a root, and is followed by the sword in its hand.
struct Script {
    static constexpr std::size_t cycle = 8;

    std::array<Tick, cycle> ticks;      ///< These are played in a loop.
    std::vector<std::uint32_t> bodies;  ///< In random order. No node above a body ever moves.
    std::vector<std::int32_t> joint_parents;
    std::size_t hand = 0;  ///< The joints from 0 to this one form a chain.
    std::size_t characters = 0, first_character = 0;

    std::size_t joints() const { return joint_parents.size(); }
    std::size_t node_of(std::size_t character) const { return first_character + 2 * character; }
    std::size_t sword_of(std::size_t character) const { return node_of(character) + 1; }
};

/// A forest of `size` nodes in all, with its script. A tick writes to 5% of the nodes, of which a few start
/// and stop, moves up to `body_count` physics bodies, and animates `character_count` humanoids.
Scene scripted_level(std::size_t size, std::size_t body_count, std::size_t character_count);

}  // namespace bench
