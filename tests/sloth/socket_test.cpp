#include "support/rig.hpp"

#include <optional>

#include <sloth/change_tracker.hpp>
#include <sloth/socket.hpp>

using namespace test;

namespace {

using Socket = sloth::Socket<float>;
using Pose = sloth::Pose<float>;

/// A character at x = 10 whose hand (joint 1) is at y = 2, with a sword 3 further along Z. Joint 2 is a foot.
struct Armed {
    std::optional<Node> character{std::in_place};
    std::optional<Pose> pose;
    std::optional<Socket> hand{std::in_place};
    Node sword;

    Armed() {
        sloth::Skeleton<float> skeleton;
        CHECK(skeleton.assign(std::vector<std::int32_t>{-1, 0, 0}) == Status::ok);
        pose.emplace(skeleton).set_local(1, {{0, 2, 0}, roll(90), {-1, 1, 1}});
        character->set_local_position({10, 0, 0});
        hand->attach(*character, *pose, 1);
        hand->add_child(sword);
        sword.set_local_position({0, 0, 3});
    }

    double gap_to(const dvec3& position) const { return gap(sword.world_position(), position); }
};

}  // namespace

TEST_CASE_TEMPLATE("never stale: a socket behaves as a node under joints that are nodes", N, Node,
                   BlenderDouble) {
    using T = typename N::value_type;
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        Rig<T> rig(seed, 6);
        sloth::Pose<T> pose(rig.skeleton);
        N character, twin, joints[6];
        for (std::size_t j = 0; j < 6; ++j)
            (rig.parents[j] < 0 ? character : joints[rig.parents[j]]).add_child(joints[j]);
        sloth::Socket<T, typename N::axes_type> socket;

        for (int step = 0; step < 30; ++step) {
            const std::size_t joint = rig.random.below(6);
            const auto trs = rig.random.trs();
            switch (step == 0 ? 0 : rig.random.below(5)) {
            case 0:
                socket.attach(character, pose, joint);
                joints[joint].add_child(twin);
                break;
            case 1: character.set_local_trs(trs); break;
            case 2:
                socket.set_local_trs(trs);
                twin.set_local_trs(trs);
                break;
            default: pose.set_local(joint, trs); joints[joint].set_local_trs(trs);
            }
            if (rig.random.one_in(2)) continue;
            const Expected world = expected_of(&twin);
            CHECK(world.error_of(socket.world_matrix()) < 16);
            CHECK(socket.is_mirrored() == twin.is_mirrored());
            if (world.has_zero) CHECK(gap(socket.world_rotation(), world.product) < 64 * epsilon<N>);
            if (world.condition() > well_conditioned) continue;
            const auto state = socket.local_state();
            socket.set_world_rotation(trs.rotation);
            CHECK(gap(socket.world_rotation(), trs.rotation) < 64 * epsilon<N> * world.condition());
            socket.set_local_state(state);
        }
    }
}

TEST_CASE_FIXTURE(Armed, "a socket is dirtied by its own joints alone, and dirties none") {
    sloth::ChangeTracker<Node> tracker;
    tracker.track(sword);
    const auto changes = [&] {
        int count = 0;
        tracker.drain(0, [&](std::uint32_t, const Node&) { ++count; });
        return count;
    };
    CHECK(changes() == 1);
    character->translate({1, 0, 0});
    CHECK(!pose->is_dirty());
    CHECK(changes() == 1);
    pose->set_local(2, {});
    CHECK(changes() == 0);
    pose->set_locals(std::vector<sloth::Trs<float>>(3, {{0, 5, 0}}));
    CHECK(changes() == 1);
    CHECK(gap_to({11, 10, 3}) == 0);
}

TEST_CASE_FIXTURE(Armed, "the joint counts in the rotation of what is scaled to nothing") {
    sword.set_local_scale({0, 0, 0});
    CHECK(gap(sword.world_rotation(), roll(90)) < 1e-6);
    hand->set_local_scale({0, 0, 0});
    hand->set_world_rotation(yaw(30));
    CHECK(gap(sword.world_rotation(), yaw(30)) < 1e-6);
}

