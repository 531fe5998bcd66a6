#include "support/rig.hpp"

#include <optional>

using namespace test;

namespace {

using Pose = sloth::Pose<float>;
using Trs = sloth::Trs<float>;
using Parents = std::vector<std::int32_t>;

/// Hips (0) with a leg (1, 4) and a spine (2) that carries a finger (3, 5). Every joint is a step along X.
struct Figure {
    sloth::Skeleton<float> skeleton;
    Pose pose;

    Figure() {
        CHECK(skeleton.assign(Parents{-1, 0, 0, 2, 1, 3}) == Status::ok);
        pose = Pose(skeleton);
        pose.set_locals(std::vector<Trs>(6, {{1, 0, 0}}));
    }
};

}  // namespace

TEST_CASE_TEMPLATE("a pose is never stale, whatever the order of joints, writes and reads", T, float,
                   double) {
    for (std::uint32_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        Rig<T> rig(seed, 1 + seed);
        sloth::Pose<T> pose(rig.skeleton);
        CHECK(pose.model_matrix(seed) == glm::mat<4, 4, T>(1));
        CHECK(pose.set_locals(rig.locals) == Status::ok);
        for (int step = 0; step < 50; ++step) {
            const std::size_t joint = rig.random.below(pose.size());
            if (rig.random.one_in(2)) {
                pose.set_local(joint, rig.locals[joint] = rig.random.trs());
                CHECK(pose.local(joint) == rig.locals[joint]);
            } else {
                CHECK(rig.model(joint).error_of(rig.random.one_in(4) ? pose.model_matrices()[joint]
                                                                     : pose.model_matrix(joint)) < 16);
            }
        }
    }
}

TEST_CASE_TEMPLATE("a palette is model times inverse bind, as columns or as rows", T, float, double) {
    Rig<T> rig(2, 13);
    sloth::Pose<T> pose(rig.skeleton);
    pose.set_locals(rig.locals);
    std::vector<glm::mat<4, 4, T>> columns(13);
    std::vector<glm::mat<3, 4, T>> rows(13);
    CHECK(pose.write_palette(rows) == Status::ok);
    CHECK(pose.write_palette(columns) == Status::ok);
    for (std::size_t joint = 0; joint < 13; ++joint) {
        const Expected model = rig.model(joint);
        const dmat4 expected = model.matrix * dmat4(rig.inverse_binds[joint]);
        const double limit = 200 * std::numeric_limits<T>::epsilon() * (model.stretch + model.reach);
        CHECK(gap(columns[joint], expected) < limit);
        CHECK(gap(glm::vec<4, T>(1, 2, 3, 1) * rows[joint], dvec3(expected * dvec4(1, 2, 3, 1))) < 4 * limit);
    }
}

TEST_CASE_FIXTURE(Figure, "a pose computes only the joints that a write reached, and does not allocate") {
    const auto cost_of_writing = [&](std::initializer_list<std::size_t> joints) {
        const Work done = work_of([&] {
            for (const std::size_t joint : joints) pose.set_local(joint, {});
            pose.model_matrices();
        });
        CHECK(done.allocations == 0);
        return done.matrices;
    };
    CHECK(cost_of_writing({}) == 6);
    CHECK(cost_of_writing({}) == 0);
    CHECK(cost_of_writing({3}) == 2);
    CHECK(cost_of_writing({5, 4}) == 2);
    CHECK(cost_of_writing({5, 3, 2, 3}) == 3);
    pose.set_local(3, {});
    CHECK(work_of([&] { pose.model_matrix(4); }).matrices == 0);
    CHECK(pose.is_dirty());
}

TEST_CASE_FIXTURE(Figure, "a pose's revision changes with writes alone") {
    const std::uint64_t first = pose.revision();
    pose.model_matrices();
    CHECK(pose.revision() == first);
    pose.set_local(4, {});
    const std::uint64_t second = pose.revision();
    CHECK(second != first);
    pose = Pose(skeleton);
    CHECK(pose.revision() > second);
}

