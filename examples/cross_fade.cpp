// A walk fades into a run, while the upper body fades to aiming. Blending works on your own arrays of locals.
// Prints: the leg is at 40 degrees, and the arm at 90

#include <array>
#include <cstdio>
#include <vector>

#include <sloth/blending.hpp>
#include <sloth/pose.hpp>

using Locals = std::vector<sloth::Trs<float>>;
enum Joint { hips, leg, spine, arm, joint_count };

// Stands in for your clip sampler.
Locals sample(float leg_degrees, float arm_degrees) {
    Locals locals(joint_count);
    locals[leg].rotation = glm::angleAxis(glm::radians(leg_degrees), glm::vec3(1, 0, 0));
    locals[arm].rotation = glm::angleAxis(glm::radians(arm_degrees), glm::vec3(1, 0, 0));
    return locals;
}

int main() {
    sloth::Skeleton<float> skeleton;
    if (skeleton.assign({-1, hips, hips, spine}) != sloth::Status::ok) return 1;
    sloth::Pose<float> pose(skeleton);

    std::array<float, joint_count> upper_body{};
    for (const std::uint32_t joint : skeleton.subtree(spine)) upper_body[joint] = 1;
    upper_body[spine] = 0.5F;  // Softens the seam.

    const Locals walk = sample(30, -20), run = sample(70, -50), aiming = sample(0, 90);
    const float running = 0.25F, aim = 1;
    Locals locals(joint_count);
    sloth::cross_fade(walk, sloth::Layer{run, running}, locals);
    sloth::cross_fade(locals, sloth::Layer{aiming, aim, upper_body}, locals);
    if (pose.set_locals(locals) != sloth::Status::ok) return 1;

    const auto degrees = [&](Joint joint) { return glm::degrees(glm::angle(pose.model_rotation(joint))); };
    std::printf("the leg is at %.0f degrees, and the arm at %.0f\n", degrees(leg), degrees(arm));
}
