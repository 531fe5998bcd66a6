// An id names one node: in its hierarchy and the copies of it, and nowhere else.

#include "support/checks.hpp"

#include <set>

#include <sloth/hierarchy.hpp>

namespace node_id_test {

using namespace test;
using sloth::NodeId;
using World = sloth::Hierarchy<float>;

TEST_CASE("an id that a rollback removed does not reach the next node in its slot") {
    for (const bool by_move : {false, true}) {
        World world;
        const NodeId player = world.create();
        World saved = world;
        const NodeId bullet = world.create();
        by_move ? world = std::move(saved) : world = saved;
        const NodeId door = world.create();
        CHECK((door.slot() == bullet.slot() && world.destroy(bullet) == Status::stale_id));
        CHECK((world.contains(door) && world.contains(player)));
    }
}

TEST_CASE("a copy and its original give different ids from then on") {
    World world;
    const NodeId both = world.create();
    World copy = world;
    const NodeId here = world.create(), there = copy.create();
    CHECK((here.slot() == there.slot() && copy.contains(both)));
    CHECK((!copy.contains(here) && !world.contains(there)));
}

TEST_CASE("an id of another hierarchy is stale") {
    World a, b;
    const NodeId x = a.create(), y = b.create();
    a.create();
    const NodeId second = b.create();
    CHECK(a[x].set_parent(b[second], Keep::local) == Status::stale_id);
    CHECK((b.destroy(x) == Status::stale_id && !b.create(x) && b.size() == 2));
    CHECK(!(a[x] == b[y]));
}

TEST_CASE("no id survives clear or a new level") {
    World world, level;
    const NodeId cleared = world.create(world.create());
    world.clear();
    CHECK((world.size() == 0 && world.roots().empty() && world.slot_count() == 2));
    const NodeId first = world.create(), second = world.create();
    CHECK((first.slot() == 0 && second.slot() == 1 && !world[second].parent() && !world.contains(cleared)));
    const NodeId loaded = level.create();
    world = std::move(level);
    CHECK((world.contains(loaded) && !world.contains(first) && world.world_matrices().size() == 2));
}

TEST_CASE("the lowest free slot is taken first, across words and groups") {
    World world;
    while (world.size() < 9000) world.create();
    for (const std::uint32_t slot : {4095U, 8999U, 3U, 64U, 4096U}) world.destroy(world.id_at(slot));
    World copy = world;
    for (World* each : {&world, &copy})
        for (const std::uint32_t slot : {3U, 64U, 4095U, 4096U, 8999U, 9000U})
            CHECK(each->create().slot() == slot);
}

TEST_CASE("ids are ordered and hashed by slot, and go through an integer") {
    World a, b;
    std::set<NodeId> ids;
    for (int i = 0; i < 20; ++i) {
        const NodeId own = a.create(), other = b.create();
        CHECK(std::hash<NodeId>{}(own) == std::hash<NodeId>{}(other));
        CHECK(NodeId::from_bits(own.bits()) == own);
        ids.insert(i % 2 == 0 ? own : other);
    }
    std::uint32_t next = 0;
    for (const NodeId id : ids) CHECK(id.slot() == next++);
    static_assert(NodeId().bits() == 0 && !NodeId::from_bits(0) && !NodeId::from_bits(7));
    CHECK(!a.contains(NodeId::from_bits(~std::uint64_t{0})));
}

}  // namespace node_id_test