TEST_CASE_FIXTURE(Figure, "a pose refuses bad input whole") {
    const std::uint64_t revision = pose.revision();
    std::vector<Trs> locals(6);
    CHECK(pose.set_local(6, {}) == Status::bad_index);
    CHECK(pose.set_local(1, {.rotation = wxyz(0, 0, 0, 0)}) == Status::degenerate);
    CHECK(pose.set_locals(std::span(locals).first(5)) == Status::size_mismatch);
    locals[5].rotation.x = not_a_number;
    CHECK(pose.set_locals(locals) == Status::not_finite);
    std::vector<glm::mat4> columns(5);
    std::vector<glm::mat3x4> rows(5);
    CHECK(pose.write_palette(columns) == Status::size_mismatch);
    CHECK(pose.write_palette(rows) == Status::size_mismatch);
    CHECK(pose.revision() == revision);
    CHECK(pose.locals()[1] == Trs{{1, 0, 0}});
}

TEST_CASE_FIXTURE(Figure, "a joint that does not exist reads as the identity") {
    pose.capture();
    const std::pair<Pose, std::size_t> cases[] = {
        {pose, 6}, {pose, sloth::no_slot}, {pose, ~std::size_t{0}}, {Pose(), 0}};
    for (const auto& [read, joint] : cases) {
        CHECK(read.local(joint) == Trs{});
        CHECK(Trs{read.local_position(joint), read.local_rotation(joint), read.local_scale(joint)} == Trs{});
        CHECK(Trs{read.model_position(joint), read.model_rotation(joint), read.model_scale(joint)} == Trs{});
        CHECK(gap(read.model_matrix(joint), dmat4(1)) + gap(read.model_matrix(joint, 0.5F), dmat4(1)) == 0);
    }
}

TEST_CASE_FIXTURE(Figure, "a joint's local parts read back, and cannot be written through") {
    const Trs local{{1, 2, 3}, yaw(30), {4, 5, 6}};
    pose.set_local(2, local);
    CHECK(Trs{pose.local_position(2), pose.local_rotation(2), pose.local_scale(2)} == local);
    CHECK_FALSE(std::is_assignable_v<decltype(pose.local_position(2)), glm::vec3>);
    CHECK_FALSE(std::is_assignable_v<decltype(pose.model_rotation(2)), glm::quat>);
}

TEST_CASE_FIXTURE(Figure, "a pose normalises rotations") {
    pose.set_locals(std::vector<Trs>(6, {{1, 0, 0}, yaw(90) * 3.0F}));
    pose.set_local(2, {{1, 0, 0}, yaw(90) * 0.5F});
    CHECK(gap(pose.model_matrix(3), matrix_of<float>({{0, 0, -1}, yaw(270)})) < 2e-6);
}

TEST_CASE_FIXTURE(Figure, "a skeleton refuses bad joints and keeps the ones it has") {
    CHECK(skeleton.assign(Parents{-1, 2, 1}) == Status::cycle);
    CHECK(skeleton.assign(Parents{0}) == Status::cycle);
    CHECK(skeleton.assign(Parents{-1, 2}) == Status::bad_index);
    CHECK(skeleton.assign(Parents{-2}) == Status::bad_index);
    CHECK(skeleton.assign(Parents{-1}, {}) == Status::size_mismatch);
    CHECK(skeleton.assign(Parents{-1}, std::vector{glm::mat4(infinity)}) == Status::not_finite);
    CHECK(
        (skeleton.size() == 6 && skeleton.parents()[5] == 3 && skeleton.inverse_binds()[5] == glm::mat4(1)));
}

TEST_CASE_FIXTURE(Figure, "a pose outlives its skeleton, and copies are independent") {
    CHECK(skeleton.assign(Parents{-1}) == Status::ok);
    skeleton = {};
    Pose copy(skeleton);
    copy = pose;
    const Pose moved(std::move(pose));
    copy.set_local(0, {});
    CHECK(moved.model_matrix(5)[3].x == 4);
    CHECK(copy.model_matrix(5)[3].x == 3);
    CHECK(moved.skeleton().size() == 6);
}

TEST_CASE("a pose of no joints does nothing") {
    for (Pose pose : {Pose(), Pose(sloth::Skeleton<float>())}) {
        CHECK(pose.set_locals({}) == Status::ok);
        CHECK(pose.set_local(0, {}) == Status::bad_index);
        CHECK(pose.write_palette(std::span<glm::mat4>()) == Status::ok);
        CHECK(pose.model_matrices().empty());
    }
}
