// The node as an EnTT component. The pool moves nodes as entities come and go, and every link follows.
// Prints: the ship has 1 turret, at x = 102

#include <cstdio>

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

    int turrets = 0;
    for (const Transform& child : registry.get<Transform>(ship).children())
        turrets += registry.all_of<Turret>(static_cast<entt::entity>(child.user_data())) ? 1 : 0;
    std::printf("the ship has %d turret, at x = %.0f\n", turrets,
                registry.get<Transform>(turret).world_position().x);
}
