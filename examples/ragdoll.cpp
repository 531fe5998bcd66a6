// A ragdoll's bodies start where the animation left the joints, and are then written back, parents first.
// Prints: the head's body starts at y = 3.2
// Prints: the head lies at (6.2, 0.1, 0.0)

#include <cstdio>
#include <optional>
#include <vector>

#include <sloth/pose.hpp>
#include <sloth/transform.hpp>

// The physics engine's own state, in world space.
struct Body {
    glm::vec3 position;
    glm::quat rotation;
};

int main() {
    enum Joint { head, neck, chest, hips };  // Files may list children first.
    const std::vector<sloth::Trs<float>> rest{{{0, 0.1F, 0}}, {{0, 0.2F, 0}}, {{0, 0.3F, 0}}, {{0, 1, 0}}};
    sloth::Skeleton<float> skeleton;
    if (skeleton.assign({neck, chest, hips, -1}, std::vector(4, glm::mat4(1)), rest) != sloth::Status::ok)
        return 1;
    sloth::Pose<float> pose(skeleton);

    sloth::Transform<float> character;
    character.set_local_trs({.position = {5, 0, 0}, .scale = {2, 2, 2}});

    // A joint without a body, such as the neck, keeps its locals and follows its parent.
    std::vector<std::optional<Body>> bodies(skeleton.size());
    for (const Joint joint : {hips, chest, head})
        bodies[joint] = Body{character.transform_point(pose.model_position(joint)),
                             character.world_rotation() * pose.model_rotation(joint)};
    std::printf("the head's body starts at y = %.1f\n", bodies[head].value().position.y);

    // Stands in for the simulation: the character falls on its side.
    const glm::quat fall = glm::angleAxis(glm::radians(-90.0F), glm::vec3(0, 0, 1));
    for (std::optional<Body>& body : bodies)
        if (body) *body = {glm::vec3(3 + body->position.y, 0.1F, 0), fall * body->rotation};

    // In any other order, a parent that is set later would carry its children off their bodies.
    const glm::quat to_model = glm::conjugate(character.world_rotation());
    for (const std::uint32_t joint : skeleton.order())
        if (const std::optional<Body>& body = bodies[joint])
            pose.set_model_pose(joint, character.inverse_transform_point(body->position),
                                to_model * body->rotation);

    const glm::vec3 at = character.transform_point(pose.model_position(head));
    std::printf("the head lies at (%.1f, %.1f, %.1f)\n", at.x, at.y, at.z);
}
