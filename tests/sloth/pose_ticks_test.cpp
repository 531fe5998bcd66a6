// A pose between two captures.

#include "support/rig.hpp"

using namespace test;

namespace pose_ticks_test {

using Pose = sloth::Pose<float>;

/// A shoulder with a hand one step along X.
struct Arm {
    Pose pose;
    std::vector<glm::mat4> palette = std::vector<glm::mat4>(2);

    Arm() {
        sloth::Skeleton<float> skeleton;
        CHECK(skeleton.assign({1, -1}) == Status::ok);
        pose = Pose(skeleton);
        pose.set_local_position(0, {1, 0, 0});
    }

    /// By both ways of asking.
    double error_at(float alpha, const sloth::Trs<float>& hand) {
        CHECK(pose.write_palette(palette, alpha) == Status::ok);
        return gap(palette[0], matrix_of(hand)) + gap(pose.model_matrix(0, alpha), matrix_of(hand));
    }
};

TEST_CASE_FIXTURE(Arm, "between two ticks a hand swings on its arm, and later writes do not show") {
    CHECK(error_at(0.3F, {{1, 0, 0}}) == 0);
    pose.capture();
    pose.set_local_rotation(1, roll(90));
    CHECK((!pose.is_moving() && error_at(0.3F, {{1, 0, 0}}) == 0));
    pose.capture();
    pose.set_local_position(1, {50, 0, 0});
    CHECK(pose.is_moving());
    CHECK(error_at(0.5F, {{0.707107F, 0.707107F, 0}, roll(45)}) < 2e-6);
    CHECK(error_at(2, {{-1, 0, 0}, roll(180)}) < 2e-6);

    const Pose copy = pose;
    pose.capture();
    pose.capture();
    CHECK(!pose.is_moving());
    CHECK(error_at(0, {{50, 1, 0}, roll(90)}) < 2e-6);
    pose = copy;
    CHECK(error_at(0, {{1, 0, 0}}) == 0);
}

TEST_CASE_FIXTURE(Arm, "a joint that flips between two ticks keeps its width") {
    for (const float from : {1.0F, -1.0F}) {
        pose.set_local(0, {{0, 0, 0}, yaw(0), {from, 1, -1}});
        pose.capture();
        pose.set_local(0, {{1, 0, 0}, yaw(0), {-from, 1, 0}});
        pose.capture();
        CHECK(error_at(0, {{0, 0, 0}, yaw(0), {from, 1, -1}}) == 0);
        CHECK(error_at(0.5F, {{0.5, 0, 0}, yaw(0), {-from, 1, -0.5}}) < 1e-6);
    }
}

TEST_CASE_FIXTURE(Arm, "the last frame's palette gives a skin steady motion vectors across ticks") {
    pose.set_local_position(0, {0, 0, 0});
    pose.capture();
    std::vector<glm::mat4> last = palette;
    for (int frame = 0; frame < 12; ++frame) {
        if (frame % 4 == 0) {
            pose.set_local_position(1, {frame + 4, 0, 0});
            pose.capture();
        }
        last.swap(palette);
        CHECK(pose.write_palette(palette, static_cast<float>(frame % 4) / 4) == Status::ok);
        if (frame > 0) CHECK(palette[0][3].x - last[0][3].x == 1);
    }
}

TEST_CASE_FIXTURE(Arm, "a palette between ticks refuses bad input") {
    pose.capture();
    std::vector<glm::mat3x4> rows(1);
    palette[0] = glm::mat4(7);
    CHECK(pose.write_palette(rows, 0.5F) == Status::size_mismatch);
    CHECK(pose.write_palette(palette, not_a_number) == Status::not_finite);
    CHECK(gap(palette[0], glm::mat4(7)) == 0);
    glm::mat4 hand(0);
    CHECK(assert_of([&] { hand = pose.model_matrix(0, not_a_number); }).starts_with("Pose::model_matrix:"));
    CHECK(gap(hand, matrix_of<float>({{1, 0, 0}})) == 0);
    Pose empty;
    empty.capture();
    CHECK(empty.write_palette(std::span<glm::mat4>(), 0.5F) == Status::ok);
}

TEST_CASE_TEMPLATE(
    "a pose of any size blends its locals between ticks, is exact at both, and does not allocate", T, float,
    double) {
    for (const std::uint32_t size : {1U, 19U, 300U}) {
        CAPTURE(size);
        Rig<T> rig(size, size);
        sloth::Pose<T> pose(rig.skeleton);
        std::vector<sloth::Trs<T>> ticks[2];
        std::vector<glm::mat<4, 4, T>> models[2], palettes[2], palette(size);
        std::vector<glm::mat<3, 4, T>> rows(size);
        pose.capture();
        for (std::size_t tick = 0; tick < 2; ++tick) {
            for (const sloth::Trs<T>& local : rig.locals)
                ticks[tick].push_back(
                    {rig.random.position(), rig.random.rotation(), local.scale * rig.random.between(1, 2)});
            pose.set_locals(ticks[tick]);
            CHECK(work_of([&] { pose.capture(); }).allocations == 0);
            models[tick].assign(pose.model_matrices().begin(), pose.model_matrices().end());
            CHECK(pose.write_palette(palettes[tick] = palette) == Status::ok);
        }
        for (std::size_t tick = 0; tick < 2; ++tick) {
            CHECK(pose.write_palette(palette, static_cast<T>(tick)) == Status::ok);
            for (std::size_t joint = 0; joint < size; ++joint)
                CHECK(gap(palette[joint], palettes[tick][joint]) +
                          gap(pose.model_matrix(joint, static_cast<T>(tick)), models[tick][joint]) ==
                      0);
        }

        for (std::size_t joint = 0; joint < size; ++joint)
            rig.locals[joint] = sloth::blend(ticks[0][joint], ticks[1][joint], 0.25);
        CHECK(work_of([&] { CHECK(pose.write_palette(rows, 0.25) == Status::ok); }).allocations == 0);
        for (std::size_t joint = 0; joint < size; ++joint) {
            const Expected model = rig.model(joint);
            const dvec3 skinned(model.matrix * dmat4(rig.inverse_binds[joint]) * dvec4(1, 2, 3, 1));
            CHECK(model.error_of(pose.model_matrix(joint, 0.25)) < 16);
            CHECK(gap(glm::vec<4, T>(1, 2, 3, 1) * rows[joint], skinned) <
                  1000 * std::numeric_limits<T>::epsilon() * (model.stretch + model.reach));
        }
    }
}

TEST_CASE("the tip of a very long chain is found between ticks") {
    std::vector<std::int32_t> parents(700);
    std::iota(parents.begin(), parents.end(), -1);
    sloth::Skeleton<float> skeleton;
    CHECK(skeleton.assign(parents) == Status::ok);
    Pose pose(skeleton);
    pose.set_locals(std::vector<sloth::Trs<float>>(700, {{1, 0, 0}}));
    pose.capture();
    pose.set_local_rotation(299, roll(120));
    pose.capture();
    CHECK(gap(pose.model_matrix(699, 0.75F), matrix_of<float>({{300, 400, 0}, roll(90)})) < 1e-2);
}

}  // namespace pose_ticks_test
