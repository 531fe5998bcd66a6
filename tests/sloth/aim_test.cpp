#include "support/limb.hpp"

using namespace test;

namespace aim_test {

TEST_CASE("a model that faces +Z turns to its target and stays upright") {
    Node model;
    CHECK(aim(model, {.target = {7, 0, 0}, .axis = {0, 0, 1}}) == Status::ok);
    CHECK(gap(model.local_rotation(), yaw(90)) < 1e-6);
    CHECK(aim(model, {.target = {-7, 0, 0}, .axis = {0, 0, 1}}) == Status::ok);
    CHECK(gap(model.local_rotation(), yaw(-90)) < 1e-6);
}

TEST_CASE("for a target straight behind, a joint turns about its up axis") {
    BlenderDouble head;
    CHECK(aim(head, {.target = {0, -2, 0}, .axis = {0, 1, 0}, .max_angle = 1}) == Status::ok);
    CHECK(gap(head.up(), {0, 0, 1}) < 1e-12);
    CHECK(head.forward().y == doctest::Approx(std::cos(1.0)));
}

TEST_CASE_TEMPLATE("the drawn axis takes the shortest arc, within the limit and by the weight", N, Node,
                   BlenderDouble) {
    constexpr std::uint32_t seeds = 200;
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        RandomLimb<N> limb(seed);
        N& node = limb.upper;
        sloth::AimGoal<typename N::value_type> goal{limb.goal.pole, limb.random.position()};
        if (limb.random.one_in(2)) goal.max_angle = limb.random.between(0, 3);
        if (limb.random.one_in(2)) goal.weight = limb.random.between(0, 1.5);
        const auto drawn = [&] { return expected_of(&node).linear() * dvec3(goal.axis); };
        const dvec3 before = drawn(), sight = dvec3(goal.target) - limb.place(node),
                    scale = node.local_scale();
        const double whole = angle_between(before, sight);
        const double part = std::min<double>(whole, goal.max_angle) * std::min<double>(goal.weight, 1);

        CHECK(aim(node, goal) == Status::ok);
        CHECK(std::abs(angle_between(before, drawn()) - part) < 1e-4);
        CHECK(std::abs(angle_between(drawn(), sight) - (whole - part)) < 1e-4);
        CHECK(gap(node.local_scale(), scale) == 0);
    }
}

TEST_CASE("an axis that is scaled to nothing is aimed as it would be drawn") {
    Node node;
    node.set_local_scale({1, 1, 0});
    CHECK(aim(node, {{7, 0, 0}, {0, 0, 1}}) == Status::ok);
    CHECK(gap(node.local_rotation(), yaw(90)) < 1e-6);
}

TEST_CASE("aim changes no bit when it refuses, or has no room or reason to turn") {
    Arm arm;
    arm.elbow.set_local_euler_degrees({0, 370, 0});
    const auto before = arm.state();
    const glm::vec3 target(1, 2, 3), axis(0, 0, 1);
    CHECK(aim(arm.elbow, {.target = target, .axis = axis, .weight = 0}) == Status::ok);
    CHECK(aim(arm.elbow, {target, axis, 0}) == Status::ok);
    CHECK(aim(arm.elbow, {target, axis, -1}) == Status::ok);
    CHECK(aim(arm.elbow, {arm.elbow.world_position(), axis}) == Status::ok);

    CHECK(aim(arm.elbow, {target}) == sloth::Status::zero_axis);
    CHECK(aim(arm.elbow, {target, axis, 1, -1}) == sloth::Status::bad_weight);
    CHECK(aim(arm.elbow, {target * infinity, axis}) == Status::not_finite);
    CHECK(aim(arm.elbow, {target, axis * not_a_number}) == Status::not_finite);
    CHECK(aim(arm.elbow, {target, axis, not_a_number}) == Status::not_finite);
    CHECK(aim(arm.elbow, {target, axis, 1, not_a_number}) == Status::not_finite);
    arm.body.set_local_scale({0, 1, 1});
    CHECK(aim(arm.elbow, {target, axis}) == Status::singular_parent);
    CHECK(arm.state() == before);
}

