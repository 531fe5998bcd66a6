// The node as an EnTT component. The pool moves nodes as entities come and go, and every link follows.
// Prints: the ship at x = 100 has 1 turret, at x = 102

#include <cstdio>
#include <thread>

#include <entt/entity/registry.hpp>
#include <sloth/transform.hpp>

using Transform = sloth::Transform<float>;

struct Turret {};

entt::entity spawn(entt::registry& registry, const glm::vec3& position) {
    const entt::entity entity = registry.create();
    Transform& node = registry.emplace<Transform>(entity);
    node.set_local_position(position);
    node.set_user_data(entt::to_integral(entity));
    return entity;
}

int main() {
    entt::registry registry;
    const entt::entity debris = spawn(registry, {0, 0, 0});
    const entt::entity turret = spawn(registry, {2, 0, 0});
    const entt::entity ship = spawn(registry, {0, 0, 0});
    registry.emplace<Turret>(turret);
    registry.get<Transform>(ship).add_child(registry.get<Transform>(turret));

    registry.destroy(debris);  // The ship's node moves into the gap.
    registry.get<Transform>(ship).translate({100, 0, 0});

    // Systems that take const Transforms may run side by side, although both nodes are still dirty.
    const entt::registry& frozen = registry;
    float ship_x = 0;
    std::thread job([&] { ship_x = frozen.get<Transform>(ship).world_position().x; });
    const float turret_x = frozen.get<Transform>(turret).world_position().x;
    job.join();

    int turrets = 0;
    for (const Transform& child : frozen.get<Transform>(ship).children())
        turrets += frozen.all_of<Turret>(static_cast<entt::entity>(child.user_data())) ? 1 : 0;
    std::printf("the ship at x = %.0f has %d turret, at x = %.0f\n", ship_x, turrets, turret_x);
}
