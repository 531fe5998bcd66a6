// A ragdoll's bodies start where the animation left the joints, and are then written back, parents first.
// It holds for a character that is mirrored or stretched, because a node does each conversion.
// Prints: scale (2.0, 2.0, 2.0): the head starts at y = 3.20, and the skin is on its body
// Prints: scale (-1.0, 1.0, 1.0): the head starts at y = 1.60, and the skin is on its body
// Prints: scale (1.0, 1.2, 1.0): the head starts at y = 1.92, and the skin is on its body

#include <cstdio>
#include <optional>
#include <vector>

#include <sloth/character.hpp>

using Character = sloth::Character<float>;
using sloth::Keep;

/// The physics engine's own state, in world space.
struct Body {
    glm::vec3 position;
    glm::quat rotation;
};

/// Where a joint is in the world: a node on that joint is there too.
Body body_at(Character& character, std::size_t joint) {
    sloth::Transform<float> probe;
    probe.attach(character, joint);
    return {probe.world_position(), probe.world_rotation()};
}

/// A node under the joint's parent stands in for the joint, and its world setter finds the locals.
void put_joint_on(const Body& body, Character& character, std::size_t joint) {
    sloth::Pose<float>& pose = character.pose();
    sloth::Transform<float> probe;
    if (const std::int32_t parent = pose.skeleton().parents()[joint]; parent >= 0) {
        probe.attach(character, static_cast<std::size_t>(parent));
    } else {
        probe.set_parent(&character, Keep::local);
    }
    probe.set_local_trs(pose.local(joint));
    probe.set_world_pose(body.position, body.rotation);
    pose.set_local(joint, probe.local_trs());
}

int main() {
    enum Joint { head, neck, chest, hips };  // Files may list children first.
    const std::vector<sloth::Trs<float>> rest{{{0, 0.1F, 0}}, {{0, 0.2F, 0}}, {{0, 0.3F, 0}}, {{0, 1, 0}}};
    sloth::Skeleton<float> skeleton;
    if (skeleton.assign({neck, chest, hips, -1}, std::vector(4, glm::mat4(1)), rest) != sloth::Status::ok)
        return 1;

    for (const glm::vec3 scale : {glm::vec3(2), glm::vec3(-1, 1, 1), glm::vec3(1, 1.2F, 1)}) {
        Character character{sloth::Pose(skeleton)};
        character.set_local_trs({.position = {5, 0, 0}, .scale = scale});

        // A joint without a body, such as the neck, keeps its locals and follows its parent.
        std::vector<std::optional<Body>> bodies(skeleton.size());
        for (const Joint joint : {hips, chest, head}) bodies[joint] = body_at(character, joint);
        const float height = bodies[head].value().position.y;

        // This stands in for the simulation: the character topples sideways by 50 degrees.
        const glm::quat fall = glm::angleAxis(glm::radians(-50.0F), glm::vec3(0, 0, 1));
        for (std::optional<Body>& body : bodies)
            if (body) *body = {fall * body->position, fall * body->rotation};

        // In any other order, a parent that is set later would carry its children off their bodies.
        for (const std::uint32_t joint : skeleton.order())
            if (const std::optional<Body>& body = bodies[joint]) put_joint_on(*body, character, joint);

        // The skin is drawn with this matrix. Its origin and its up axis have to be the body's.
        const glm::mat4 skin = character.world_matrix() * character.pose().model_matrix(head);
        const Body& body = bodies[head].value();
        const bool is_on =
            glm::distance(glm::vec3(skin[3]), body.position) < 1e-4F &&
            glm::distance(glm::normalize(glm::vec3(skin[1])), body.rotation * glm::vec3(0, 1, 0)) < 1e-4F;
        std::printf("scale (%.1f, %.1f, %.1f): the head starts at y = %.2f, and the skin is %s its body\n",
                    scale.x, scale.y, scale.z, height, is_on ? "on" : "off");
    }
}
