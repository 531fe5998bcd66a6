// Refusals, singular nodes and values that are not finite.

#include "support/hierarchy_node.hpp"
#include "support/random.hpp"

#include <optional>
#include <set>

#include <glm/gtc/matrix_transform.hpp>

using namespace test;

TEST_CASE_TEMPLATE("a refusal changes nothing, and names its cause", N, EVERY_KIND) {
    using T = typename N::value_type;
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        const auto good = forest.random.moderate_trs();
        const typename N::vec3 bad(1, forest.random.one_in(2) ? not_a_number : infinity, 1), origin(0);
        const typename N::quat zero(T(0), origin), broken(T(1), bad);
        const typename N::mat4 projection = glm::perspective(T(1), T(1), T(1), T(9)), identity(1);
        const Expected above = expected_of(node.parent());
        node.set_local_euler_degrees({10, 370, 0});
        const auto state = node.local_state();
        N stranger;
        stranger.world_matrix();
        node.world_matrix();
        work = {};
        const N* const parent = node.parent();

        const auto all_are = [](Status expected, std::initializer_list<Status> answers) {
            for (const Status answer : answers) CHECK(answer == expected);
        };
        all_are(Status::degenerate, {node.set_local_rotation(zero), node.set_local_trs({good.position, zero}),
                                     node.set_world_pose(good.position, zero), node.rotate(zero),
                                     node.rotate_around(origin, zero)});
        all_are(
            Status::not_finite,
            {node.set_local_rotation(broken), node.set_world_rotation(broken), node.set_local_euler(bad),
             node.set_local_euler_degrees(bad), node.set_world_euler(bad), node.rotate_euler(bad),
             node.translate(bad), node.set_local_shear(bad), node.apply_world(glm::translate(identity, bad)),
             node.set_local_matrix(glm::translate(identity, bad))});
        all_are(Status::not_affine, {node.set_local_matrix(projection), node.set_world_matrix(projection),
                                     node.set_local_matrix(identity * T(2)), node.apply_world(projection)});
        all_are(sloth::Status::impossible_shear,
                {node.set_local_shear({2, 0, 0}), node.set_local_shear({0.75, 0.75, -0.75})});
        all_are(sloth::Status::bad_enumerator, {node.set_inherit(static_cast<Inherit>(4), Keep::local),
                                                node.set_inherit(static_cast<Inherit>(-1), Keep::world)});
        all_are(Status::cycle, {node.add_child(node.root())});

        if (above.has_zero) {
            all_are(Status::singular_parent,
                    {node.set_world_position(good.position), node.set_world_rotation(good.rotation),
                     node.set_world_scale(good.scale), node.set_world_matrix(identity),
                     node.translate(good.position, Space::world), node.rotate(good.rotation, Space::world),
                     node.rotate_around(origin, good.rotation), node.look_at(good.position),
                     node.apply_world(glm::mat4_cast(good.rotation)),
                     node.apply_world(glm::translate(identity, good.position)),
                     stranger.set_parent(node.parent(), Keep::world)});
            CHECK(!stranger.parent());
        } else if (above.condition() < well_conditioned) {
            all_are(Status::not_finite,
                    {node.set_world_position(bad), node.set_world_pose(bad, good.rotation),
                     node.set_world_scale(bad), node.look_at(bad), node.look_at(good.position, bad),
                     node.rotate_around(bad, good.rotation)});
            all_are(Status::degenerate, {node.look_at(node.world_position())});
        }
        CHECK((node.local_state() == state && !node.is_dirty() && node.parent() == parent));
        CHECK(work.matrices == 0);
        return above.has_zero;
    });
}

TEST_CASE_TEMPLATE("a zero scale gives no NaN, zero inverses and cofactors", N, EVERY_KIND) {
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        auto scale = forest.random.stretch();
        for (int i = 0; i < 2; ++i) scale[static_cast<int>(forest.random.below(3))] = 0;
        node.root().set_local_scale(forest.random.one_in(5) ? typename N::vec3(0) : scale);
        const Expected world = expected_of(&node);
        const auto v = forest.random.position();

        CHECK(!node.is_invertible());
        CHECK(gap(node.inverse_world_matrix(), dmat4(0)) +
                  gap(forest.any().matrix_relative_to(node), dmat4(0)) ==
              0);
        CHECK(gap(node.inverse_transform_point(v), {}) + gap(node.inverse_transform_vector(v), {}) +
                  gap(node.inverse_transform_direction(v), {}) ==
              0);
        const dmat3 m = world.linear(),
                    cofactors(glm::cross(m[1], m[2]), glm::cross(m[2], m[0]), glm::cross(m[0], m[1]));
        CHECK(gap(node.normal_matrix(), cofactors) <=
              64 * epsilon<N> * world.stretch * world.stretch + 1e-37);
        for (const auto& direction : {node.forward(), node.up(), node.right()})
            CHECK(std::abs(glm::length(dvec3(direction)) - 1) < 16 * epsilon<N>);
        const dmat3 view(dmat4(node.view_matrix()));
        CHECK(gap(view * glm::transpose(view), dmat3(1)) < 32 * epsilon<N>);
        return true;
    });
}

