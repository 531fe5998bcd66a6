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

}  // namespace aim_test
