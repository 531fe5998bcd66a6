#include "support/limb.hpp"

using namespace test;

namespace two_bone_property_test {

constexpr std::uint32_t seeds = 200;

TEST_CASE_TEMPLATE("a limb reaches whatever it can be posed to reach", N, Node, BlenderDouble) {
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        RandomLimb<N> limb(seed);
        limb.goal.target = limb.reachable();
        const auto upper = limb.upper.local_values(), middle = limb.middle.local_values();
        limb.solve();
        CHECK(limb.miss() < 1e-4 * limb.length());

        const dquat bend = cast<double>(glm::conjugate(limb.start[1]) * limb.middle.local_rotation());
        CHECK(glm::length(off_line(limb.goal.hinge, {bend.x, bend.y, bend.z})) < 1e-6);
        for (const auto& [node, was] : {std::pair(&limb.upper, upper), std::pair(&limb.middle, middle)}) {
            CHECK(gap(node->local_position(), was.trs.position) == 0);
            CHECK(gap(node->local_scale(), was.trs.scale) == 0);
            CHECK(gap(node->local_values().shear, was.shear) == 0);
        }
    }
}

TEST_CASE("a zero hinge is the axis of the present bend") {
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        if (seed % 4 == 1) continue;
        CAPTURE(seed);
        RandomLimb<Node> limb(seed);
        const dmat4 back = glm::inverse(expected_of(limb.middle.parent()).matrix);
        const auto from_middle = [&](const Node& node) {
            return dvec3(back * dvec4(limb.place(node) - limb.place(limb.middle), 0));
        };
        limb.goal.hinge = glm::conjugate(limb.start[1]) *
                          glm::vec3(glm::cross(from_middle(limb.tip), from_middle(limb.upper)));
        limb.goal.target = limb.reachable();
        limb.goal.hinge = glm::vec3(0);
        limb.solve();
        CHECK(limb.miss() < 1e-4 * limb.length());
    }
}

TEST_CASE("the middle joint ends in the half plane of the pole") {
    std::uint32_t bent = 0;
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        RandomLimb<Node> limb(seed);
        limb.goal.target = limb.reachable() + limb.random.position();
        limb.solve();
        const dvec3 root = limb.place(limb.upper), line = limb.place(limb.tip) - root;
        const dvec3 elbow = limb.place(limb.middle) - root;

        // Within a tenth of the upper bone from the line, the hinge may decide.
        const dmat3 back = glm::inverse(expected_of(limb.upper.parent()).linear());
        if (glm::length(off_line(back * line, back * elbow)) < 0.1 * glm::length(back * elbow)) continue;
        CHECK(angle_between(off_line(line, elbow), off_line(line, dvec3(limb.goal.pole) - root)) < 1e-2);
        ++bent;
    }
    CHECK(bent > seeds / 2);
}

TEST_CASE("out of reach, no search finds a nearer pose") {
    std::uint32_t matched = 0;
    for (std::uint32_t seed = 0; seed < seeds / 10; ++seed) {
        CAPTURE(seed);
        RandomLimb<Node> limb(seed);
        const float away = static_cast<float>(limb.length()) * (seed % 3 == 0 ? 0.02F : 2);
        limb.goal.target = limb.upper.world_position() + limb.random.vector(-away, away);
        limb.solve();
        const double solved = limb.miss(), length = limb.length();

        glm::quat rotation = yaw(0);
        float bend = 0, stride = 3;
        double best = HUGE_VAL;
        for (int attempt = 0; attempt < 600; ++attempt, stride *= 0.99F) {
            const glm::quat turned = glm::normalize(rotation + limb.random.rotation() * stride);
            const float bent = bend + limb.random.between(-2, 2) * stride;
            limb.pose(turned, bent);
            const double miss = gap(limb.tip.world_position(), limb.goal.target);
            if (miss < best) std::tie(best, rotation, bend) = std::tuple(miss, turned, bent);
        }
        CHECK(solved < best + 1e-4 * length);
        matched += solved > 0.01 * length && best < solved + 0.01 * length ? 1U : 0U;
    }
    CHECK(matched > seeds / 20);
}

