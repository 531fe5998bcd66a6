// The contract of `drain`, which trackers and hierarchies share.

#include "support/scenes.hpp"

#include <functional>

using namespace test;

namespace {

/// Roots in the slots that have their numbers, not yet drained from either of two channels.
template <class Scene>
struct Drained : Scene {
    explicit Drained(std::size_t count = 4) : Scene(count + 5000, 2) {
        for (std::size_t i = 0; i < count; ++i) CHECK(this->create(i) == i);
    }

    /// Spells a drain: "-2 0 2" is the release of slot 2, and then changes in 0 and 2.
    std::string drain(
        std::size_t channel,
        const std::function<void(const std::string&)>& react = [](const std::string&) {}) {
        std::string events;
        const auto note = [&](const std::string& event) {
            events += (events.empty() ? "" : " ") + event;
            react(event);
        };
        CHECK(this->world.drain(
                  channel, [&](std::uint32_t slot, const auto&) { note(std::to_string(slot)); },
                  [&](std::uint32_t slot) { note(std::to_string(slot).insert(0, 1, '-')); }) == Status::ok);
        return events;
    }

    void nudge(std::size_t i) { (*this)[i].translate({1, 0, 0}); }
};

}  // namespace

TEST_CASE_TEMPLATE("each channel sees a change once, however often the node was read", Scene, EACH_SCENE) {
    Drained<Scene> scene;
    CHECK(scene.drain(0) == "0 1 2 3");
    scene[3].add_child(scene[1]);
    CHECK(scene.drain(0) == "1");
    scene.nudge(3);
    scene[1].world_matrix();
    CHECK(scene.drain(0) == "1 3");
    CHECK(scene.drain(0).empty());
    CHECK(scene.drain(1) == "0 1 2 3");
    CHECK(scene.world.channel_count() == 2);
    CHECK(scene.world.drain(64, [](std::uint32_t, const auto&) { FAIL_CHECK("visited"); }) ==
          Status::bad_index);
}

TEST_CASE_TEMPLATE("slots come in rising order across every level of the flags", Scene, EACH_SCENE) {
    Drained<Scene> scene(9000);
    std::size_t count = 0;
    scene.drain(0, [&](const std::string&) { ++count; });
    CHECK(count == 9000);
    for (const std::size_t slot : {8999U, 8191U, 4096U, 4095U, 4094U, 64U, 63U, 62U, 8U, 7U, 0U})
        scene.nudge(slot);
    CHECK(work_of([&] { CHECK(scene.drain(0) == "0 7 8 62 63 64 4094 4095 4096 8191 8999"); }).matrices ==
          11);
}

TEST_CASE_TEMPLATE("a write inside a drain is reported by the next one", Scene, EACH_SCENE) {
    Drained<Scene> scene;
    scene.drain(0, [&](const std::string& event) {
        if (event == "1") scene.nudge(1);
        if (event == "2") scene.nudge(0);
    });
    CHECK(scene.drain(0) == "0 1");
    CHECK(scene.drain(0).empty());
}

TEST_CASE_TEMPLATE("nodes may be destroyed and created inside a drain", Scene, EACH_SCENE) {
    Drained<Scene> scene;
    CHECK(scene.drain(0, [&](const std::string& event) {
        if (event != "1") return;
        scene.destroy(1);
        scene.destroy(2);
        for (std::size_t i = 4; i < 5004; ++i) scene.create(i);
    }) == "0 1 3");
    std::size_t count = 0;
    CHECK(scene.drain(0, [&](const std::string&) { ++count; }).starts_with("-1 1 2 4 5 "));
    CHECK(count == 5001);
}

TEST_CASE_TEMPLATE("after a drain inside a drain, a live slot is not reported released last", Scene,
                   EACH_SCENE) {
    // The late slot lies in the same batch, in another, and in another group.
    for (const std::size_t late : {3U, 700U, 4200U}) {
        Drained<Scene> scene(late + 1);
        const std::string slot = std::to_string(late);
        scene.drain(0);
        scene.nudge(0);
        scene.nudge(late);
        CHECK(scene.drain(0, [&](const std::string&) {
            scene.destroy(late);
            CHECK(scene.create(late) == late);
            scene.drain(1);
        }) == "0");
        CHECK(scene.drain(0) == std::string("-").append(slot).append(" ").append(slot));
    }
}

TEST_CASE_TEMPLATE("a drain hands out no stale matrix after an inner drain has written", Scene, EACH_SCENE) {
    Drained<Scene> scene(1200);
    float reported = not_a_number;
    scene.world.drain(0, [&](std::uint32_t slot, const auto& node) {
        if (slot == 1) reported = Scene::matrix_in(node)[3].x;
        if (slot != 0) return;
        scene.drain(1, [&](const std::string& event) {
            if (event == "2") scene.nudge(1);
        });
    });
    CHECK(reported == 1);
    CHECK(scene.drain(0) == "1");
}

