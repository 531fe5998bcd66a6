// Hot reloading: what the host constructed goes on working after the plugin that filled it is unloaded.

#include <dlfcn.h>

#include "game.hpp"

namespace {

void run_plugin_and_unload(const char* path, Game& game) {
    void* const plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    require(plugin != nullptr, "the plugin loads");
    void* const set_up = dlsym(plugin, "set_up");
    require(set_up != nullptr, "the plugin exports set_up");
    reinterpret_cast<SetUp*>(set_up)(game);

    Dl_info place;
    require(dladdr(set_up, &place) != 0 && dlclose(plugin) == 0, "the plugin closes");
    require(dladdr(set_up, &place) == 0, "the plugin's code is unmapped");
}

void lift_the_sword(State& state, float height) {
    require(state.pose().set_local_position(1, {0, height, 0}));
    require(state.world[state.sword].world_position() == glm::vec3(10, height, 0), "the sword follows");
}

void play(Game& game) {
    State& state = game.state;
    lift_the_sword(state, 4);
    lift_the_sword(game.level, 5);
    game.archer.pose() = state.pose();
    require(game.bow.world_position() == glm::vec3(20, 4, 0), "the bow follows");

    require(state.world.drain_into(0, game.buffer));
    require(game.buffer[state.sword.slot()][3].y == 4, "the buffer follows");
    int reported = 0;
    require(game.tracker.drain(0, [&](std::uint32_t, Game::Node&) { ++reported; }));
    require(reported == 2, "the tracker reports the bow and the head");

    game.history.capture(state.world);
    game.node_history.capture(game.tracker);
    require(game.history.interpolate(state.world, state.sword, 0.5F)[3].y == 2, "the sword is drawn halfway");
    require(game.node_history.interpolate(game.tracker, game.bow, 0.5F)[3].y == 2,
            "the bow is drawn halfway");

    state = game.saved;
    game.archer.pose() = state.pose();
    require(game.bow.world_position().y == 0, "a rollback takes the bow back");
    lift_the_sword(state, 6);

    game.head = Game::Node();
    game.level.pose() = sloth::Pose<float>();
    require(game.level.world[game.level.sword].world_position().y == 5, "the sword outlasts its pose");
    require(game.level.world.destroy(game.level.knight));
    require(game.skeleton.assign({-1}));
}

}  // namespace

int main(int count, char** arguments) {
    require(count == 2, "the one argument is the plugin's path");
    Game game;
    for (int load = 0; load < 2; ++load) {
        run_plugin_and_unload(arguments[1], game);
        play(game);
    }
}
