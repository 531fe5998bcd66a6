#include "support/random.hpp"

#include <optional>

#include <sloth/motion.hpp>

using namespace test;

namespace {

using Motion = sloth::Motion<float>;

Motion between(const dmat4& previous, const dmat4& current) {
    return {glm::mat4(previous), glm::mat4(current)};
}

/// A parent in slot 0 and its child in slot 1, captured once, with two frames in flight.
struct Captured {
    std::optional<Node> parent{std::in_place}, child{std::in_place};
    sloth::ChangeTracker<Node> tracker;
    sloth::MotionHistory<Node> history{2};

    Captured() {
        parent->add_child(*child);
        tracker.track(*parent);
        tracker.track(*child);
        history.capture(tracker);
    }

    /// Captures, and gives the child's motion along X.
    float step() {
        history.capture(tracker);
        return history.motion(1).current[3].x - history.motion(1).previous[3].x;
    }

    int uploads(std::size_t channel) {
        int count = 0;
        history.drain(channel, [&](std::uint32_t, const Motion&) { ++count; });
        return count;
    }
};

}  // namespace

TEST_CASE("interpolation agrees with a blend of the parts") {
    Random<float> random(5);
    for (int i = 0; i < 200; ++i) {
        const sloth::Trs<float> from = random.moderate_trs();
        const sloth::Trs<float> to{random.position(), random.rotation(), from.scale * random.vector(0.5, 2)};
        const Motion motion = between(matrix_of(from), matrix_of(to));
        const float alpha = random.between(0, 1);
        CHECK(gap(motion.interpolate(alpha), matrix_of(sloth::blend(from, to, alpha))) < 2e-5);
        CHECK(motion.interpolate(0) == motion.previous);
        CHECK(motion.interpolate(1) == motion.current);
    }
}

TEST_CASE("interpolation carries shear, spins no growing node, and switches a mirror at once") {
    const dmat4 shear(dmat3(1, 0, 0, 0.5, 1, 0, 0, 0, 1));
    const auto turned = [](float degrees, const glm::vec3& scale) {
        return matrix_of<float>({{}, yaw(degrees), scale});
    };
    CHECK(gap(between(shear, turned(80, {1, 1, 1}) * shear).interpolate(0.25F),
              turned(20, {1, 1, 1}) * shear) < 1e-6);
    CHECK(gap(between(turned(0, {0, 0, 0}), turned(120, {2, 2, 2})).interpolate(0.5F),
              turned(120, {1, 1, 1})) < 1e-6);
    CHECK(gap(between(turned(120, {2, -2, 2}), turned(0, {0, 0, 0})).interpolate(0.5F),
              turned(120, {1, -1, 1})) < 1e-6);
    CHECK(gap(between(turned(150, {1, 1, 1}), turned(150, {-1, 1, 1})).interpolate(0.25F),
              turned(150, {-1, 1, 1})) < 1e-6);
    CHECK(gap(between(turned(150, {-1, 1, 1}), turned(150, {1, 1, 1})).interpolate(0.25F),
              turned(150, {1, 1, 1})) < 1e-6);
}

TEST_CASE_FIXTURE(Captured,
                  "a node that stops is uploaded once more on each channel, and then costs nothing") {
    child->translate({2, 0, 0});
    CHECK(step() == 2);
    CHECK((history.moving().size() == 1 && history.moving()[0] == 1));
    CHECK(uploads(0) + uploads(1) == 4);
    CHECK(step() == 0);
    CHECK(history.moving().empty());
    CHECK(uploads(0) == 1);
    const Work done = work_of([&] { step(); });
    CHECK(done.matrices + done.allocations == 0);
    CHECK(uploads(0) == 0);
    CHECK(uploads(1) == 1);
}

TEST_CASE_FIXTURE(Captured, "a teleport resets the whole subtree, for one step") {
    SUBCASE("before the move") {
        history.teleport(tracker, *parent);
        parent->translate({100, 0, 0});
    }
    SUBCASE("after the move") {
        parent->translate({100, 0, 0});
        history.teleport(tracker, *parent);
    }
    SUBCASE("with no move") { history.teleport(tracker, *parent); }
    CHECK(step() == 0);
    CHECK(history.moving().empty());
    parent->translate({1, 0, 0});
    CHECK(step() == 1);
}

TEST_CASE_FIXTURE(Captured, "a reused slot inherits no motion, and a released one is not uploaded") {
    child->translate({2, 0, 0});
    step();
    SUBCASE("reused") {
        child.emplace().set_local_position({50, 0, 0});
        tracker.track(*child);
        CHECK(step() == 0);
        CHECK(history.motion(1).current[3].x == 50);
    }
    SUBCASE("released") {
        child.reset();
        step();
        CHECK(uploads(0) == 1);
    }
}

TEST_CASE_FIXTURE(Captured, "mark_all has one channel report every slot in use again") {
    child.reset();
    history.capture(tracker);
    CHECK(uploads(0) + uploads(1) == 2);
    CHECK(history.mark_all(1) == Status::ok);
    CHECK(uploads(0) == 0);
    CHECK(uploads(1) == 1);
}

TEST_CASE_FIXTURE(Captured, "a history's channel reports everything at its first drain, up to the 64th") {
    CHECK(uploads(63) == 2);
    CHECK(uploads(63) == 0);
    const auto ignore = [](std::uint32_t, const Motion&) {};
    CHECK(history.mark_all(64) == Status::bad_index);
    CHECK(history.drain(64, ignore) == Status::bad_index);
    CHECK(history.drain_drawn(64, ignore) == Status::bad_index);
}