TEST_CASE("a turret on a tilted hull turns only about its ring") {
    Node hull, turret;
    hull.add_child(turret);
    hull.set_local_trs({{10, 0, 0}, roll(30)});
    turret.set_local_position({0, 1, 0});
    sloth::AimGoal<float> goal{.target = {11.964102F, 4.598076F, -4}, .axis = {0, 0, -1}, .hinge = {0, 1, 0}};
    goal.max_angle = glm::radians(20.0F);
    goal.weight = 0.5F;
    CHECK(aim(turret, goal) == Status::ok);
    CHECK(gap(turret.local_rotation(), yaw(-10)) < 1e-6);
    CHECK(aim(turret, {.target = goal.target, .axis = goal.axis, .hinge = goal.hinge}) == Status::ok);
    CHECK(gap(turret.local_rotation(), yaw(-45)) < 1e-6);
}

TEST_CASE("a sprite that aims behind itself turns in its plane") {
    Node arm;
    CHECK(aim(arm, {.target = {-5, 0, 0}, .axis = {1, 0, 0}, .hinge = {0, 0, 1}}) == Status::ok);
    CHECK(gap(arm.local_rotation(), roll(180)) < 1e-6);
    CHECK(aim(arm, {.target = {0, 0, 5}, .axis = {1, 0, 0}, .hinge = {0, 0, 1}}) == Status::ok);
    CHECK(gap(arm.local_rotation(), roll(180)) < 1e-6);
    CHECK(aim(arm, {.axis = {1, 0, 0}, .hinge = {0, 0, infinity}}) == Status::not_finite);
}

TEST_CASE("a head that follows a circling target stays upright") {
    Node head;
    float limit = sloth::AimGoal<float>{}.max_angle;
    SUBCASE("at once") {}
    SUBCASE("at a limited speed") { limit = 0.05F; }
    for (int degrees = 0; degrees <= 360; degrees += 5) {
        const glm::vec3 target = yaw(static_cast<float>(degrees)) * pitch(-30) * glm::vec3(0, 0, 5);
        CHECK(aim(head, {.target = target, .axis = {0, 0, 1}, .max_angle = limit, .up = {0, 1, 0}}) ==
              Status::ok);
        CHECK((std::abs(head.right().y) < 1e-6F && head.up().y > 0));
    }
}

TEST_CASE("the line of sight from an offset passes through the target, under stretch and mirrors") {
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        Random<float> random(seed);
        Node parent, gun;
        parent.add_child(gun);
        for (Node* const node : {&parent, &gun}) node->set_local_trs(random.moderate_trs());
        sloth::AimGoal<float> goal{.axis = {0, 0, 1}, .offset = random.vector(-0.3, 0.3)};
        if (seed % 3 == 1) goal.up = {0, 1, 0}, goal.world_up = {0, 0, 1};
        if (seed % 3 == 2) goal.hinge = {0, 1, 0};

        // The target is one that the joint can reach, also about its hinge.
        const auto state = gun.local_state();
        gun.rotate(seed % 3 == 2 ? yaw(random.between(-180, 180)) : random.rotation(), Space::local);
        goal.target = gun.transform_point(goal.offset + goal.axis * 40.0F);
        gun.set_local_state(state);

        CHECK(aim(gun, goal) == Status::ok);
        const glm::vec3 sight = glm::normalize(gun.transform_vector(goal.axis));
        CHECK(gap(glm::normalize(goal.target - gun.transform_point(goal.offset)), dvec3(sight)) < 1e-5);
        if (seed % 3 != 1 || std::abs(sight.z) > 0.98F) continue;
        const glm::vec3 side = glm::normalize(glm::cross(sight, gun.transform_vector(goal.up)));
        CHECK(gap(side, glm::normalize(glm::cross(dvec3(sight), dvec3(goal.world_up)))) < 1e-4);
    }
}

}  // namespace aim_test
