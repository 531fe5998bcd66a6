// Inputs that transform libraries get wrong, each with its right value.

#include "support/hierarchy_node.hpp"

#include <optional>

#include <sloth/motion.hpp>

using namespace test;

TEST_CASE_TEMPLATE("looking along up gives a unit rotation", N, EACH_STORAGE) {
    for (const float offset : {0.0F, 1e-7F, 1e-6F, 1e-5F}) {
        N node;
        node.set_local_position({2, 9, -4});
        CHECK(node.look_at({2 + offset, 1, -4}) == Status::ok);
        CHECK(glm::length(node.local_rotation()) == doctest::Approx(1).epsilon(1e-6));
        CHECK(gap(node.forward(), {0, -1, 0}) < 1e-5);
    }
}

TEST_CASE_TEMPLATE("looking along up keeps the right axis", N, EACH_STORAGE) {
    N node;
    node.set_local_euler_degrees({45, 90, 0});
    node.look_at({0, -5, 0});
    CHECK(gap(node.right(), {0, 0, -1}) < 1e-6);
}

TEST_CASE_TEMPLATE("looking at oneself is refused", N, EACH_STORAGE) {
    N node;
    node.set_local_trs({{2, 9, -4}, yaw(20)});
    const auto before = node.local_state();
    CHECK(node.look_at({2, 9, -4}) == Status::degenerate);
    CHECK(node.local_state() == before);
}

TEST_CASE_TEMPLATE("typed Euler angles read back, until a quaternion replaces them", N, EACH_STORAGE) {
    N node;
    for (const glm::vec3& typed : {glm::vec3(10, 125, 0), glm::vec3(0, 370, 0)}) {
        node.set_local_euler_degrees(typed);
        CHECK(node.local_euler_degrees() == typed);
    }
    node.set_local_rotation(yaw(90));
    CHECK(gap(node.local_euler_degrees(), {0, 90, 0}) < 1e-4);
}

TEST_CASE("a blend takes the short way") {
    const glm::quat q = turn(70, {0.6F, 0, 0.8F});
    CHECK(gap(sloth::blend<float>({.rotation = q}, {.rotation = -q}, 0.5).rotation, q) < 1e-6);
    const auto half =
        sloth::blend<float>({{2, 0, 0}, yaw(10), {1, 1, 1}}, {{4, 2, 0}, yaw(350), {3, 1, 0}}, 0.5);
    CHECK(gap(half.rotation, yaw(0)) < 1e-6);
    CHECK(gap(half.position, {3, 1, 0}) == 0);
    CHECK(gap(half.scale, {2, 1, 0.5}) == 0);
    CHECK(gap(sloth::blend<float>({}, {.rotation = yaw(120)}, 0.25).rotation, yaw(30)) < 1e-6);
}

TEST_CASE_TEMPLATE("a matrix setter finds rotation and scale", N, EACH_STORAGE) {
    N node;
    CHECK(node.set_local_matrix(glm::mat4(matrix_of<float>({{1, 2, 3}, yaw(50), {2, 3, 4}}))) == Status::ok);
    CHECK(gap(node.local_position(), {1, 2, 3}) == 0);
    CHECK(gap(node.local_rotation(), wxyz(0.9063078F, 0, 0.4226183F, 0)) < 1e-6);
    CHECK(gap(node.local_scale(), {2, 3, 4}) < 2e-6);
    CHECK(gap(node.local_shear(), {0, 0, 0}) == 0);

    node.set_local_matrix(glm::mat4_cast(yaw(120)));
    CHECK(gap(node.local_scale(), {1, 1, 1}) < 1e-6);
}

TEST_CASE_TEMPLATE("a detached child keeps its shear", N, EACH_STORAGE) {
    N parent, child;
    parent.set_local_scale({3, 1, 1});
    child.set_local_trs({{1, 0, 0}, roll(45)});
    parent.add_child(child);
    CHECK(child.set_parent(nullptr, Keep::world) == Status::ok);
    CHECK(gap(child.transform_point({0, 1, 0}), {0.878680, 0.707107, 0}) < 2e-6);
    CHECK(gap(child.local_shear(), {-0.8, 0, 0}) < 1e-6);
}

