// A character's joints are packed in a Pose. Its sword is an ordinary node, on a socket in the hand.
// Prints: held at y = 2.1, and dropped at y = 2.1

#include <array>
#include <cstdio>

#include <sloth/socket.hpp>

int main() {
    enum Joint { hips, shoulder, hand };
    const std::array<std::int32_t, 3> parents = {-1, hips, shoulder};
    sloth::Skeleton<float> skeleton;
    if (skeleton.assign(parents) != sloth::Status::ok) return 1;

    sloth::Pose<float> pose(skeleton);
    pose.set_local(hips, {.position = {0, 1, 0}});
    pose.set_local(hand, {.position = {0.6F, 0, 0}});

    sloth::Transform<float> character, sword;
    sloth::Socket<float> grip;
    grip.attach(character, pose, hand);
    grip.add_child(sword);

    pose.set_local(shoulder, {{0, 0.5F, 0}, glm::angleAxis(glm::radians(90.0F), glm::vec3(0, 0, 1))});
    const float held = sword.world_position().y;

    sword.set_parent(nullptr, sloth::Keep::world);
    pose.set_local(shoulder, {});
    std::printf("held at y = %.1f, and dropped at y = %.1f\n", held, sword.world_position().y);

    std::array<glm::mat3x4, 3> palette{};  // For the skinning shader, beside character.world_matrix().
    return pose.write_palette(palette) == sloth::Status::ok ? 0 : 1;
}