#if defined(__cpp_exceptions)
TEST_CASE_TEMPLATE("a callback that throws loses neither its slot nor those behind it", Scene, EACH_SCENE) {
    Drained<Scene> scene;
    const auto throw_at = [&](const char* fatal) {
        CHECK_THROWS(scene.drain(0, [&](const std::string& event) { return event == fatal ? throw 1 : 0; }));
    };
    throw_at("1");
    CHECK(scene.drain(0) == "1 2 3");
    for (const std::size_t i : {0U, 1U, 2U}) scene.destroy(i);
    scene.nudge(3);
    throw_at("-1");
    CHECK(scene.drain(0) == "-1 -2 3");
}
#endif

TEST_CASE_TEMPLATE("mark_all brings every node to one channel again", Scene, EACH_SCENE) {
    Drained<Scene> scene;
    scene.drain(0);
    scene.drain(1);
    scene.destroy(1);
    scene.destroy(2);
    scene.create(2);
    CHECK(scene.world.mark_all(1) == Status::ok);
    CHECK(scene.world.mark_all(64) == Status::bad_index);
    CHECK(scene.drain(0) == "-1 -2 1");
    CHECK(scene.drain(1) == "-1 -2 0 1 3");
}

TEST_CASE_TEMPLATE("resolve computes what has changed, and takes nothing from the channels", Scene,
                   EACH_SCENE) {
    Drained<Scene> scene;
    scene[2].add_child(scene[0]);
    scene.drain(0);
    scene.nudge(2);
    scene.nudge(3);
    scene.destroy(3);
    CHECK(work_of([&] { scene.world.resolve(); }).matrices == 2);
    CHECK((!scene[0].is_dirty() && !scene[2].is_dirty()));
    CHECK(work_of([&] { CHECK(scene.drain(0) == "-3 0 2"); }).matrices == 0);
}

TEST_CASE_TEMPLATE("a channel that comes late reports every node, and releases none", Scene, EACH_SCENE) {
    Drained<Scene> scene;
    scene.drain(0);
    scene.destroy(1);
    CHECK(scene.drain(0, [&](const std::string&) { CHECK(scene.drain(63) == "0 2 3"); }) == "-1");
    CHECK((scene.world.mark_all(5) == Status::ok && scene.world.channel_count() == 64));
    scene.nudge(2);
    scene.destroy(3);
    CHECK(scene.drain(5) == "0 2");
    CHECK(scene.drain(63) == "-3 2");
}

TEST_CASE_TEMPLATE("channels stay with their source when it is assigned to or moved from", Scene,
                   EACH_SCENE) {
    Drained<Scene> scene, level(2);
    scene.drain(0);
    level.drain(1);
    SUBCASE("move assignment") {
        scene.world = std::move(level.world);
        CHECK(scene.drain(0) == "-0 -1 -2 -3 0 1");
        CHECK(level.drain(1) == "-0 -1");
    }
    SUBCASE("swap") {
        std::swap(scene.world, level.world);
        CHECK(scene.drain(0) == "-0 -1 -2 -3 0 1");
        CHECK(level.drain(1) == "-0 -1 0 1 2 3");
    }
    SUBCASE("move construction") {
        scene.destroy(2);
        auto moved = std::move(scene.world);
        std::vector<std::uint32_t> released;
        moved.drain(
            0, [](std::uint32_t, const auto&) { FAIL_CHECK("changed"); },
            [&](std::uint32_t slot) { released.push_back(slot); });
        CHECK(released == std::vector<std::uint32_t>{2});
        CHECK(scene.create(5) == 0);
        CHECK(scene.drain(0) == "-0 -1 -2 -3 0");
    }
    CHECK(scene.world.slot_count() == 4);
}

TEST_CASE("a hierarchy that is assigned a copy, or cleared, releases just what has gone") {
    Drained<HierarchyScene<float>> scene;
    auto saved = scene.world;
    for (std::size_t i = 4; i < 200; ++i) scene.create(i);
    for (std::size_t i = 5; i < 200; ++i) scene.destroy(i);
    scene.drain(0);
    scene.world = std::move(saved);
    CHECK(scene.drain(0) == "-4 0 1 2 3");
    CHECK(scene.world.world_matrices().size() == 200);
    scene.world.clear();
    CHECK(scene.drain(0) == "-0 -1 -2 -3");
}
