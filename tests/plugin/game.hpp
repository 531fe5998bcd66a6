#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#include <sloth/sloth.hpp>

inline void require(bool condition, const char* what) {
    if (condition) return;
    std::fprintf(stderr, "failed: %s\n", what);
    std::abort();
}

inline void require(sloth::Status status) { require(status == sloth::Status::ok, sloth::to_string(status)); }

/// The part of a game that a rollback restores.
struct State {
    sloth::Hierarchy<float> world;
    sloth::NodeId knight, sword;

    sloth::Pose<float>& pose() { return *world[knight].pose(); }
};

/// The host constructs all of this, empty, and the plugin fills it.
struct Game {
    using Node = sloth::Transform<float>;

    sloth::Skeleton<float> skeleton;
    State state, saved, level;
    sloth::MotionHistory<sloth::Hierarchy<float>> history, saved_history;
    std::vector<glm::mat4> buffer;

    sloth::Character<float> archer;
    Node hand, head, bow;
    sloth::ChangeTracker<Node> tracker;
    sloth::MotionHistory<Node> node_history;
};

/// What the plugin exports as `set_up`.
using SetUp = void(Game&);