TEST_CASE_FIXTURE(Armed, "a prop is dropped and picked up without a jump") {
    const glm::mat4 held = sword.world_matrix();
    CHECK(sword.set_parent(nullptr, Keep::world) == Status::ok);
    pose->set_local(0, {{1, 1, 1}, yaw(50)});
    CHECK(sword.set_parent(&*hand, Keep::world) == Status::ok);
    CHECK(gap(sword.world_matrix(), held) < 1e-5);
}

TEST_CASE_FIXTURE(Armed, "the sword keeps its place whatever is destroyed first") {
    const glm::mat4 held = sword.world_matrix();
    const glm::vec3 scale = sword.world_scale();
    SUBCASE("the pose") { pose.reset(); }
    SUBCASE("the pose, by assignment") { *pose = Pose(); }
    SUBCASE("the socket") { hand.reset(); }
    SUBCASE("the socket, by assignment") { *hand = Socket(); }
    SUBCASE("the character") { character.reset(); }
    SUBCASE("the attachment") {
        hand->detach();
        CHECK((!hand->pose() && hand->parent() == &*character));
        pose->set_local(0, {{7, 7, 7}});
    }
    CHECK(gap(sword.world_matrix(), held) < 1e-5);
    CHECK(gap(sword.world_scale(), dvec3(scale)) < 1e-5);
}

TEST_CASE_FIXTURE(Armed, "a socket that leaves its character leaves the joint too") {
    SUBCASE("by reparenting") { hand->set_parent(nullptr, Keep::world); }
    SUBCASE("by the character's end") { character.reset(); }
    SUBCASE("by the character's end, on a joint scaled to nothing") {
        pose->set_local(1, {{0, 2, 3}, yaw(40), {0, 0, 0}});
        character.reset();
        CHECK(gap(sword.world_rotation(), yaw(40)) < 1e-6);
    }
    pose->set_local(0, {.rotation = yaw(90)});
    CHECK(!hand->pose());
    CHECK(gap_to({10, 2, 3}) < 1e-6);
}

TEST_CASE_FIXTURE(Armed, "a socket detached from a joint that is not finite keeps its locals") {
    pose->set_locals(std::vector<sloth::Trs<float>>(3, {{3e38F, 0, 0}}));
    sword.world_matrix();
    hand->detach();
    CHECK(gap_to({10, 0, 3}) == 0);
}

TEST_CASE_FIXTURE(Armed, "a socket and its pose may be moved") {
    sword.world_matrix();
    Socket moved_hand(std::move(*hand));
    Pose moved_pose(std::move(*pose));
    CHECK((!hand->pose() && hand->world_matrix() == glm::mat4(1)));
    hand.reset();
    pose.reset();
    CHECK((moved_hand.pose() == &moved_pose && moved_hand.joint() == 1));
    CHECK(gap_to({10, 2, 3}) < 1e-6);
    Pose(moved_pose).set_local(0, {{9, 9, 9}});
    moved_pose.set_local(0, {{0, 1, 0}});
    CHECK(gap_to({10, 3, 3}) < 1e-6);
}

TEST_CASE_FIXTURE(Armed, "a node moved out of a socket leaves the joint behind") {
    sword.world_matrix();
    const Node plain(std::move(*hand));
    CHECK(gap_to({10, 0, 3}) == 0);
    CHECK((!hand->pose() && hand->world_matrix() == glm::mat4(1)));
}

TEST_CASE_FIXTURE(Armed, "a socket refuses a missing joint and a cycle") {
    CHECK(hand->attach(*character, *pose, 3) == Status::bad_index);
    CHECK(hand->attach(sword, *pose, 2) == Status::cycle);
    CHECK(hand->joint() == 1);
    CHECK(gap_to({10, 2, 3}) < 1e-6);
}
