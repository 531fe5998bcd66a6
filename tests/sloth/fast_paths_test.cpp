// Both sides of each threshold between the fast paths and the general decomposition, and drift.

#include "support/hierarchy_node.hpp"
#include "support/random.hpp"

using namespace test;

namespace fast_paths_test {

dvec3 off_axis(const dvec3& axis, const dvec3& v) { return glm::normalize(v - axis * glm::dot(v, axis)); }

/// Scales for a parent, in series that cross one threshold each.
template <class N>
std::vector<dvec3> scales_at_thresholds() {
    std::vector<dvec3> scales;
    for (int ulps = 0; ulps <= 48; ulps += 3) scales.emplace_back(1, 1 + ulps * epsilon<N>, 1);
    for (double step = 0.25; step < 5; step *= 1.25) {
        for (const double size : {1e-6, 1e-5, 2e5, 1e6}) scales.emplace_back(size * step);
        for (const double size : {1e-5, 1e6}) scales.push_back(dvec3(-1, 1.1, 0.9) * size * step);
        for (const dvec3& stretch : {dvec3(1, 1, 2 * step), dvec3(1, 1, 0.05 * step), dvec3(1, 500 * step, 1),
                                     dvec3(0.002 * step, -1, 1)})
            scales.push_back(stretch);
    }
    return scales;
}

TEST_CASE_TEMPLATE("world getters and setters hold on both sides of the fast paths' thresholds", N,
                   EVERY_KIND) {
    using T = typename N::value_type;
    using vec3 = typename N::vec3;
    Random<T> random(1);
    std::size_t decomposed = 0, total = 0;
    for (const dvec3& scale : scales_at_thresholds<N>()) {
        for (const bool sheared : {false, true}) {
            INFO("scale ", scale.x, ", ", scale.y, ", ", scale.z, ", sheared ", sheared);
            N top, parent, node;
            top.set_local_trs({vec3(0), random.rotation(), vec3(scale)});
            if (sheared) parent.set_local_rotation(random.rotation());
            node.set_local_trs({random.position(), random.rotation()});
            top.add_child(parent);
            parent.add_child(node);
            const Expected above = expected_of(&parent);
            const double size = norm(above.linear()), limit = 32 * epsilon<N> * above.condition();
            const vec3 point = random.position() * T(size), up = random.position();
            const auto rotation = random.rotation();
            const dmat3 inverse = glm::inverse(above.linear());

            decomposed += work_of([&] {
                              CHECK(node.set_world_pose(point, rotation) == Status::ok);
                          }).decompositions != 0;
            ++total;
            CHECK(gap(node.world_position(), dvec3(point)) < limit * size / 2);
            CHECK(gap(node.world_rotation(), rotation) < limit);
            CHECK(gap(parent.world_rotation(), above.rotation<typename N::axes_type>()) < limit);
            CHECK(gap(parent.inverse_transform_point(point), inverse * dvec3(point)) <
                  limit * size * norm(inverse));

            const dvec3 sight = glm::normalize(-dvec3(node.world_position()));
            CHECK(node.look_at(vec3(0), up) == Status::ok);
            CHECK(gap(node.forward(), sight) < limit);
            CHECK(glm::dot(off_axis(sight, dvec3(node.up())), off_axis(sight, dvec3(up))) > 0.999);

            const auto world = node.world_matrix();
            CHECK(node.set_parent(nullptr, Keep::world) == Status::ok);
            CHECK(gap(node.world_matrix(), world) < 32 * epsilon<N> * size);
            CHECK(node.set_parent(&parent, Keep::world) == Status::ok);
            CHECK(gap(node.world_matrix(), world) < limit * size);
        }
    }
    CHECK(decomposed > total / 5);
    CHECK(decomposed < total * 4 / 5);
}

TEST_CASE_TEMPLATE("look_at holds at any distance, and with the sight nearly along up", N, EACH_STORAGE) {
    N parent, node;
    parent.add_child(node);
    for (const glm::vec3& scale : {glm::vec3(2e-5F), glm::vec3(9e5F), glm::vec3(1, 2, -3)}) {
        parent.set_local_trs({.rotation = yaw(20) * roll(50), .scale = scale});
        for (const float distance : {1e-20F, 0.9e-4F, 1.1e-4F, 1.0F, 3e5F, 4e5F, 1e20F}) {
            for (const float height : {1e-20F, 0.09F, 0.11F, 9.0F, 11.0F, 1e20F}) {
                for (const float tilt : {3.5F, 3.7F, 90.0F}) {
                    INFO("scale ", scale.x, ", distance ", distance, ", up ", height, ", tilt ", tilt);
                    const glm::vec3 sight = pitch(-tilt) * glm::vec3(0, 1, 0);
                    CHECK(node.look_at(sight * distance, {0, height, 0}) == Status::ok);
                    CHECK(gap(node.forward(), sight) < 4e-6);
                    CHECK(std::abs(node.up().x) < 4e-5);
                }
            }
        }
        node.set_local_position({0.1F, 0.2F, 0.3F});
        CHECK(node.look_at(node.world_position()) == Status::degenerate);
        node.set_local_position({0, 0, 0});
    }
}

TEST_CASE_TEMPLATE("everyday calls decompose nothing under a uniform or a stretched parent", N,
                   EACH_STORAGE) {
    for (const glm::vec3& scale : {glm::vec3(0.01F), glm::vec3(-1, 1, 1), glm::vec3(1, 1.5F, 1)}) {
        N parent, node, other;
        parent.set_local_trs({{1, 2, 3}, yaw(40), scale});
        parent.add_child(node);
        const auto work = work_of([&] {
            node.set_parent(&other, Keep::world);
            node.set_parent(&parent, Keep::world);
            node.set_world_matrix(parent.world_matrix());
            node.set_world_scale(node.world_scale() * 2.0F);
            node.set_world_pose(node.inverse_transform_point({4, 5, 6}), node.world_rotation() * roll(10));
            node.translate(node.inverse_transform_direction({1, 0, 0}), Space::world);
            node.look_at({7, 8, 9});
            node.rotate_around(node.normal_matrix()[0], pitch(30));
            node.matrix_relative_to(parent);
        });
        CHECK(work.decompositions == 0);
    }
}

TEST_CASE_TEMPLATE("a world value that is written back each tick does not drift", N, EVERY_KIND) {
    using T = typename N::value_type;
    for (std::uint32_t seed = 0; seed < 24; ++seed) {
        CAPTURE(seed);
        Random<T> random(seed);
        N nodes[6];
        chain(nodes);
        for (N& node : nodes) {
            node.set_local_trs(
                {random.position(), random.rotation(), typename N::vec3(random.between(0.5, 2))});
            if (seed % 3 == 1) node.set_local_scale(random.stretch());
        }
        if (seed % 3 == 2) nodes[0].set_local_scale({1, T(1 + seed * epsilon<N>), 1});
        if (seed % 8 == 7) nodes[0].set_local_scale({1, 300, 1});
        N& node = nodes[5];
        const auto before = node.local_state();
        for (int tick = 0; tick < 3; ++tick) {
            node.set_world_position(node.world_position());
            node.set_world_rotation(-node.world_rotation());
            node.set_world_pose(node.world_position(), node.world_rotation());
            node.set_world_scale(node.world_scale());
            node.set_world_matrix(node.world_matrix());
        }
        CHECK(node.local_state() == before);
    }
}

TEST_CASE_TEMPLATE("the least step in the world is not taken for rounding", N, EACH_STORAGE) {
    N parent, node;
    parent.add_child(node);
    node.set_local_position({4096, 0, 0});
    for (int tick = 0; tick < 100; ++tick) {
        node.set_world_position(node.world_position() + glm::vec3(0x1p-11F, 0, 0));
        node.rotate(yaw(1e-4F), Space::world);
    }
    CHECK(node.world_position().x == 4096 + 100 * 0x1p-11F);
    CHECK(gap(node.world_rotation(), yaw(0.01F)) < 1e-7);
}

}  // namespace fast_paths_test
