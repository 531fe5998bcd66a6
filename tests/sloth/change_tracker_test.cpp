#include "support/checks.hpp"

#include <optional>

#include <sloth/change_tracker.hpp>

using namespace test;

namespace {

using Tracker = sloth::ChangeTracker<Node>;
using Slots = std::vector<std::uint32_t>;

Slots drained(Tracker& tracker, std::size_t channel = 0) {
    Slots slots;
    CHECK(tracker.drain(channel, [&](std::uint32_t slot, const Node&) { slots.push_back(slot); }) ==
          Status::ok);
    return slots;
}

/// Four roots in slots 0 to 3, not yet drained.
struct Tracked {
    Tracker tracker{2};
    std::optional<Node> nodes[4];

    Tracked() {
        for (auto& node : nodes) tracker.track(node.emplace());
    }
};

}  // namespace

TEST_CASE_FIXTURE(Tracked, "each channel sees a change once, however often the node was read") {
    CHECK(drained(tracker, 0) == Slots{0, 1, 2, 3});
    nodes[3]->add_child(*nodes[1]);
    CHECK(drained(tracker, 0) == Slots{1});
    nodes[3]->set_local_position({1, 0, 0});
    nodes[1]->world_matrix();
    CHECK(drained(tracker, 0) == Slots{1, 3});
    CHECK(drained(tracker, 0).empty());
    CHECK(drained(tracker, 1) == Slots{0, 1, 2, 3});
    CHECK(tracker.drain(2, [](std::uint32_t, const Node&) { FAIL_CHECK("visited"); }) == Status::bad_index);
}

TEST_CASE_FIXTURE(Tracked, "slots are stable, reused, and belong to one tracker") {
    Tracker other;
    CHECK(tracker.track(*nodes[2]) == 2);
    CHECK(other.track(*nodes[2]) == sloth::no_slot);
    other.untrack(*nodes[2]);
    CHECK(tracker.slot_of(*nodes[2]) == 2);
    tracker.untrack(*nodes[2]);
    CHECK(other.track(*nodes[2]) == 0);
    Node newcomer;
    CHECK(tracker.track(newcomer) == 2);
    CHECK(tracker.slot_count() == 4);
}

TEST_CASE("slots come in rising order across every level of the tracker") {
    std::vector<Node> nodes(9000);
    Tracker tracker;
    for (Node& node : nodes) tracker.track(node);
    CHECK(drained(tracker).size() == nodes.size());
    const Slots moved = {0, 7, 8, 63, 64, 4095, 4096, 8191, 8999};
    for (std::size_t i = moved.size(); i-- > 0;) nodes[moved[i]].translate({1, 0, 0});
    Slots visited;
    CHECK(work_of([&] { visited = drained(tracker); }).matrices == moved.size());
    CHECK(visited == moved);
}

TEST_CASE_FIXTURE(Tracked, "a write inside a drain is reported by the next one") {
    tracker.drain(0, [&](std::uint32_t slot, Node& node) {
        if (slot == 1) node.translate({1, 0, 0});
        if (slot == 2) nodes[0]->translate({1, 0, 0});
    });
    CHECK(drained(tracker) == Slots{0, 1});
    CHECK(drained(tracker).empty());
}

TEST_CASE_FIXTURE(Tracked, "nodes may be destroyed and tracked inside a drain") {
    std::vector<Node> many(5000);
    Slots visited, released;
    const auto changed = [&](std::uint32_t slot, const Node&) {
        visited.push_back(slot);
        if (slot != 1) return;
        nodes[1].reset();
        nodes[2].reset();
        for (Node& node : many) tracker.track(node);
    };
    tracker.drain(0, changed);
    CHECK(visited == Slots{0, 1, 3});

    std::size_t count = 0;
    tracker.drain(
        0, [&](std::uint32_t, const Node&) { ++count; },
        [&](std::uint32_t slot) { released.push_back(slot); });
    CHECK(count == many.size());
    CHECK(released == Slots{1});
}

#if defined(__cpp_exceptions)
TEST_CASE_FIXTURE(Tracked, "a visitor that throws loses neither its slot nor those behind it") {
    CHECK_THROWS(
        tracker.drain(0, [](std::uint32_t slot, const Node&) { return slot == 1 ? throw slot : 0; }));
    CHECK(drained(tracker) == Slots{1, 2, 3});
}
#endif

TEST_CASE_FIXTURE(Tracked, "a tracker may be moved, and may die before its nodes") {
    Node bystander;
    {
        Tracker moved(std::move(tracker)), assigned;
        assigned.track(bystander);
        assigned = std::move(moved);
        CHECK(assigned.slot_of(bystander) == sloth::no_slot);
        drained(assigned);
        nodes[2]->translate({1, 0, 0});
        nodes[0].reset();
        CHECK(drained(assigned) == Slots{2});
    }
    nodes[1]->translate({1, 0, 0});
    CHECK(Tracker().track(*nodes[1]) == 0);
    CHECK(Tracker().track(bystander) == 0);
}
