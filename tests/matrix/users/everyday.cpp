// Small uses of the library, for the optimiser to find warnings in. They come from what it sees after
// inlining: a known size, a null pointer, an empty container. So each use is a function of its own, with
// constants in it.

#include <array>
#include <vector>

#include <sloth/sloth.hpp>

using Node = sloth::Transform<float>;
using Trs = sloth::Trs<float>;
using sloth::Status;

bool assign_any_parents(sloth::Skeleton<float>& skeleton, const std::vector<std::int32_t>& parents) {
    return skeleton.assign(parents) == Status::ok;
}

bool assign_two_joints() {
    sloth::Skeleton<double> skeleton;
    return skeleton.assign(std::vector<std::int32_t>{-1, 0}) == Status::ok;
}

bool use_an_empty_pose() {
    sloth::Pose<float> pose;
    const sloth::Pose<float> copy = pose;
    return pose.set_locals({}) == Status::ok && copy.model_matrices().empty();
}

bool hold_a_sword(const sloth::Skeleton<float>& skeleton) {
    sloth::Character<float> character{sloth::Pose(skeleton)};
    sloth::Pose<float>& pose = character.pose();
    Node hand, sword;
    hand.attach(character, 1);
    hand.add_child(sword);
    pose.set_locals(std::array<Trs, 2>{{{.position = {0, 1, 0}}, {.position = {0, 1, 0}}}});
    std::array<glm::mat3x4, 2> palette{};
    return pose.write_palette(palette) == Status::ok && sword.world_position().y == 2;
}

bool blend_one_joint() {
    const std::array<Trs, 1> from{}, to{{{.position = {4, 0, 0}}}};
    std::array<Trs, 1> out;
    sloth::cross_fade(from, sloth::Layer{to, 0.5F}, out);
    sloth::mix_layers({{from}, {out}}, out);
    sloth::add_layer(out, sloth::Layer{to});
    return out[0].position.x == 5;
}

bool move_local_nodes() {
    Node parent, child;
    parent.add_child(child);
    Node moved = std::move(parent);
    moved.set_local_euler_degrees({0, 90, 0});
    child.look_at({1, 2, 3});
    child.set_world_position({0, 3, 0});
    child.set_parent(nullptr, sloth::Keep::world);
    return child.world_position().y > 2.9F;
}

bool follow_a_node() {
    std::vector<Node> nodes(1);
    sloth::ChangeTracker<Node> tracker;
    sloth::MotionHistory<Node> history;
    const std::uint32_t slot = tracker.track(nodes[0]);
    history.capture(tracker);
    nodes.resize(3);
    nodes[0].translate({2, 0, 0});
    history.capture(tracker);
    return history.motion(slot).interpolate(0.5F)[3].x == 1;
}

bool upload_a_small_world() {
    sloth::Hierarchy<float> world;
    const sloth::NodeId ship = world.create(), turret = world.create(ship);
    world[ship].set_local_position({0, 2, 0});
    world[sloth::NodeId{}].set_local_position({0, 5, 0});
    world.destroy(ship);
    std::vector<glm::mat4> mapped(world.slot_count());
    world.drain(0, [&](std::uint32_t slot, const glm::mat4& matrix) { mapped[slot] = matrix; });
    return world.drain_into(1, mapped) == Status::ok && mapped[turret.slot()][3].y == 2;
}

bool stream_in_and_roll_back() {
    sloth::Hierarchy<double> prefabs, world;
    const sloth::NodeId crate = world.clone_subtree(prefabs[prefabs.create()]);
    const glm::dvec3 place(1e9, 0, 0);
    const glm::dquat upright = sloth::Trs<double>{}.rotation;
    world.set_world_poses({&crate, 1}, {&place, 1}, {&upright, 1});
    const sloth::Hierarchy<double> saved = world;
    world.clear();
    world = saved;
    std::array<glm::mat3x4, 1> rows{};
    return world.drain_into(0, rows, {1e9 - 2, 0, 0}) == Status::ok && rows[0][0].w == 2;
}

bool draw_a_frame() {
    sloth::Hierarchy<float> world;
    sloth::MotionHistory<sloth::Hierarchy<float>> history;
    const sloth::NodeId ball = world.create();
    history.capture(world);
    world[ball].translate({2, 0, 0});
    history.capture(world);
    history.begin_frame(0.5F);
    float x = 0;
    history.drain_drawn(0, [&](std::uint32_t, const sloth::Motion<float>& drawn) { x = drawn.current[3].x; });
    return x == 1;
}

bool skin_and_bound_one_joint(const sloth::Skeleton<float>& skeleton) {
    const sloth::Pose<float> pose(skeleton);
    const std::array<std::uint32_t, 1> joints{1};
    const std::array<glm::mat4, 1> binds{glm::mat4(1)};
    const std::array<sloth::Aabb<float>, 2> boxes{{{{0, 0, 0}, {1, 2, 3}}}};
    std::array<glm::mat4, 2> palette{};
    return skeleton.write_palette(pose.locals(), palette) == Status::ok &&
           pose.write_palette(sloth::Skin<float>{joints, binds}, palette) == Status::ok &&
           pose.bounds(boxes).max.z == 3;
}

bool reach_for_a_point() {
    sloth::Skeleton<float> skeleton;
    if (skeleton.assign({-1, 0, 1}) != Status::ok) return false;
    sloth::Pose<float> arm(skeleton);
    arm.set_local_position(1, {0, 1, 0});
    arm.set_local_position(2, {0, 1, 0});
    sloth::solve_two_bone(arm, 0, 1, 2, {.target = {1, 0, 0}, .pole = {0, 1, 0}});
    return arm.model_position(2).x > 0.99F;
}

int main() {
    sloth::Skeleton<float> skeleton;
    const bool right = assign_any_parents(skeleton, {-1, 0}) && assign_two_joints() && use_an_empty_pose() &&
                       hold_a_sword(skeleton) && blend_one_joint() && move_local_nodes() && follow_a_node() &&
                       upload_a_small_world() && stream_in_and_roll_back() && draw_a_frame() &&
                       skin_and_bound_one_joint(skeleton) && reach_for_a_point();
    return right ? 0 : 1;
}
