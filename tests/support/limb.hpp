#pragma once

#include <array>

#include "random.hpp"

#include <sloth/ik.hpp>

namespace test {

/// The part of `v` that is square to `line`.
inline dvec3 off_line(const dvec3& line, const dvec3& v) {
    return v - line * (glm::dot(v, line) / glm::dot(line, line));
}

inline double angle_between(const dvec3& a, const dvec3& b) {
    return std::atan2(glm::length(glm::cross(a, b)), glm::dot(a, b));
}

/// Straight bones of 3 and 4 along +Y, on a body.
struct Arm {
    Node body, shoulder, elbow, wrist;

    Arm() {
        body.add_child(shoulder);
        shoulder.add_child(elbow);
        elbow.add_child(wrist);
        elbow.set_local_position({0, 3, 0});
        wrist.set_local_position({0, 4, 0});
    }

    Status solve(const sloth::TwoBoneGoal<float>& goal) {
        return solve_two_bone(shoulder, elbow, wrist, goal);
    }
    auto state() const {
        return std::array{shoulder.local_state(), elbow.local_state(), wrist.local_state()};
    }
};

/// A random chain under two ancestors. By its seed it is evenly scaled, or stretched along straight bones, or
/// has stretch, shear, mirrors and further joints everywhere.
template <class N>
struct RandomLimb {
    using T = typename N::value_type;
    using vec3 = typename N::vec3;

    Random<T> random;
    std::array<N, 7> nodes;
    N &upper = nodes[2], &middle = nodes[4], &tip = nodes[6];
    sloth::TwoBoneGoal<T> goal;
    std::array<typename N::quat, 2> start;

    explicit RandomLimb(std::uint32_t seed, bool shear = true) : random(seed) {
        const bool even = seed % 4 == 0, straight = seed % 4 == 1;
        chain(nodes);
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            sloth::Trs<T> trs = random.moderate_trs();
            if (even) trs.scale = glm::sign(trs.scale) * trs.scale.x;
            if (straight && i > 2) trs = {.position = {0, random.between(0.5, 3), 0}, .scale = trs.scale};
            nodes[i].set_local_trs(i % 2 == 1 && random.one_in(2) ? sloth::Trs<T>{} : trs);
            if (shear && seed % 4 == 3 && random.one_in(2))
                nodes[i].set_local_shear(random.vector(-0.3, 0.3));
        }
        goal.hinge = straight ? vec3(0, 0, 1) : random.position();
        goal.pole = upper.world_position() + random.position();
        start = {upper.local_rotation(), middle.local_rotation()};
    }

    static dvec3 place(const N& node) { return expected_of(&node).position(); }
    double length() const { return gap(place(upper), place(middle)) + gap(place(middle), place(tip)); }
    double miss() const { return gap(goal.target, place(tip)); }

    void pose(const typename N::quat& rotation, T bend) {
        upper.set_local_rotation(rotation);
        middle.set_local_rotation(start[1] * glm::angleAxis(bend, glm::normalize(goal.hinge)));
    }

    /// Where the tip would be in that pose.
    vec3 tip_in(const typename N::quat& rotation, T bend) {
        pose(rotation, bend);
        const vec3 reached(place(tip));
        pose(start[0], 0);
        return reached;
    }

    /// The bends at which a straight limb opens and folds fully come up often.
    vec3 reachable() {
        const T bend =
            random.one_in(4) ? glm::pi<T>() * static_cast<T>(random.below(2)) : random.between(-3.2, 3.2);
        return tip_in(random.rotation(), bend);
    }

    void solve() { REQUIRE(solve_two_bone(upper, middle, tip, goal) == Status::ok); }
    void solve_afresh() {
        pose(start[0], 0);
        solve();
    }
};

}  // namespace test
