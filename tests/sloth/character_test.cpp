#include "support/rig.hpp"

#include <optional>

#include <sloth/change_tracker.hpp>
#include <sloth/character.hpp>

using namespace test;

namespace {

using Character = sloth::Character<float>;
using Pose = sloth::Pose<float>;

/// A character at x = 10 whose hand (joint 1) is at y = 2, with a sword 3 further along Z. Joint 2 is a foot.
struct Armed {
    std::optional<Character> character{std::in_place};
    Pose* pose = &character->pose();
    std::optional<Node> hand{std::in_place};
    Node sword;

    Armed() {
        sloth::Skeleton<float> skeleton;
        CHECK(skeleton.assign(std::vector<std::int32_t>{-1, 0, 0}) == Status::ok);
        (*pose = Pose(skeleton)).set_local(1, {{0, 2, 0}, roll(90), {-1, 1, 1}});
        character->set_local_position({10, 0, 0});
        hand->attach(*character, 1);
        hand->add_child(sword);
        sword.set_local_position({0, 0, 3});
    }

    double gap_to(const dvec3& position) const { return gap(sword.world_position(), position); }
};

}  // namespace

TEST_CASE_TEMPLATE("never stale: an attached node behaves as a node under joints that are nodes", N, Node) {
    using T = typename N::value_type;
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        Rig<T> rig(seed, 6);
        Character character{Pose(rig.skeleton)};
        Pose& pose = character.pose();
        N twin, joints[6];
        for (std::size_t j = 0; j < 6; ++j)
            (rig.parents[j] < 0 ? static_cast<N&>(character) : joints[rig.parents[j]]).add_child(joints[j]);
        N prop;

        for (int step = 0; step < 30; ++step) {
            const std::size_t joint = rig.random.below(6);
            const auto trs = rig.random.trs();
            switch (step == 0 ? 0 : rig.random.below(5)) {
            case 0:
                prop.attach(character, joint);
                joints[joint].add_child(twin);
                break;
            case 1: character.set_local_trs(trs); break;
            case 2:
                prop.set_local_trs(trs);
                twin.set_local_trs(trs);
                break;
            default: pose.set_local(joint, trs); joints[joint].set_local_trs(trs);
            }
            if (rig.random.one_in(2)) continue;
            const Expected world = expected_of(&twin);
            CHECK(world.error_of(prop.world_matrix()) < 16);
            CHECK(prop.is_mirrored() == twin.is_mirrored());
            if (world.has_zero) CHECK(gap(prop.world_rotation(), world.product) < 64 * epsilon<N>);
            if (world.condition() > well_conditioned) continue;
            const auto state = prop.local_state();
            prop.set_world_rotation(trs.rotation);
            CHECK(gap(prop.world_rotation(), trs.rotation) < 64 * epsilon<N> * world.condition());
            prop.set_local_state(state);
        }
    }
}

TEST_CASE_FIXTURE(Armed, "an attached node is dirtied by its own joints alone, and dirties none") {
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
    SUBCASE("the attached node") { hand.reset(); }
    SUBCASE("the attached node, by assignment") { *hand = Node(); }
    SUBCASE("the character") { character.reset(); }
    SUBCASE("the attachment") {
        hand->detach();
        CHECK((hand->joint() == sloth::no_joint && hand->parent() == &*character));
        pose->set_local(0, {{7, 7, 7}});
    }
    CHECK(gap(sword.world_matrix(), held) < 1e-5);
    CHECK(gap(sword.world_scale(), dvec3(scale)) < 1e-5);
}

TEST_CASE_FIXTURE(Armed, "an attached node that leaves its character leaves the joint too") {
    SUBCASE("by reparenting") { hand->set_parent(nullptr, Keep::world); }
    SUBCASE("by the character's end") { character.reset(); }
    SUBCASE("by the character's end, on a joint scaled to nothing") {
        pose->set_local(1, {{0, 2, 3}, yaw(40), {0, 0, 0}});
        character.reset();
        CHECK(gap(sword.world_rotation(), yaw(40)) < 1e-6);
    }
    if (character) pose->set_local(0, {.rotation = yaw(90)});
    CHECK(hand->joint() == sloth::no_joint);
    CHECK(gap_to({10, 2, 3}) < 1e-6);
}

TEST_CASE_FIXTURE(Armed, "an attached node detached from a joint that is not finite keeps its locals") {
    pose->set_locals(std::vector<sloth::Trs<float>>(3, {{3e38F, 0, 0}}));
    sword.world_matrix();
    hand->detach();
    CHECK(gap_to({10, 0, 3}) == 0);
}

TEST_CASE_FIXTURE(Armed, "an attached node and its character may be moved") {
    sword.world_matrix();
    Node moved_hand(std::move(*hand));
    Character moved(std::move(*character));
    Pose& moved_pose = moved.pose();
    CHECK((hand->joint() == sloth::no_joint && hand->world_matrix() == glm::mat4(1)));
    hand.reset();
    character.reset();
    CHECK(moved_hand.joint() == 1);
    CHECK(gap_to({10, 2, 3}) < 1e-6);
    Pose(moved_pose).set_local(0, {{9, 9, 9}});
    moved_pose.set_local(0, {{0, 1, 0}});
    CHECK(gap_to({10, 3, 3}) < 1e-6);
}

static_assert(!std::is_constructible_v<Node, Character> && !std::is_assignable_v<Node&, Character>);
static_assert(sizeof(void*) != 8 || sizeof(Node) == 192);

TEST_CASE_FIXTURE(Armed, "a character that is moved through its base keeps the sword in place") {
    Node& base = *character;
    SUBCASE("into a plain node, which has no pose to take") {
        const Node plain(std::move(base));
        pose->set_local(0, {{7, 7, 7}});
        CHECK((hand->joint() == sloth::no_joint && hand->parent() == &plain));
        CHECK(gap_to({10, 2, 3}) < 1e-6);
    }
    SUBCASE("into another character, which takes the pose") {
        Character other;
        // NOLINTNEXTLINE(bugprone-use-after-move): only one subcase runs at a time.
        static_cast<Node&>(other) = std::move(base);
        other.pose().set_local(0, {{0, 1, 0}});
        CHECK(gap_to({10, 3, 3}) < 1e-6);
    }
}

TEST_CASE_FIXTURE(Armed, "a clone of a character has a pose of its own, with the sword on it") {
    Character twin;
    Node plain, copies[2];
    Node* next = copies;
    Node* body = &twin;
    SUBCASE("into a character") {}
    SUBCASE("into a plain node") { body = &plain; }
    character->clone_subtree(
        [&](const Node& original) -> Node& { return original.pose() ? *body : *next++; });
    CHECK(gap(copies[1].world_matrix(), sword.world_matrix()) < 1e-6);

    pose->set_local(0, {{0, 5, 0}});
    twin.pose().set_local(0, {{0, 1, 0}});
    CHECK(gap(copies[1].world_position(), {10, body == &twin ? 3 : 2, 3}) < 1e-6);
}

TEST_CASE_FIXTURE(Armed, "an attached node refuses a missing joint and a cycle") {
    CHECK(hand->attach(*character, 3) == Status::bad_index);
    CHECK(hand->attach(sword, 2) == Status::bad_index);
    CHECK(hand->joint() == 1);
    CHECK(gap_to({10, 2, 3}) < 1e-6);
}
