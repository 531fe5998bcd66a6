#include "support/limb.hpp"

#include <sloth/hierarchy.hpp>

using namespace test;

namespace ik_storages_test {

/// One random limb in all three storages.
struct Copies {
    RandomLimb<Node> limb;
    sloth::Pose<float> pose;
    sloth::Hierarchy<float> world;
    std::vector<sloth::NodeId> ids;

    explicit Copies(std::uint32_t seed) : limb(seed, false) {
        sloth::Skeleton<float> skeleton;
        REQUIRE(skeleton.assign(std::array{-1, 0, 1, 2, 3, 4, 5}) == Status::ok);
        pose = sloth::Pose<float>(skeleton);
        for (std::size_t i = 0; i < limb.nodes.size(); ++i) {
            pose.set_local(i, limb.nodes[i].local_trs());
            ids.push_back(i == 0 ? world.create() : world.create(ids.back()));
            world[ids[i]].set_local_trs(limb.nodes[i].local_trs());
        }
    }
};

TEST_CASE("the solvers give the same in every storage, and allocate in none") {
    for (std::uint32_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        Copies all(seed);
        sloth::TwoBoneGoal<float> goal = all.limb.goal;
        goal.target = all.limb.reachable() + all.limb.random.position();
        const sloth::AimGoal<float> look{goal.pole, {0, 0, 1}, 1};
        const auto node = [&](std::size_t i) { return all.world[all.ids[i]]; };

        std::array<Status, 6> answers{};
        const Work work = work_of([&] {
            answers = {solve_two_bone(all.limb.upper, all.limb.middle, all.limb.tip, goal),
                       solve_two_bone(all.pose, 2, 4, 6, goal),
                       solve_two_bone(node(2), node(4), node(6), goal),
                       aim(all.limb.tip, look),
                       aim(all.pose, 6, look),
                       aim(node(6), look)};
        });
        CHECK(work.allocations == 0);
        for (const Status answer : answers) CHECK(answer == Status::ok);
        const glm::mat4 expected = all.limb.tip.world_matrix();
        CHECK(gap(all.pose.model_matrix(6), expected) < 1e-3 * norm(dmat3(expected)));
        CHECK(gap(node(6).world_matrix(), expected) < 1e-3 * norm(dmat3(expected)));
    }
}

TEST_CASE("the solvers compute no joint below the one that they turn first") {
    Copies all(2);
    CHECK(work_of([&] { solve_two_bone(all.pose, 2, 4, 6, all.limb.goal); }).matrices == 3);
    CHECK(work_of([&] { aim(all.pose, 3, {.axis = {0, 0, 1}}); }).matrices == 2);
}

TEST_CASE("the solvers refuse joints and ids that are not there") {
    Copies all(2), other(2);
    const auto node = [&](std::size_t i) { return all.world[all.ids[i]]; };
    const sloth::AimGoal<float> look{.axis = {0, 0, 1}};
    CHECK(solve_two_bone(all.pose, 2, 4, 7, {}) == Status::bad_index);
    CHECK(solve_two_bone(all.pose, 4, 2, 6, {}) == sloth::Status::not_chain);
    CHECK(aim(all.pose, 7, look) == Status::bad_index);
    CHECK(solve_two_bone(node(2), node(4), other.world[other.ids[6]], {}) == sloth::Status::not_chain);
    all.world.destroy(all.ids[6]);
    CHECK(solve_two_bone(node(2), node(4), node(6), {}) == sloth::Status::stale_id);
    CHECK(aim(node(6), look) == sloth::Status::stale_id);
    CHECK(gap(node(2).local_rotation(), all.limb.start[0]) == 0);
    CHECK(gap(all.pose.local(2).rotation, all.limb.start[0]) == 0);
}

}  // namespace ik_storages_test