TEST_CASE_TEMPLATE(
    "a node that is scaled to nothing keeps its rotation through matrix setters and reparenting", N,
    EACH_STORAGE) {
    for (const glm::vec3& scale : {glm::vec3(0, 0, 0), glm::vec3(2, 0, 0), glm::vec3(0, -2, 0),
                                   glm::vec3(0, 0, 2), glm::vec3(1, 2, 0), glm::vec3(0, 1, 2)}) {
        const glm::quat rotation = yaw(70) * pitch(20);
        N parent, node;
        parent.set_local_rotation(roll(100));
        node.set_local_trs({{1, 2, 3}, rotation, scale});
        node.set_local_matrix(node.local_matrix());
        CHECK(gap(node.local_rotation(), rotation) < 1e-6);
        CHECK(node.set_parent(&parent, Keep::world) == Status::ok);
        CHECK(gap(node.world_rotation(), rotation) < 1e-6);
        CHECK(gap(node.world_scale(), dvec3(scale)) < 1e-6);
    }
}

TEST_CASE_TEMPLATE("every matrix of -1, 0 and 1 is stored whole", N, EACH_STORAGE, BlenderDouble) {
    // All the ways in which columns can vanish, be parallel or be coplanar. A stride keeps the run short.
    for (int code = 0; code < 19683; code += 7) {
        typename N::mat4 matrix(1);
        for (int i = 0, digits = code; i < 9; ++i, digits /= 3)
            matrix[i / 3][i % 3] = static_cast<typename N::value_type>(digits % 3 - 1);
        N node;
        node.set_local_matrix(matrix);
        CAPTURE(code);
        CHECK(gap(node.world_matrix(), matrix) < 64 * epsilon<N>);
        CHECK(node.is_invertible() == (glm::determinant(matrix) != 0));
    }
}

TEST_CASE_TEMPLATE("a node with coplanar axes is singular, and its world rotation can be set", N,
                   EACH_STORAGE) {
    N parent, node;
    parent.set_local_scale({1, 3, 1});
    parent.add_child(node);
    node.set_local_matrix(glm::mat4(glm::mat3(1, 1, 0, 0, 1, 1, 1, 2, 1)));
    CHECK(!node.is_invertible());
    node.set_world_rotation(pitch(40));
    CHECK(gap(node.world_rotation(), pitch(40)) < 1e-6);
}

TEST_CASE_TEMPLATE("tiny, huge and needle-like scales are invertible", N, EACH_STORAGE) {
    for (const glm::vec3& scale : {glm::vec3(1e-30F), glm::vec3(1e30F), glm::vec3(1, 1e-20F, 1e10F)}) {
        N parent, child;
        parent.set_local_trs({.rotation = yaw(30) * pitch(20), .scale = scale});
        parent.add_child(child);
        CHECK(child.is_invertible());
        CHECK(gap(child.world_scale() / scale, {1, 1, 1}) < 1e-6);
        CHECK(gap(child.world_rotation(), yaw(30) * pitch(20)) < 1e-6);
    }
    N needle, child;
    needle.set_local_scale({5000, 1, 1});
    child.set_local_rotation(yaw(40) * roll(40));
    needle.add_child(child);
    CHECK(child.is_invertible());
    needle.set_local_scale({1, 1e-9F, 1});
    child.set_local_rotation(pitch(40) * roll(40));
    CHECK(!child.is_invertible());
}

TEST_CASE_TEMPLATE("the general inverse of an affine matrix counts as affine", N, EACH_STORAGE) {
    Random<float> random(3);
    for (int i = 0; i < 200; ++i)
        CHECK(N().set_local_matrix(glm::inverse(glm::mat4(matrix_of(random.moderate_trs())))) == Status::ok);
}

TEST_CASE_TEMPLATE(
    "a position or scale that is not finite asserts by name and is refused, and overflow heals", N,
    EACH_STORAGE) {
    const std::string type = std::same_as<N, Node> ? "Transform" : "NodeRef";
    std::optional<N> parent(std::in_place);
    N child;
    child.set_local_position({0, 1, 0});
    parent->add_child(child);
    const auto refuses = [&](const char* setter, auto set) {
        CHECK(assert_of([&] { CHECK(set() == Status::not_finite); }).starts_with(type + "::" + setter));
        CHECK((parent->local_trs() == sloth::Trs<float>{} && gap(child.world_position(), {0, 1, 0}) == 0));
    };
    refuses("set_local_trs", [&] { return parent->set_local_trs({.scale = {1, infinity, 1}}); });
    refuses("set_local_trs", [&] { return parent->set_local_trs({{1, 1, not_a_number}}); });
    refuses("set_local_scale", [&] { return parent->set_local_scale({not_a_number, 1, 1}); });
    refuses("set_local_position", [&] { return parent->set_local_position({0, -infinity, 0}); });

    // Finite locals can still overflow.
    N top;
    top.add_child(*parent);
    top.set_local_scale({1, 1e30F, 1});
    parent->set_local_scale({1, 1e30F, 1});
    CHECK(!child.is_invertible());
    CHECK(child.set_world_position({0, 0, 0}) == Status::not_finite);
    CHECK(child.set_parent(nullptr, Keep::world) == Status::not_finite);

    SUBCASE("healed") {
        top.set_local_scale({1, 1, 1});
        parent->set_local_trs({{1, 0, 0}});
        CHECK(gap(child.world_matrix(), matrix_of<float>({{1, 1, 0}})) == 0);
    }
    SUBCASE("orphaned") {
        parent.reset();
        CHECK(gap(child.world_matrix(), matrix_of<float>({{0, 1, 0}})) == 0);
    }
}

TEST_CASE("each status has a text of its own") {
    std::set<std::string> texts;
    for (int status = 0; status <= static_cast<int>(Status::overlap) + 1; ++status)
        CHECK(texts.insert(to_string(static_cast<Status>(status))).second);
}