TEST_CASE_TEMPLATE("a zero scale keeps rotations and refuses world setters", N, EACH_STORAGE) {
    N parent, child;
    parent.set_local_trs({{4, 5, 6}, yaw(30), {2, 0, 2}});
    child.set_local_position({1, 1, 0});
    parent.add_child(child);
    CHECK(gap(parent.world_rotation(), wxyz(0.9659258F, 0, 0.2588190F, 0)) < 1e-6);
    CHECK(gap(child.world_rotation(), wxyz(0.9659258F, 0, 0.2588190F, 0)) < 1e-6);
    CHECK(gap(child.world_position(), {5.732051, 5, 5}) < 2e-6);
    CHECK(child.set_world_position({0, 0, 0}) == Status::singular_parent);
    CHECK(child.set_world_rotation(yaw(0)) == Status::singular_parent);
    CHECK(child.set_world_scale({1, 1, 1}) == Status::singular_parent);
}

TEST_CASE_TEMPLATE("world scale is set along the child's own axes", N, EACH_STORAGE) {
    N parent, child;
    parent.set_local_scale({2, 1, 1});
    child.set_local_rotation(roll(90));
    parent.add_child(child);
    child.set_world_scale({1, 1, 1});
    CHECK(gap(child.world_scale(), {1, 1, 1}) < 1e-6);
    CHECK(gap(child.local_scale(), {1, 0.5, 1}) < 1e-6);
}

TEST_CASE_TEMPLATE("a world rotation takes grandparents into account", N, EACH_STORAGE) {
    N nodes[3];
    chain(nodes);
    nodes[0].set_local_rotation(yaw(30));
    nodes[2].set_world_rotation(yaw(0));
    CHECK(gap(nodes[2].world_rotation(), yaw(0)) < 1e-6);
    CHECK(gap(nodes[2].local_rotation(), yaw(-30)) < 1e-6);
}

TEST_CASE_TEMPLATE("directions are in world space and of unit length", N, EACH_STORAGE) {
    N parent, child;
    parent.set_local_rotation(yaw(90));
    child.set_local_scale({2, 2, 2});
    parent.add_child(child);
    CHECK(gap(child.forward(), {-1, 0, 0}) < 1e-6);
    CHECK(gap(child.back(), {1, 0, 0}) < 1e-6);
    CHECK(gap(child.left(), {0, 0, 1}) < 1e-6);
    CHECK(gap(child.down(), {0, -1, 0}) < 1e-6);
}

TEST_CASE_TEMPLATE("reparenting before any read keeps the place", N, EACH_STORAGE) {
    N parent, child;
    parent.set_local_trs({{1, 2, 3}, yaw(40)});
    child.set_local_position({5, 0, 0});
    child.set_parent(&parent, Keep::world);
    CHECK(gap(child.world_position(), {5, 0, 0}) < 2e-6);
}

TEST_CASE_TEMPLATE("reparenting twice links once", N, EACH_STORAGE) {
    N a, b, child;
    a.add_child(child);
    b.add_child(child);
    b.add_child(child);
    CHECK(a.children().empty());
    CHECK(addresses(b.children()) == these(child));
}

TEST_CASE_TEMPLATE("cycles are refused", N, EACH_STORAGE) {
    N nodes[3];
    chain(nodes);
    auto& [a, b, c] = nodes;
    for (const Keep keep : {Keep::local, Keep::world}) {
        CHECK(a.set_parent(&c, keep) == Status::cycle);
        CHECK(a.set_parent(&a, keep) == Status::cycle);
    }
    CHECK(!a.parent());
    CHECK(addresses(nodes[0].descendants()) == these(nodes[1], nodes[2]));
}

TEST_CASE_TEMPLATE("a child outlives its parent, whatever takes the parent's storage", N, EACH_STORAGE) {
    std::optional<N> parent(std::in_place);
    N child;
    parent->set_local_position({8, 0, 0});
    child.set_local_position({0, 1, 0});
    parent->add_child(child);
    parent.emplace().set_local_position({-5, -5, -5});
    CHECK(!child.parent());
    CHECK(gap(child.world_position(), {8, 1, 0}) == 0);
}

