// The node as an EnTT component. The pool moves nodes as entities come and go, and every link follows.
// Prints: the ship at x = 100 has 1 turret, at x = 102

#include <cstdio>
#include <thread>

#include <entt/entity/registry.hpp>
#include <sloth/change_tracker.hpp>

using Transform = sloth::Transform<float>;
using Tracker = sloth::ChangeTracker<Transform>;

struct Turret {};

entt::entity spawn(entt::registry& registry, Tracker& tracker, const glm::vec3& position) {
    const entt::entity entity = registry.create();
    Transform& node = registry.emplace<Transform>(entity);
    node.set_local_position(position);
    node.set_user_data(entt::to_integral(entity));
    tracker.track(node);
    return entity;
}

int main() {
    Tracker tracker;
    entt::registry registry;
    const entt::entity debris = spawn(registry, tracker, {0, 0, 0});
    const entt::entity turret = spawn(registry, tracker, {2, 0, 0});
    const entt::entity ship = spawn(registry, tracker, {0, 0, 0});
    registry.emplace<Turret>(turret);
    registry.get<Transform>(ship).add_child(registry.get<Transform>(turret));

    registry.destroy(debris);  // The ship's node moves into the gap.
    registry.get<Transform>(ship).translate({100, 0, 0});

    // WARNING: reading a dirty node writes its cache. Systems that take const Transforms look safe to run
    // side by side, and are not until this call.
    tracker.resolve();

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