TEST_CASE("solving again changes next to nothing") {
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        RandomLimb<Node> limb(seed);
        limb.goal.target = limb.reachable() + limb.random.position();
        if (limb.random.one_in(2)) limb.goal.hinge = glm::vec3(0);
        limb.solve();
        const dvec3 middle = limb.place(limb.middle), tip = limb.place(limb.tip);
        const glm::quat upper = limb.upper.local_rotation();
        limb.solve();
        CHECK(gap(limb.place(limb.tip), tip) < 1e-4 * limb.length());
        CHECK(gap(limb.place(limb.middle), middle) < 1e-3 * limb.length());
        CHECK(gap(limb.upper.local_rotation(), upper) < 1e-2);
    }
}

TEST_CASE("tiny, thin and zero scales give a finite pose, unless they flatten the frame above") {
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        RandomLimb<Node> limb(seed);
        for (Node& node : limb.nodes) node.set_local_scale(limb.random.scale());
        limb.goal.target = limb.random.one_in(3) ? limb.upper.world_position() : limb.reachable();
        if (limb.random.one_in(3)) limb.goal.pole = limb.goal.target;
        if (limb.random.one_in(2)) limb.goal.hinge = glm::vec3(0);
        const Status expected = limb.upper.parent()->is_invertible() ? Status::ok : Status::singular_parent;
        CHECK(solve_two_bone(limb.upper, limb.middle, limb.tip, limb.goal) == expected);
        CHECK(aim(limb.upper, {limb.goal.pole, {0, 0, 1}, 1}) == expected);
        CHECK(std::isfinite(limb.miss()));
    }
}

TEST_CASE("a weight gives each joint that part of its turn") {
    for (std::uint32_t seed = 0; seed < seeds / 4; ++seed) {
        CAPTURE(seed);
        RandomLimb<Node> limb(seed);
        limb.goal.target = limb.reachable();
        limb.solve();
        const glm::quat full[] = {limb.upper.local_rotation(), limb.middle.local_rotation()};
        limb.goal.weight = limb.random.between(0, 1);
        limb.solve_afresh();
        const glm::quat part[] = {limb.upper.local_rotation(), limb.middle.local_rotation()};
        for (std::size_t i = 0; i < 2; ++i) {
            const auto arc = [](glm::quat a, glm::quat b) { return 4 * std::asin(gap(a, b) / 2); };
            const double whole = arc(limb.start[i], full[i]), weight = limb.goal.weight;
            CHECK(std::abs(arc(limb.start[i], part[i]) - weight * whole) < 1e-5);
            CHECK(std::abs(arc(part[i], full[i]) - (1 - weight) * whole) < 1e-5);
        }
    }
}

TEST_CASE("the limb moves smoothly as the target goes out of reach") {
    for (std::uint32_t seed = 0; seed < seeds / 5; ++seed) {
        CAPTURE(seed);
        RandomLimb<BlenderDouble> limb(seed);
        const dvec3 root = limb.place(limb.upper), pole = limb.goal.pole - root;
        const dvec3 from = limb.reachable() - root,
                    to = from * 3.0 + limb.random.vector(-0.3, 0.3) * glm::length(from);
        if (glm::length(glm::cross(glm::normalize(from), glm::normalize(pole))) < 0.5) continue;
        const auto elbow_at = [&](double t) {
            limb.goal.target = root + glm::mix(from, to, t);
            limb.solve_afresh();
            return limb.place(limb.middle);
        };

        // Halving an interval towards its larger change closes in on any jump, which then stays.
        for (int piece = 0; piece < 4; ++piece) {
            double low = piece / 4.0, high = low + 0.25;
            dvec3 first = elbow_at(low), last = elbow_at(high);
            for (int halving = 0; halving < 28; ++halving) {
                const double half = (low + high) / 2;
                const dvec3 between = elbow_at(half);
                const bool early = gap(first, between) > gap(between, last);
                (early ? high : low) = half;
                (early ? last : first) = between;
            }
            CHECK(gap(first, last) < 1e-3 * limb.length());
        }
    }
}

}  // namespace two_bone_property_test
