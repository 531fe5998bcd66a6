// Scales that are zero, denormal or past the range of float.

#include "support/hierarchy_node.hpp"
#include "support/random.hpp"

#include <optional>

using namespace test;

TEST_CASE_TEMPLATE("what lies below a flat node is singular, also after the flat one is destroyed", N,
                   EACH_STORAGE) {
    for (const float angle : {30.0F, 1.0F, 47.0F, 89.0F}) {
        for (const float height : {1.0F, 1e3F, 1e7F}) {
            for (const float miss : {0.0F, 0.01F, 1.0F}) {
                INFO(angle, " degrees, missed by ", miss, ", scale ", height);
                std::optional<N> top(std::in_place), middle(std::in_place);
                N last;
                top->set_local_trs(
                    {.rotation = miss == 0 ? yaw(0) : yaw(20) * pitch(35), .scale = {1, 0, 1}});
                middle->set_local_rotation(roll(angle));
                last.set_local_trs({.rotation = roll(miss - angle), .scale = {1, height, 1}});
                top->add_child(*middle);
                middle->add_child(last);

                top.reset();
                CHECK((!middle->is_invertible() && !last.is_invertible()));
                CHECK(gap(last.inverse_transform_point({1, 1, 1}), {0, 0, 0}) == 0);
                middle.reset();
                CHECK(!last.is_invertible());
            }
        }
    }
}

TEST_CASE_TEMPLATE("a singular node stays singular when it leaves its parent", N, EACH_STORAGE) {
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        auto& random = forest.random;
        glm::vec3 scale = random.stretch();
        scale[static_cast<glm::length_t>(random.below(3))] = 0;
        node.root().set_local_scale(scale);
        node.set_parent(nullptr, Keep::world);
        CHECK(!node.is_invertible());
        for (const N& below : node.descendants()) CHECK(!below.is_invertible());
        return true;
    });
}

TEST_CASE_TEMPLATE("what lies below a node that is too thin or too small is singular", N, EACH_STORAGE) {
    for (const glm::vec3& scale : {glm::vec3(1, 1e-9F, 1), glm::vec3(1e-39F)}) {
        N nodes[3];
        chain(nodes);
        nodes[0].set_local_scale(scale);
        nodes[1].set_local_rotation(roll(30));
        nodes[2].set_local_trs({.rotation = roll(-30), .scale = {20, 20, 20}});
        CHECK((!nodes[1].is_invertible() && !nodes[2].is_invertible()));
    }
}

TEST_CASE_TEMPLATE("three axes along one line are singular, whichever way it points", N, EACH_STORAGE,
                   BlenderDouble) {
    Random<typename N::value_type> random(8);
    for (int i = 0; i < 100; ++i) {
        N needle, child, other;
        needle.set_local_trs({.rotation = random.rotation(), .scale = {1, 1e-18F, 1e-18F}});
        child.set_local_trs(random.moderate_trs());
        needle.add_child(child);
        CHECK(other.set_parent(&child, Keep::world) == Status::singular_parent);
        child.set_parent(nullptr, Keep::world);
        CHECK(other.set_parent(&child, Keep::world) == Status::singular_parent);
    }
}

TEST_CASE_TEMPLATE("a scale that has decayed leaves the rotation and no shear", N, EACH_STORAGE) {
    for (const float parent_yaw : {0.0F, 70.0F}) {
        for (const int frames : {820, 830, 850, 950, 1000}) {
            CAPTURE(frames);
            std::optional<N> parent(std::in_place);
            N node;
            parent->set_local_rotation(yaw(parent_yaw));
            parent->add_child(node);
            node.set_local_euler_degrees({20, 30, 40});
            for (int frame = 0; frame < frames; ++frame) node.set_local_scale(node.local_scale() * 0.9F);
            parent.reset();
            node.set_local_scale({1, 1, 1});
            CHECK(gap(node.local_euler_degrees(), {20, 30 + parent_yaw, 40}) <= (parent_yaw == 0 ? 0 : 1e-4));
            CHECK(gap(node.local_shear(), {0, 0, 0}) == 0);
        }
    }
}

TEST_CASE_TEMPLATE("set then get holds at denormal and huge scales", N, EACH_STORAGE) {
    for (const glm::vec3& above :
         {glm::vec3(-1, 1, 1), glm::vec3(0.25F, 1, -0.5F), glm::vec3(1e-20F), glm::vec3(1e20F)}) {
        for (const float size : {1e-44F, 1e-39F, 1.2e-38F, 2e-38F, 5e-38F, 1e-25F, 1e25F, 2e38F}) {
            // The two limits that transform.hpp states.
            if ((size < 1e-40F && above.x > 1) || (size > 1e-38F && size < 1e-37F && above.x == 0.25F))
                continue;
            INFO("scale ", size, " under ", above.x);
            N parent, node;
            parent.set_local_scale(above);
            parent.add_child(node);
            node.set_local_scale(glm::vec3(size));
            CHECK(node.set_world_euler_degrees({0, 40, 0}) == Status::ok);
            CHECK(gap(node.world_euler_degrees(), {0, 40, 0}) < 1e-4);
            CHECK(node.set_world_pose({1, 2, 3}, pitch(70) * roll(20)) == Status::ok);
            CHECK(gap(node.world_rotation(), pitch(70) * roll(20)) + gap(node.world_position(), {1, 2, 3}) <
                  2e-6);
            for (const glm::vec3& sight :
                 {glm::vec3(0.6F, 0, 0.8F), glm::vec3(0, 0.8F, 0.6F), glm::vec3(1, 0, 0)}) {
                CHECK(node.look_at(glm::vec3(1, 2, 3) + sight) == Status::ok);
                CHECK(gap(node.forward(), dvec3(sight)) < 2e-6);
            }
        }
    }
    for (const float size : {1e-39F, 1e-30F, 2e38F}) {
        N parent, node;
        parent.set_local_trs({.rotation = yaw(30), .scale = {-2, 1, 1}});
        parent.add_child(node);
        CHECK(node.set_world_scale(glm::vec3(size)) == Status::ok);
        CHECK(gap(dvec3(node.world_scale()) / double{size}, {1, 1, 1}) < 1e-5);
    }
}

TEST_CASE_TEMPLATE("axes that overflow leave the directions and the view matrix finite", N, EACH_STORAGE) {
    N parent, child;
    parent.set_local_trs({{1, 2, 3}, yaw(90), glm::vec3(1e20F)});
    child.set_local_scale(glm::vec3(1e20F));
    parent.add_child(child);
    CHECK(gap(child.forward(), {-1, 0, 0}) + gap(child.world_rotation(), yaw(90)) < 1e-6);
    CHECK(gap(child.view_matrix(), glm::inverse(matrix_of<float>({{1, 2, 3}, yaw(90)}))) < 2e-6);
    CHECK((!child.is_invertible() && child.world_scale().y == infinity));

    for (const float sign : {1.0F, -1.0F}) {
        N root;
        root.set_local_trs({{1, 2, 3}, yaw(130) * pitch(50), {sign * 2e38F, 2e38F, 2e38F}});
        CHECK(gap(root.world_matrix(), matrix_of(root.local_trs())) < 2e38 * 1e-6);
        CHECK(root.is_invertible());
    }
}
