// Inverse kinematics after the clip: the feet find uneven ground, and the head looks at something.
// Prints: ankles at y = -0.05 and 0.25, and the head turned by 60 degrees

#include <algorithm>
#include <array>
#include <cstdio>

#include <sloth/ik.hpp>

enum Joint { hips, head, left_thigh, left_knee, left_ankle, right_thigh, right_knee, right_ankle };

struct Leg {
    Joint thigh, knee, ankle;
};
constexpr std::array<Leg, 2> legs = {
    {{left_thigh, left_knee, left_ankle}, {right_thigh, right_knee, right_ankle}}};

// A game would cast a ray. Here the ground is a step, which the character straddles.
float ground_below(const glm::vec3& world) { return world.z > 0 ? 0.15F : -0.15F; }

// Stands in for a clip. The model faces +Z, as in glTF, and its ankles are 0.1 above a level floor.
void animate(sloth::Pose<float>& pose) {
    pose.set_local(hips, {.position = {0, 1, 0}});
    pose.set_local(head, {.position = {0, 0.7F, 0}});
    for (const Leg& leg : legs) {
        pose.set_local(leg.thigh, {.position = {leg.thigh == left_thigh ? 0.1F : -0.1F, 0, 0}});
        pose.set_local(leg.knee, {.position = {0, -0.45F, 0}});
        pose.set_local(leg.ankle, {.position = {0, -0.45F, 0}});
    }
}

bool plant_feet(sloth::Pose<float>& pose, const sloth::Transform<float>& character) {
    // Each ankle keeps the height above the ground that the clip gave it, so a lifted foot stays lifted.
    std::array<glm::vec3, 2> targets{};
    float drop = 0;
    for (std::size_t i = 0; i < legs.size(); ++i) {
        const glm::vec3 ankle = pose.model_position(legs[i].ankle);
        glm::vec3 world = character.transform_point(ankle);
        world.y += ground_below(world) - character.world_position().y;
        targets[i] = character.inverse_transform_point(world);
        drop = std::max(drop, ankle.y - targets[i].y);
    }

    // A leg cannot grow, so the hips come down for the lower foot.
    pose.set_model_position(hips, pose.model_position(hips) - glm::vec3(0, drop, 0));

    for (std::size_t i = 0; i < legs.size(); ++i) {
        const auto [thigh, knee, ankle] = legs[i];
        const glm::quat sole = pose.model_rotation(ankle);
        const glm::vec3 ahead = pose.model_position(knee) + glm::vec3(0, 0, 1);
        const sloth::Status status = solve_two_bone(
            pose, thigh, knee, ankle, {.target = targets[i], .pole = ahead, .hinge = {1, 0, 0}});
        if (status != sloth::Status::ok) return false;
        pose.set_model_rotation(ankle, sole);  // The foot would otherwise tilt with the shin.
    }
    return true;
}

int main() {
    const std::array<std::int32_t, 8> parents = {-1,        hips, hips,        left_thigh,
                                                 left_knee, hips, right_thigh, right_knee};
    sloth::Skeleton<float> skeleton;
    if (skeleton.assign(parents) != sloth::Status::ok) return 1;
    sloth::Pose<float> pose(skeleton);

    sloth::Transform<float> character;
    character.set_local_position({10, 0, 0});
    character.set_local_euler_degrees({0, 90, 0});

    animate(pose);
    if (!plant_feet(pose, character)) return 1;

    // The bird is off to one side, further round than the neck allows.
    const glm::vec3 bird = character.inverse_transform_point({10, 2, -5});
    if (aim(pose, head, {.target = bird, .axis = {0, 0, 1}, .max_angle = glm::radians(60.0F)}) !=
        sloth::Status::ok)
        return 1;

    const auto height = [&](Joint joint) { return character.transform_point(pose.model_position(joint)).y; };
    std::printf("ankles at y = %.2f and %.2f, and the head turned by %.0f degrees\n", height(left_ankle),
                height(right_ankle), glm::degrees(glm::angle(pose.local(head).rotation)));
}
