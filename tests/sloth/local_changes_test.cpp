// `drain_local` and `create_at`. The random edits check both against a model too.

#include "support/rig.hpp"

#include <sloth/hierarchy.hpp>

using namespace test;

namespace local_changes_test {

using sloth::NodeId;
using World = sloth::Hierarchy<float>;
using Slots = std::vector<std::uint32_t>;

Slots edited(World& world) {
    Slots found;
    CHECK(world.drain_local(0, [&](std::uint32_t slot) { found.push_back(slot); }) == Status::ok);
    return found;
}
Slots moved(World& world) {
    Slots found;
    world.drain(0, [&](std::uint32_t slot, const glm::mat4&) { found.push_back(slot); });
    return found;
}

TEST_CASE("a parent of 1,000 that moves is one report, and so is a child that is reordered") {
    World world;
    const NodeId parent = world.create();
    for (int i = 0; i < 1000; ++i) world.create(parent);
    CHECK(edited(world).size() == 1001);
    world[parent].translate({1, 0, 0});
    CHECK(work_of([&] { CHECK(edited(world) == Slots{0}); }).matrices == 0);
    CHECK(moved(world).size() == 1001);
    world[world.id_at(500)].set_sibling_index(3);
    CHECK((edited(world) == Slots{500} && moved(world).empty()));
    CHECK(world.drain_local(64, [](std::uint32_t) {}) == Status::bad_index);
}

TEST_CASE("a rollback reports the siblings whose order it changes, and no others") {
    World world;
    const NodeId parent = world.create(), a = world.create(parent);
    world.create(parent);
    world.create(parent);
    const World saved = world;
    world[world.create(parent)].place_before(a);
    edited(world);
    world = saved;
    CHECK(edited(world).empty());

    world[a].place_before({});
    edited(world);
    world = saved;
    CHECK(edited(world) == Slots{1, 2, 3});
}

TEST_CASE("a rollback reports a child whose parent's slot gets another node") {
    World world;
    const NodeId parent = world.create(), child = world.create(parent);
    const World saved = world;
    world.destroy(parent);
    world[child].set_parent(world.create(), Keep::local);
    edited(world);
    world = saved;
    CHECK(edited(world) == Slots{0, 1});
}

TEST_CASE("sleeping bodies that are written back are neither marked nor reported") {
    for (std::uint32_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        Random<float> random(seed);
        World world;
        std::vector<NodeId> ids;
        std::vector<glm::vec3> positions;
        std::vector<glm::quat> rotations;
        const glm::vec3 place = random.position() * (seed % 2 == 0 ? 1.0F : 2000.0F);
        for (std::size_t i = 0; i < 8; ++i) {
            ids.insert(ids.begin(), world.create(i == 0 ? NodeId() : ids[random.below(i)]));
            if (seed % 4 < 2) world[ids[0]].set_local_scale(random.stretch());
            positions.push_back(place + random.position());
            rotations.push_back(random.rotation());
        }
        CHECK(world.set_world_poses(ids, positions, rotations) == Status::ok);
        edited(world), moved(world);
        CHECK(world.set_world_poses(ids, positions, rotations) == Status::ok);
        CHECK((edited(world).empty() && moved(world).empty()));

        // The root only turns, and those below it have to stay.
        rotations.back() = random.rotation();
        CHECK(world.set_world_poses(ids, positions, rotations) == Status::ok);
        for (std::size_t i = 0; i < 8; ++i)
            CHECK(gap(world[ids[i]].world_position(), dvec3(positions[i])) < 0.01);
    }
}

TEST_CASE("create_at takes the slots that a file names, and refuses a damaged number") {
    World world;
    const NodeId late = world.create_at(40), early = world.create_at(3, late);
    CHECK((late.slot() == 40 && early.slot() == 3 && world[early].parent() == late));
    CHECK((world.size() == 2 && world.slot_count() == 41 && world.create().slot() == 0));
    CHECK(edited(world) == Slots{0, 3, 40});

    world.destroy(early);
    CHECK(work_of([&] {
              for (const std::uint32_t slot : {40U, 41 + (1U << 20) + 1, sloth::no_slot})
                  CHECK(!world.create_at(slot));
              CHECK(!world.create_at(5000, early));
          }).allocations == 0);
    CHECK(world.create_at(5000).slot() == 5000);
}

TEST_CASE("create_at goes as far as 2^20 beyond what was reserved" * doctest::test_suite("million")) {
    World world;
    world.reserve(100);
    CHECK(!world.create_at(101 + (1U << 20)));
    CHECK(world.create_at(100 + (1U << 20)));
}

}  // namespace local_changes_test
