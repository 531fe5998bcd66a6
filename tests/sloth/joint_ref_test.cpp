// Attaching to joints, for both storages and for code that knows neither sockets nor poses.

#include "support/scenes.hpp"

#include <optional>

using namespace test;
using sloth::JointRef;

namespace {

/// Node 0 is a character at x = 10, and node 1 is attached to its joint 1, at y = 2.
template <class Scene>
struct Attached : Scene {
    std::optional<sloth::Pose<float>> pose;

    Attached() : Scene(5, 1) {
        sloth::Skeleton<float> skeleton;
        CHECK(skeleton.assign(std::vector<std::int32_t>{-1, 0, 1}) == Status::ok);
        pose.emplace(skeleton).set_local(1, {{0, 2, 0}});
        for (std::size_t i = 0; i < 5; ++i) this->create(i);
        (*this)[0].set_local_position({10, 0, 0});
        CHECK(this->attach(1, 0, *pose, 1, Keep::local) == Status::ok);
    }

    double gap_to(std::size_t i, const dvec3& position) { return gap((*this)[i].world_position(), position); }
};

}  // namespace

TEST_CASE_TEMPLATE("re-attaching with Keep::world stays in place", Scene, EACH_SCENE) {
    Attached<Scene> scene;
    scene.detach(1);
    CHECK(scene.attach(1, 0, *scene.pose, 1, Keep::world) == Status::ok);
    CHECK(scene.gap_to(1, {10, 2, 0}) == 0);
    scene.pose->set_local(0, {.rotation = roll(90)});
    CHECK(scene.gap_to(1, {8, 0, 0}) < 1e-6);

    scene.pose->set_local(0, {});
    scene.detach(1);
    scene.attach(1, 0, *scene.pose, 1, Keep::local);
    CHECK(scene.gap_to(1, {10, 4, 0}) == 0);
}

TEST_CASE_TEMPLATE("generic code undoes the unparenting of a node on a joint", Scene, EACH_SCENE) {
    Attached<Scene> scene;
    auto&& node = scene[1];
    const auto parent = node.parent();
    const auto state = node.local_state();
    const JointRef joint = sloth::joint_of(node);
    CHECK((joint.pose() == &*scene.pose && !joint.pose<double>() && joint.joint() == 1));
    node.set_parent(scene.handle(none), Keep::world);
    CHECK((!sloth::joint_of(node) && !sloth::joint_of(scene[0])));

    node.set_parent(parent, Keep::local);
    CHECK(sloth::set_joint(node, joint, Keep::local) == Status::ok);
    node.set_local_state(state);
    scene.pose->set_local(0, {{0, 0, 5}});
    CHECK(scene.gap_to(1, {10, 2, 5}) == 0);

    CHECK(sloth::set_joint(node, {}, Keep::local) == Status::ok);
    CHECK(scene.gap_to(1, {10, 0, 0}) == 0);
}

TEST_CASE_TEMPLATE("a clone of a character gets its joints from generic code", Scene, EACH_SCENE) {
    Attached<Scene> scene;
    if constexpr (Scene::is_hierarchy) {
        scene.world.clone_subtree(
            scene[0], [&](sloth::NodeId from, sloth::NodeId to) { scene.nodes[from.slot() + 3] = to; });
    } else {
        scene[0].clone_subtree(
            [&](const Node& from) -> Node& { return scene[scene.world.slot_of(from) + 3]; });
    }
    CHECK(!sloth::joint_of(scene[4]));
    sloth::Pose<float> own_pose = *scene.pose;
    CHECK(sloth::set_joint(scene[4], {own_pose, sloth::joint_of(scene[1]).joint()}, Keep::local) ==
          Status::ok);
    own_pose.set_local(0, {{0, 0, 5}});
    CHECK(scene.gap_to(4, {10, 2, 5}) + scene.gap_to(1, {10, 2, 0}) == 0);
}

TEST_CASE_TEMPLATE("a refused joint changes nothing", Scene, EACH_SCENE) {
    Attached<Scene> scene;
    auto& pose = *scene.pose;
    pose.set_local(2, {.scale = {1, 0, 1}});
    scene[1].add_child(scene[3]);
    CHECK(scene.attach(1, 2, pose, 3, Keep::world) == Status::bad_index);
    CHECK(scene.attach(1, 3, pose, 0, Keep::world) == Status::cycle);
    CHECK(scene.attach(1, 1, pose, 0, Keep::local) == Status::cycle);
    CHECK(scene.attach(1, 2, pose, 2, Keep::world) == Status::singular_parent);
    CHECK(sloth::set_joint(scene[2], {pose, 0}, Keep::local) == sloth::Status::no_parent);
    if (!Scene::can_attach(3))
        CHECK(sloth::set_joint(scene[3], {pose, 0}, Keep::local) == sloth::Status::not_socket);
    CHECK(sloth::set_joint(scene[3], {}, Keep::world) == Status::ok);
    CHECK((sloth::joint_of(scene[1]) == JointRef(pose, 1) && scene[1].parent() == scene.handle(0)));
    CHECK(scene.gap_to(3, {10, 2, 0}) == 0);
}

TEST_CASE_TEMPLATE("a node that leaves a flat joint stays singular", Scene, EACH_SCENE) {
    for (const float angle : {30.0F, 47.0F, 89.0F}) {
        Attached<Scene> scene;
        scene.pose->set_local(0, {.rotation = yaw(20) * pitch(35), .scale = {1, 0, 1}});
        scene.pose->set_local(1, {.rotation = roll(angle)});
        scene[1].set_local_rotation(roll(-angle));
        scene.pose.reset();
        CHECK(!scene[1].is_invertible());
    }
}

TEST_CASE_TEMPLATE("a node on a joint that is too thin is singular", Scene, EACH_SCENE) {
    for (const float angle : {30.0F, 47.0F, 60.0F}) {
        Attached<Scene> scene;
        scene.pose->set_local(0, {.scale = {1, 1e-9F, 1}});
        scene.pose->set_local(1, {.rotation = roll(angle)});
        scene[1].set_local_rotation(roll(-angle));
        CHECK(!scene[1].is_invertible());
    }
}

TEST_CASE("a node in double follows a pose in float, a long way out") {
    Attached<TrackedScene<BlenderDouble>> scene;
    scene[0].set_local_position({1.5e11, 0, 0});
    scene.pose->set_local(0, {{0.125, 0, 0}});
    CHECK(scene.gap_to(1, {1.5e11 + 0.125, 2, 0}) == 0);
    CHECK(!static_cast<const sloth::Socket<double, sloth::RightHandedZUp>&>(scene[1]).pose());
    scene.pose.reset();
    CHECK(scene.gap_to(1, {1.5e11 + 0.125, 2, 0}) == 0);
}
