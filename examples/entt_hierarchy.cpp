// A Hierarchy as the transforms of an EnTT registry, written and updated from oneTBB's jobs.
// Prints: 20000 turrets moved, the last to x = 9999, y = 2; then 3 nodes fewer

#include <cstdio>
#include <vector>

#include <tbb/parallel_for.h>
#include <entt/entity/registry.hpp>
#include <sloth/hierarchy.hpp>

using World = sloth::Hierarchy<float>;
using sloth::NodeId;  // The component. It is 8 plain bytes, so the pool may move it freely.

struct Velocity {
    glm::vec3 value;
};

void destroy_node(World& world, entt::registry& registry, entt::entity entity) {
    world.destroy(registry.get<NodeId>(entity));
}

int main() {
    World world;
    entt::registry registry;
    registry.on_destroy<NodeId>().connect<&destroy_node>(world);

    std::vector<entt::entity> owner;  // By slot: the way back from a node.
    const auto spawn = [&](NodeId parent) {
        const entt::entity entity = registry.create();
        const NodeId node = registry.emplace<NodeId>(entity, world.create(parent));
        owner.resize(world.slot_count());
        owner[node.slot()] = entity;
        return node;
    };
    NodeId ship, turret;
    for (int i = 0; i < 10000; ++i) {
        ship = spawn({});
        registry.emplace<Velocity>(owner[ship.slot()], glm::vec3(i, 0, 0));
        for (const float height : {1.0F, 2.0F})
            world[turret = spawn(ship)].set_local_position({0, height, 0});
    }

    // Jobs may set the locals of different nodes, related or not. They must read no world value meanwhile.
    const auto movers = registry.view<const NodeId, const Velocity>();
    const std::vector<entt::entity> list(movers.begin(), movers.end());
    tbb::parallel_for(std::size_t{0}, list.size(), [&](std::size_t i) {
        const auto [id, velocity] = movers.get(list[i]);
        world[id].set_local_position(world[id].local_position() + velocity.value);
    });
    world.resolve([](std::size_t count, const auto& job) { tbb::parallel_for(std::size_t{0}, count, job); });

    int turrets = 0;
    world.drain(0, [&](std::uint32_t slot, const glm::mat4&) {
        turrets += registry.all_of<Velocity>(owner[slot]) ? 0 : 1;
    });
    const glm::vec3 last = world[turret].world_position();

    const std::size_t before = world.size();
    for (const NodeId child : world[ship].children()) registry.destroy(owner[child.slot()]);
    registry.destroy(owner[ship.slot()]);
    std::printf("%d turrets moved, the last to x = %.0f, y = %.0f; then %zu nodes fewer\n", turrets, last.x,
                last.y, before - world.size());
}