TEST_CASE_TEMPLATE("a clone moves apart from its original", N, EACH_STORAGE) {
    N original[3], copies[3];
    chain(original);
    original[1].set_local_position({0, 1, 0});
    original[2].set_local_position({0, 0, 2});
    original[0]
        .clone_subtree([&](const N& node) -> N& { return copies[&node - original]; })
        .set_local_position({10, 0, 0});
    original[1].set_local_rotation(yaw(90));
    CHECK(gap(original[2].world_position(), {2, 1, 0}) < 1e-6);
    CHECK(gap(copies[2].world_position(), {10, 1, 2}) == 0);
}

TEST_CASE("interpolation goes on across a reparent") {
    Node a, b, item;
    b.set_local_position({100, 0, 0});
    item.set_local_position({10, 0, 0});
    a.add_child(item);
    sloth::ChangeTracker<Node> tracker;
    sloth::MotionHistory<Node> history;
    const std::uint32_t slot = tracker.track(item);
    history.capture(tracker);
    item.set_local_position({11, 0, 0});
    item.set_parent(&b, Keep::world);
    history.capture(tracker);
    CHECK(history.motion(slot).interpolate(0.5F)[3].x == 10.5F);
}

TEST_CASE("motion vectors start at zero and return to zero") {
    Node node;
    sloth::ChangeTracker<Node> tracker;
    sloth::MotionHistory<Node> history;
    tracker.track(node);
    std::vector<float> motions;
    float in_buffer = not_a_number;
    for (const float x : {7.0F, 10.0F, 10.0F, 10.0F}) {
        if (node.local_position().x != x) node.set_local_position({x, 0, 0});
        history.capture(tracker);
        history.drain(0, [&](std::uint32_t, const auto& motion) {
            in_buffer = motion.current[3].x - motion.previous[3].x;
        });
        motions.push_back(in_buffer);
    }
    CHECK(motions == std::vector<float>{0, 3, 0, 0});
}

TEST_CASE("left-handed Y-up agrees with DirectXMath") {
    // Computed with DirectXMath 3.21.
    const struct {
        glm::vec3 pitch_yaw_roll;
        glm::quat rotation;
        dvec3 right, up, forward;
    } rows[] = {
        {{0, 90, 0}, wxyz(.70711F, 0, .70711F, 0), {0, 0, -1}, {0, 1, 0}, {1, 0, 0}},
        {{90, 90, 0}, wxyz(.5F, .5F, .5F, -.5F), {0, 0, -1}, {1, 0, 0}, {0, -1, 0}},
        {{30, 45, 60},
         wxyz(.82236F, .39190F, .20056F, .36042F),
         {.65974, .75, -.04737},
         {-.43560, .43301, .78915},
         {.61237, -.5, .61237}},
    };
    for (const auto& row : rows) {
        sloth::Transform<float, sloth::LeftHandedYUp> parent, node;
        node.set_local_euler_degrees(row.pitch_yaw_roll);
        CHECK(gap(node.local_rotation(), row.rotation) < 2e-5);
        CHECK(gap(node.right(), row.right) < 2e-5);
        CHECK(gap(node.up(), row.up) < 2e-5);
        CHECK(gap(node.forward(), row.forward) < 2e-5);

        // An XMFLOAT4X4 holds the scaled right, up and forward rows, and then the translation.
        parent.set_local_trs({.position = {10, 0, 0}, .scale = {2, 2, 2}});
        parent.add_child(node);
        node.set_local_position({1, 2, 3});
        node.set_local_scale({1, 2, 3});
        float m[4][4];
        const glm::mat4 world = node.world_matrix();
        std::memcpy(m, &world, sizeof m);
        const dvec3 expected[] = {2.0 * row.right, 4.0 * row.up, 6.0 * row.forward, {12, 4, 6}};
        for (int i = 0; i < 4; ++i) {
            CHECK(gap(glm::vec3(m[i][0], m[i][1], m[i][2]), expected[i]) < 1e-4);
            CHECK(m[i][3] == (i == 3 ? 1 : 0));
        }
    }
}
