// Attaching to joints, in both trees.

#include "support/scenes.hpp"

#include <optional>

using namespace test;

namespace {

/// Node 0 is a character at x = 10, and node 1 is attached to its joint 1, at y = 2.
template <class Scene>
struct Attached : Scene {
    sloth::Pose<float>* pose = nullptr;

    Attached() : Scene(5, 1) {
        sloth::Skeleton<float> skeleton;
        CHECK(skeleton.assign(std::vector<std::int32_t>{-1, 0, 1}) == Status::ok);
        for (std::size_t i = 0; i < 5; ++i) this->create(i);
        (*this)[0].set_local_position({10, 0, 0});
        this->add_pose(0, sloth::Pose(skeleton));
        (pose = this->pose_of(0))->set_local(1, {{0, 2, 0}});
        CHECK(this->attach(1, 0, 1, Keep::local) == Status::ok);
    }

    double gap_to(std::size_t i, const dvec3& position) { return gap((*this)[i].world_position(), position); }
};

}  // namespace

TEST_CASE_TEMPLATE("re-attaching with Keep::world stays in place", Scene, EACH_SCENE) {
    Attached<Scene> scene;
    scene.detach(1);
    CHECK(scene.attach(1, 0, 1, Keep::world) == Status::ok);
    CHECK(scene.gap_to(1, {10, 2, 0}) == 0);
    scene.pose->set_local(0, {.rotation = roll(90)});
    CHECK(scene.gap_to(1, {8, 0, 0}) < 1e-6);

    scene.pose->set_local(0, {});
    scene.detach(1);
    scene.attach(1, 0, 1, Keep::local);
    CHECK(scene.gap_to(1, {10, 4, 0}) == 0);
}

TEST_CASE_TEMPLATE("a refused joint changes nothing", Scene, EACH_SCENE) {
    Attached<Scene> scene;
    scene.pose->set_local(2, {.scale = {1, 0, 1}});
    for (const std::size_t i : {2U, 3U}) scene.add_pose(i, *scene.pose);
    scene[1].add_child(scene[3]);
    CHECK(scene.attach(1, 2, 3, Keep::world) == Status::bad_index);
    CHECK(scene.attach(1, 3, 0, Keep::world) == Status::cycle);
    CHECK(scene.attach(2, 2, 0, Keep::local) == Status::cycle);
    CHECK(scene.attach(1, 2, 2, Keep::world) == Status::singular_parent);
    CHECK((scene.joint(1) == 1 && scene[1].parent() == scene.handle(0)));
    CHECK(scene.gap_to(3, {10, 2, 0}) == 0);
}

TEST_CASE_TEMPLATE("a node that leaves a flat joint stays singular", Scene, EACH_SCENE) {
    for (const float angle : {30.0F, 47.0F, 89.0F}) {
        Attached<Scene> scene;
        scene.pose->set_local(0, {.rotation = yaw(20) * pitch(35), .scale = {1, 0, 1}});
        scene.pose->set_local(1, {.rotation = roll(angle)});
        scene[1].set_local_rotation(roll(-angle));
        scene.remove_pose(0);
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
    scene.remove_pose(0);
    CHECK(scene.gap_to(1, {1.5e11 + 0.125, 2, 0}) == 0);
}
