#include "support/hierarchy_node.hpp"

using namespace test;

namespace {

/// A child at world (10, 0, -2), whose parent is turned a quarter about Y and doubled.
template <class N>
struct Mounted {
    N parent, node;

    Mounted() {
        parent.set_local_trs({{10, 0, 0}, yaw(90), {2, 2, 2}});
        node.set_local_trs({{1, 0, 0}, roll(90), {5, -5, 5}});
        parent.add_child(node);
    }
};

}  // namespace

TEST_CASE_TEMPLATE("translate goes along the parent's axes by default", N, EACH_STORAGE) {
    auto [parent, node] = Mounted<N>();
    node.translate({1, 0, 0});
    CHECK(gap(node.world_position(), {10, 0, -4}) < 1e-5);
}

TEST_CASE_TEMPLATE("translate in local space ignores the node's own scale", N, EACH_STORAGE) {
    auto [parent, node] = Mounted<N>();
    node.translate({1, 0, 0}, Space::local);
    CHECK(gap(node.local_position(), {1, 1, 0}) < 1e-6);
}

TEST_CASE_TEMPLATE("translate in world space undoes the parent", N, EACH_STORAGE) {
    auto [parent, node] = Mounted<N>();
    node.translate({1, 0, 0}, Space::world);
    CHECK(gap(node.world_position(), {11, 0, -2}) < 1e-5);
    parent.translate({0, 3, 0}, Space::world);
    CHECK(gap(node.world_position(), {11, 3, -2}) < 1e-5);
}

TEST_CASE_TEMPLATE("rotate multiplies on the side of its space, and leaves the position", N, EACH_STORAGE) {
    auto [parent, node] = Mounted<N>();
    SUBCASE("parent") {
        node.rotate(pitch(30));
        CHECK(gap(node.local_rotation(), pitch(30) * roll(90)) < 1e-6);
    }
    SUBCASE("local") {
        node.rotate(pitch(30) * 7.0F, Space::local);
        CHECK(gap(node.local_rotation(), roll(90) * pitch(30)) < 1e-6);
    }
    SUBCASE("world") {
        node.rotate(pitch(30), Space::world);
        CHECK(gap(node.world_rotation(), pitch(30) * yaw(90) * roll(90)) < 1e-6);
    }
    SUBCASE("degrees") {
        node.rotate_euler_degrees({10, 20, 0});
        CHECK(gap(node.local_rotation(), yaw(20) * pitch(10) * roll(90)) < 1e-6);
    }
    SUBCASE("Euler angles") {
        node.rotate_euler(glm::radians(glm::vec3(10, 20, 0)), Space::local, EulerOrder::xyz);
        CHECK(gap(node.local_rotation(), roll(90) * pitch(10) * yaw(20)) < 1e-6);
    }
    CHECK(gap(node.local_position(), {1, 0, 0}) == 0);
}

TEST_CASE_TEMPLATE("rotate_around swings the node and turns it", N, EACH_STORAGE) {
    auto [parent, node] = Mounted<N>();
    CHECK(node.rotate_around({10, 1, 0}, pitch(90) * 3.0F) == Status::ok);
    CHECK(gap(node.world_position(), {10, 3, -1}) < 1e-5);
    CHECK(gap(node.world_rotation(), pitch(90) * yaw(90) * roll(90)) < 1e-6);
    CHECK(gap(node.local_scale(), {5, -5, 5}) == 0);
}

TEST_CASE_TEMPLATE("many small turns do not drift from unit length", N, EACH_STORAGE) {
    N node;
    for (int i = 0; i < 20'000; ++i) node.rotate(turn(0.37F, {0.6F, 0, 0.8F}), Space::local);
    CHECK(std::abs(glm::length(cast<double>(node.local_rotation())) - 1) < 5e-7);
}

TEST_CASE_TEMPLATE("a rotation of any length is normalised, and a unit one is stored as it is", N,
                   EACH_STORAGE) {
    N node;
    for (const float length : {1e-30F, 0.999F, 5.0F, 1e30F}) {
        CHECK(node.set_local_rotation(yaw(40) * length) == Status::ok);
        CHECK(gap(node.local_rotation(), yaw(40)) < 3e-7);
    }
    node.set_local_rotation(-pitch(77));
    CHECK(node.local_rotation() == -pitch(77));
}

TEST_CASE_TEMPLATE("a snapshot brings back shear and typed angles bit for bit", N, EACH_STORAGE) {
    N node;
    node.set_local_matrix(
        glm::mat4(matrix_of<float>({.scale = {3, 1, 1}}) * matrix_of<float>({{1, 2, 3}, roll(45)})));
    node.set_local_euler_degrees({0, 370, 0}, EulerOrder::zyx);
    const typename N::LocalState snapshot = node.local_state();
    const glm::mat4 world = node.world_matrix();

    node.set_local_trs({});
    CHECK(node.local_state() == typename N::LocalState{});
    node.set_local_state(snapshot);
    CHECK(node.world_matrix() == world);
    CHECK(node.local_euler_degrees(EulerOrder::zyx) == glm::vec3(0, 370, 0));
    static_assert(std::is_trivially_copyable_v<typename N::LocalState>);
}
