// What an editor asks of a node: gizmos, shear, folders, and values in other conventions.

#include "support/hierarchy_node.hpp"
#include "support/random.hpp"

#include <sloth/convert.hpp>

using namespace test;

TEST_CASE_TEMPLATE("a gizmo turns a subtree as one body under a stretch", N, EACH_STORAGE) {
    N nodes[3];
    chain(nodes);
    nodes[0].set_local_scale({3, 1, 1});
    nodes[2].set_local_position({1, 0, 0});
    CHECK(nodes[1].apply_world(glm::mat4_cast(yaw(90))) == Status::ok);
    CHECK(gap(nodes[2].world_position(), {0, 0, -3}) < 1e-5);
}

TEST_CASE_TEMPLATE("apply_world multiplies the world matrix from the left", N, EACH_STORAGE, BlenderDouble) {
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        const Expected above = expected_of(node.parent()), before = expected_of(&node);
        if (above.condition() > well_conditioned) return false;
        const dmat4 delta = matrix_of(forest.random.moderate_trs());
        CHECK(node.apply_world(typename N::mat4(delta)) == Status::ok);
        const double limit = 128 * epsilon<N> * above.condition();
        const dmat4 expected = delta * before.matrix;
        CHECK(gap(typename N::mat3(node.world_matrix()), dmat3(expected)) <= limit * before.stretch);
        CHECK(gap(node.world_position(), dvec3(expected[3])) < limit * (before.reach + 3));
        return true;
    });
}

TEST_CASE_TEMPLATE("a gizmo's move keeps typed angles, and its turn reaches a node of no size", N,
                   EACH_STORAGE) {
    N parent, node;
    parent.set_local_trs({.rotation = roll(90), .scale = {2, 2, 2}});
    parent.add_child(node);
    node.set_local_euler_degrees({0, 370, 0});
    node.apply_world(glm::mat4(matrix_of<float>({{0, 4, 0}})));
    CHECK(gap(node.local_position(), {2, 0, 0}) < 1e-6);
    CHECK(gap(node.local_euler_degrees(), {0, 370, 0}) + gap(node.local_scale(), {1, 1, 1}) == 0);

    node.set_local_scale({0, 0, 0});
    node.apply_world(glm::mat4_cast(pitch(40)));
    CHECK(gap(node.world_rotation(), pitch(40) * roll(90) * yaw(10)) < 1e-6);
}

TEST_CASE_TEMPLATE("a move into a plain group node touches no local value", N, EACH_STORAGE) {
    N group, shifted, node;
    node.set_local_trs({{0.1F, 0.2F, 0.3F}, yaw(0), {0.7F, -1.1F, 1.3F}});
    node.set_local_euler_degrees({120, 370, 0});
    const auto before = node.local_state();
    CHECK(node.set_parent(&group, Keep::world) == Status::ok);
    CHECK(node.local_state() == before);

    shifted.set_local_position({5, 0, 0});
    node.set_parent(&shifted, Keep::world);
    CHECK(gap(node.local_position(), {-4.9, 0.2, 0.3}) < 1e-6);
    node.set_local_position({0.1F, 0.2F, 0.3F});
    CHECK(node.local_state() == before);
}

TEST_CASE_TEMPLATE("set_local_shear gives the axes the cosines that it was given", N, EACH_STORAGE,
                   UnrealFloat) {
    Random<float> random(2);
    for (int i = 0; i < 200; ++i) {
        const dmat3 axes(glm::normalize(random.position()), glm::normalize(random.position()),
                         glm::normalize(random.position()));
        const auto cosines_of = [](const dmat3& m) {
            return dvec3(glm::dot(m[0], m[1]), glm::dot(m[0], m[2]), glm::dot(m[1], m[2]));
        };
        N node;
        CHECK(node.set_local_shear(glm::vec3(cosines_of(axes))) == Status::ok);
        CHECK(gap(cosines_of(dmat3(dmat4(node.world_matrix()))), cosines_of(axes)) < 1e-5);
        const auto state = node.local_state();
        node.set_local_shear(node.local_shear());
        CHECK(node.local_state() == state);
        node.set_local_shear({0, 0, 0});
        CHECK(node.local_state() == typename N::LocalState{});
    }
    for (const glm::vec3& flat :
         {glm::vec3(1, 0, 0), glm::vec3(1, 1, 1), glm::vec3(-0.5F), glm::vec3(0, 0, -1)}) {
        N node;
        CHECK(node.set_local_shear(flat) == Status::ok);
        CHECK(gap(node.local_shear(), dvec3(flat)) < 1e-6);
        CHECK(!node.is_invertible());
    }
}

TEST_CASE("to_matrix and to_trs undo each other, but for shear") {
    Random<float> random(5);
    for (int i = 0; i < 200; ++i) {
        const sloth::Trs<float> trs = random.trs();
        CHECK(gap(sloth::to_matrix(trs), matrix_of(trs)) < 4e-6);
        CHECK(gap(matrix_of(sloth::to_trs(glm::mat4(matrix_of(trs)))), matrix_of(trs)) < 4e-6);
    }
    const sloth::Trs<float> mirrored =
        sloth::to_trs(glm::mat4(matrix_of<float>({{1, 2, 3}, yaw(20), {2, -3, 4}})));
    CHECK(gap(mirrored.scale, {2, -3, 4}) + gap(mirrored.rotation, yaw(20)) < 1e-6);

    // Y leans along Z. Whichever of the two is forward keeps its direction.
    const glm::mat4 sheared(glm::mat3(1, 0, 0, 0, 1, 1, 0, 0, 1));
    CHECK(gap(sloth::to_trs(sheared).rotation, yaw(0)) < 1e-6);
    CHECK(gap(sloth::to_trs<sloth::RightHandedZUp>(sheared).rotation, pitch(45)) < 1e-6);
}

TEST_CASE("convert keeps right, up and forward") {
    using sloth::convert, sloth::RightHandedYUp, sloth::LeftHandedZUp, sloth::RightHandedZUp;
    const auto check = [](const dmat3& change, auto converted) {
        Random<float> random(6);
        for (int i = 0; i < 20; ++i) {
            const sloth::Trs<float> trs = random.trs();
            const dmat4 expected = dmat4(change) * matrix_of(trs) * glm::transpose(dmat4(change));
            CHECK(gap(converted(trs.position), change * dvec3(trs.position)) == 0);
            CHECK(gap(matrix_of(converted(trs)), expected) < 1e-14);
            CHECK(gap(converted(matrix_of(trs)), expected) == 0);
        }
    };
    // The columns are where X (right), Y (up) and Z (back) go.
    check({0, 1, 0, 0, 0, 1, -1, 0, 0},
          [](const auto& v) { return convert<RightHandedYUp, LeftHandedZUp>(v); });
    check({1, 0, 0, 0, 0, 1, 0, -1, 0},
          [](const auto& v) { return convert<RightHandedYUp, RightHandedZUp>(v); });
}
