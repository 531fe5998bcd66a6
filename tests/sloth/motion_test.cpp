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
        history.capture(tracker, 0);
    }

    /// Captures, and gives the child's motion along X.
    float step() {
        history.capture(tracker, 0);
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
        const sloth::Trs<float> from = random.tame_trs();
        const sloth::Trs<float> to{random.position(), random.rotation(), from.scale * random.vector(0.5, 2)};
        const Motion motion = between(matrix_of(from), matrix_of(to));
        const float alpha = random.between(0, 1);
        CHECK(gap(motion.interpolate(alpha), matrix_of(sloth::blend(from, to, alpha))) < 2e-5);
        CHECK(motion.interpolate(0) == motion.previous);
        CHECK(motion.interpolate(1) == motion.current);
    }
}

TEST_CASE("interpolation carries shear, and neither spins a growing node nor a flipping one") {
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
              turned(150, {0.5F, 1, 1})) < 1e-6);
    CHECK(gap(between(turned(150, {-1, 1, 1}), turned(150, {1, 1, 1})).interpolate(0.25F),
              turned(150, {-0.5F, 1, 1})) < 1e-6);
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
    history.capture(tracker, 0);
    CHECK(uploads(0) + uploads(1) == 2);
    CHECK(history.mark_all(1) == Status::ok);
    CHECK(uploads(0) == 0);
    CHECK(uploads(1) == 1);
}

TEST_CASE_FIXTURE(Captured, "a history refuses unknown channels") {
    CHECK(history.mark_all(2) == Status::bad_index);
    CHECK(history.capture(tracker, 1) == Status::bad_index);
    CHECK(history.drain(2, [](std::uint32_t, const Motion&) {}) == Status::bad_index);
}

TEST_CASE("until it has interpolated, a history allocates only when its tracker has grown") {
    constexpr std::size_t count = 100;
    std::vector<Node> nodes(count), folders(count);
    sloth::ChangeTracker<Node> tracker;
    sloth::MotionHistory<Node> history;
    Node root;
    tracker.track(root);
    for (Node& node : nodes) tracker.track(node);
    history.capture(tracker, 0);

    // More untracked, stretched ancestors than there is spare room for.
    for (std::size_t i = 0; i < count; ++i) {
        root.add_child(folders[i]);
        folders[i].add_child(nodes[i]);
        folders[i].set_local_scale({2, 1, 1});
        nodes[i].set_local_trs({{1, 0, 0}, roll(30)});
    }
    const auto step = [&](float degrees) {
        root.set_local_rotation(yaw(degrees));
        return work_of([&] { history.capture(tracker, 0); }).allocations;
    };
    const auto halfway = [&](const Node& node) {
        return glm::vec3(history.interpolate(tracker, node, 0.5F)[3]);
    };
    CHECK(step(-60) + step(0) + step(60) == 0);
    CHECK(gap(glm::vec3(history.motion(count).current[3]), {1, 0, -1.732051}) < 1e-5);
    CHECK(gap(halfway(nodes.front()), {1.732051, 0, -1}) < 1e-5);
    CHECK(gap(halfway(nodes.back()), {1.5, 0, -0.866025}) < 1e-5);

    step(0);
    step(60);
    CHECK(gap(halfway(nodes.back()), {1.732051, 0, -1}) < 1e-5);
}
