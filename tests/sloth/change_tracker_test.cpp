// What only a tracker has. channels_test.cpp has the contract of `drain`.

#include "support/checks.hpp"

#include <optional>

#include <sloth/change_tracker.hpp>
#include <sloth/motion.hpp>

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

TEST_CASE_FIXTURE(Tracked, "a new history on a drained channel knows a still node") {
    nodes[1]->set_local_position({5, 0, 0});
    drained(tracker);
    sloth::MotionHistory<Node> history;
    history.capture(tracker);
    CHECK(gap(history.motion(1).interpolate(0.5F), matrix_of<float>({{5, 0, 0}})) == 0);
}

TEST_CASE_FIXTURE(Tracked, "a history can be asked for a slot that no capture has seen") {
    sloth::MotionHistory<Node> history;
    history.capture(tracker);
    std::vector<Node> late(500);
    for (Node& node : late) tracker.track(node);
    assert_of([&] { CHECK(gap(history.motion(tracker.slot_of(late.back())).current, dmat4(1)) == 0); });
}
