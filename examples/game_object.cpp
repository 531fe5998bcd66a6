// An engine's own object holds a node, and a first-person camera is two of them: a body and a head.
// Prints: the player's head is at -2.0 1.7 -3.5, looking down by 89 degrees

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>

#include <sloth/transform.hpp>

using Transform = sloth::Transform<float>;

class GameObject {
public:
    explicit GameObject(std::string object_name) : name(std::move(object_name)) {
        transform.set_user_data(reinterpret_cast<std::uintptr_t>(this));
    }

    // The node could move, but the address in its user data would not follow.
    GameObject(GameObject&&) = delete;

    static const GameObject& owner_of(const Transform& node) {
        return *reinterpret_cast<const GameObject*>(static_cast<std::uintptr_t>(node.user_data()));
    }

    std::string name;
    Transform transform;
};

/// Angles read back as typed, so they can be added to and clamped with no copy kept beside the node.
void look(Transform& body, Transform& head, glm::vec2 mouse) {
    body.set_local_euler_degrees({0, body.local_euler_degrees().y - mouse.x, 0});
    head.set_local_euler_degrees({std::clamp(head.local_euler_degrees().x - mouse.y, -89.0F, 89.0F), 0, 0});
}

int main() {
    GameObject player("player"), head("head");
    player.transform.add_child(head.transform);
    head.transform.set_local_position({0, 1.7F, 0});

    look(player.transform, head.transform, {-30, 200});
    player.transform.translate(4.0F * player.transform.forward(), sloth::Space::world);

    const glm::vec3 eye = glm::inverse(head.transform.view_matrix())[3];
    std::printf("the %s's %s is at %.1f %.1f %.1f, looking down by %.0f degrees\n",
                GameObject::owner_of(head.transform.root()).name.c_str(), head.name.c_str(), eye.x, eye.y,
                eye.z, -head.transform.local_euler_degrees().x);
}
