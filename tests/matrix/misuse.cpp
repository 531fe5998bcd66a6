// Slips that must not compile, or not without a warning. The compiler has to name each marked line and no
// other.

#include <vector>

#include <sloth/sloth.hpp>

using Node = sloth::Transform<float>;

template <class Any>
concept CanWriteToCopy = requires(Any& node) {
    node.local_position() += glm::vec3(1);
}
|| requires(Any& node) { node.local_position().x = 1; }
|| requires(Any& node) { node.local_rotation() *= node.local_rotation(); }
|| requires(Any& node) { node.local_scale() *= 2.0F; }
|| requires(Any& node) { node.world_position() += glm::vec3(1); };

struct WithFields {
    glm::vec3& local_position();
};

static_assert(CanWriteToCopy<WithFields>);
static_assert(!CanWriteToCopy<Node> && !CanWriteToCopy<sloth::NodeRef<float>>);

void write_to_a_copy(sloth::Pose<float>& pose) {
    pose.local_position(0) += glm::vec3(1);  // refused
}

void write_to_a_direction(Node& node, sloth::NodeRef<float> reference) {
    node.forward() += glm::vec3(1);  // refused
    reference.up() *= 2.0F;          // refused
}

void take_angles_for_a_rotation(Node& node, sloth::NodeRef<float> reference, sloth::Pose<float>& pose) {
    const glm::vec3 angles(0, 90, 0);
    static_cast<void>(node.set_local_rotation(angles));          // refused
    static_cast<void>(node.set_world_pose(angles, angles));      // refused
    static_cast<void>(node.rotate(glm::dvec3(0, 90, 0)));        // refused
    static_cast<void>(reference.set_world_rotation(angles));     // refused
    static_cast<void>(reference.rotate_around(angles, angles));  // refused
    static_cast<void>(pose.set_local_rotation(0, angles));       // refused
    static_cast<void>(pose.set_model_rotation(0, angles));       // refused
    static_cast<void>(node.set_local_rotation({1, glm::vec3(0)}));
}

void keep_a_temporary(const std::vector<sloth::Trs<float>>& locals, const std::vector<glm::mat4>& binds) {
    static_cast<void>(sloth::Layer{std::vector(locals)});                  // refused
    static_cast<void>(sloth::Layer{locals, 1, std::vector<float>(3)});     // refused
    static_cast<void>(sloth::Skin{std::vector<std::uint32_t>(3), binds});  // refused
    static_cast<void>(sloth::Layer{std::span(locals).first(0)});
    static_cast<void>(sloth::Layer<float>{{locals.data(), 0}});
}

void lose_a_pose(sloth::Character<float>& hero, Node& plain) {
    const Node sliced(std::move(hero));  // refused
    plain = sloth::Character<float>();   // refused
}

void drop_a_status(Node& node, sloth::Hierarchy<float>& world, sloth::Skeleton<float>& skeleton,
                   const sloth::Pose<float>& pose, const sloth::Skin<float>& skin) {
    std::vector<glm::mat4> matrices;
    std::vector<glm::mat3x4> rows;
    const std::vector<std::int32_t> parents;
    skeleton.assign(parents);                         // refused
    skeleton.assign({-1, 0});                         // refused
    node.set_local_values({});                        // refused
    world[world.create()].set_local_values({});       // refused
    world.drain_into(0, matrices);                    // refused
    world.drain_into(0, rows);                        // refused
    world.drain_into(0, matrices, glm::vec3(0));      // refused
    pose.write_palette(matrices);                     // refused
    pose.write_palette(rows, 0.5F);                   // refused
    pose.write_palette(skin, matrices);               // refused
    skeleton.write_palette(pose.locals(), matrices);  // refused
    node.set_local_position({1, 2, 3});               // refused on request
}

void round_a_double_world(sloth::Hierarchy<double>& world) {
    static_cast<void>(world.drain(0, [](std::uint32_t, const glm::dmat4&) {}));
    static_cast<void>(world.drain(0, [](std::uint32_t, const glm::mat4&) {}));  // refused
}
