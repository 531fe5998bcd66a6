// Makes every call that might leave a pointer to its code in the host's objects.

#include "game.hpp"

namespace {

using sloth::Keep;

/// A knight at x = 10 holds a sword on joint 1.
void build(State& state, const sloth::Skeleton<float>& skeleton) {
    state.world.clear();
    state.knight = state.world.create();
    state.sword = state.world.create();
    require(state.world[state.knight].set_local_position({10, 0, 0}));
    state.world[state.knight].add_pose(sloth::Pose<float>(skeleton));
    require(state.world[state.sword].attach(state.knight, 1, Keep::local));
    require(state.world[state.world.clone_subtree(state.knight)].set_local_euler_degrees({0, 90, 0}));
}

/// An archer at x = 20 holds a bow on the same joint.
void build_nodes(Game& game) {
    game.archer = sloth::Character<float>(game.state.pose());
    require(game.archer.set_local_position({20, 0, 0}));
    Game::Node hand;
    require(hand.attach(game.archer, 1));
    game.hand = std::move(hand);
    require(game.hand.add_child(game.bow));
    require(game.bow.set_local_trs({}));
    require(game.head.attach(game.archer, 2));

    game.tracker = sloth::ChangeTracker<Game::Node>();
    game.tracker.track(game.bow);
    game.tracker.track(game.head);
}

void draw(Game& game) {
    game.history.capture(game.state.world);
    game.history.begin_frame(0.5F);
    require(game.history.drain_drawn(0, [](std::uint32_t, const sloth::Motion<float>&) {}));
    game.saved_history = game.history;
    game.node_history.capture(game.tracker);

    game.buffer.resize(game.state.world.slot_count());
    require(game.state.world.drain_into(0, game.buffer));
    require(game.state.world.drain(1, [](std::uint32_t, const glm::mat4&) {}));
    require(game.tracker.drain(0, [](std::uint32_t, Game::Node&) {}));
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void set_up(Game& game) {
    require(game.skeleton.assign({-1, 0, 1}));
    build(game.state, game.skeleton);
    game.saved = game.state;
    game.state = game.saved;

    State level;
    build(level, game.skeleton);
    game.level = std::move(level);

    build_nodes(game);
    draw(game);
}
