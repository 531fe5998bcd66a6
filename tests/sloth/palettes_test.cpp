// Palettes without a pose, of skins, and from bad values. These tests also hold under -ffast-math, but for
// the last bits.

#include "support/rig.hpp"

#include <bit>
#include <cstring>

using namespace test;

namespace palettes_test {

using Pose = sloth::Pose<float>;
using Trs = sloth::Trs<float>;

template <class Matrix>
bool same_bits(const std::vector<Matrix>& a, std::span<const Matrix> b) {
    return std::memcmp(a.data(), b.data(), b.size_bytes()) == 0;
}

TEST_CASE_TEMPLATE("a skeleton writes what a pose would, bit for bit and without allocating", T, float,
                   double) {
    using mat4 = glm::mat<4, 4, T>;
    for (const std::uint32_t size : {1U, 8U, 19U, 130U, 191U, 192U, 383U, 384U, 1500U}) {
        Rig<T> rig(size, size);
        sloth::Pose<T> pose(rig.skeleton);
        for (const T length : {T(1), T(1.001)}) {
            INFO("joints ", size, ", length ", length);
            rig.locals[size / 2].rotation.w *= length;
            std::vector<mat4> models(size), columns(size), expected_columns(size);
            std::vector<glm::mat<3, 4, T>> rows(size), expected_rows(size);
            const Work done = work_of([&] {
                CHECK(rig.skeleton.write_model_matrices(rig.locals, models) == Status::ok);
                CHECK(rig.skeleton.write_palette(rig.locals, columns) == Status::ok);
                CHECK(rig.skeleton.write_palette(rig.locals, rows) == Status::ok);
            });
            CHECK((done.allocations == 0 && done.matrices == std::size_t{3} * size));
            CHECK(rig.model(size / 2).error_of(models[size / 2]) < 16);

            pose.set_locals(rig.locals);
            CHECK(pose.write_palette(expected_columns) == Status::ok);
            CHECK(pose.write_palette(expected_rows) == Status::ok);
            CHECK(same_bits(models, pose.model_matrices()));
            CHECK(same_bits(columns, {expected_columns}));
            CHECK(same_bits(rows, {expected_rows}));
        }
    }
}

TEST_CASE("a skeleton of any depth and breadth needs no pose") {
    constexpr std::int32_t size = 4095;
    // A spine with a leaf on each joint, and a binary tree.
    for (const bool spine : {true, false}) {
        std::vector<std::int32_t> parents{-1};
        for (std::int32_t joint = 1; joint < size; ++joint)
            parents.push_back((joint - 1) / 2 * (spine ? 2 : 1));
        sloth::Skeleton<float> skeleton;
        CHECK(skeleton.assign(parents) == Status::ok);
        std::vector<glm::mat4> models(size);
        CHECK(skeleton.write_model_matrices(std::vector<Trs>(size, {{1, 0, 0}}), models) == Status::ok);
        CHECK(models.back()[3].x == (spine ? 2048 : 12));
    }
}

TEST_CASE("a palette may be longer than need be, but not shorter") {
    const Rig<float> rig(1, 20);
    Pose pose(rig.skeleton);
    pose.capture();
    const std::vector<std::uint32_t> joints(rig.skeleton.order().begin(), rig.skeleton.order().end());
    const sloth::Skin skin{joints, rig.inverse_binds};
    const auto write = [&](int way, std::span<glm::mat4> palette) {
        switch (way) {
        case 0: return pose.write_palette(palette);
        case 1: return pose.write_palette(palette, 0.5F);
        case 2: return pose.write_palette(skin, palette);
        case 3: return pose.write_palette(skin, palette, 0.5F);
        default: return rig.skeleton.write_palette(rig.skeleton.rest(), palette);
        }
    };
    for (int way = 0; way < 5; ++way) {
        std::vector palette(64, glm::mat4(7));
        CHECK(write(way, std::span(palette).first(19)) == Status::size_mismatch);
        CHECK(gap(palette[0], dmat4(7)) == 0);
        CHECK(write(way, palette) == Status::ok);
        CHECK(gap(palette[19], rig.inverse_binds[19]) + gap(palette[20], dmat4(7)) == 0);
    }
    std::vector<glm::mat4> palette(64);
    CHECK(rig.skeleton.write_palette(std::vector<Trs>(21), palette) == Status::size_mismatch);
    CHECK(sloth::Skeleton<float>().write_palette({}, palette) == Status::ok);
}

TEST_CASE("a glove has joints and inverse binds of its own, also between ticks") {
    sloth::Skeleton<float> skeleton;
    CHECK(skeleton.assign({-1, 0, 1}) == Status::ok);
    Pose pose(skeleton);
    pose.set_local_position(1, {0, 1, 0});
    pose.set_local_position(2, {0, 1, 0});
    pose.capture();
    pose.set_local_rotation(1, roll(90));
    pose.capture();

    std::uint32_t joints[] = {2, 1};
    const glm::mat4 binds[] = {glm::mat4(1), to_matrix(Trs{{0, -1, 0}})};
    const sloth::Skin glove{joints, binds};
    const glm::vec4 vertex(0, 0.5, 0, 1);
    glm::mat4 columns[2];
    glm::mat3x4 rows[2];
    CHECK(pose.write_palette(glove, columns) == Status::ok);
    CHECK(pose.write_palette(glove, rows) == Status::ok);
    CHECK(gap(glm::vec3(columns[0] * vertex), {-1.5, 1, 0}) + gap(vertex * rows[0], {-1.5, 1, 0}) < 1e-6);
    CHECK(gap(glm::vec3(columns[1] * vertex), {0.5, 1, 0}) + gap(vertex * rows[1], {0.5, 1, 0}) < 1e-6);

    CHECK(pose.write_palette(glove, columns, 0.5F) == Status::ok);
    CHECK(pose.write_palette(glove, rows, 0.5F) == Status::ok);
    const dvec3 halfway(-1.06066, 2.06066, 0);
    CHECK(gap(glm::vec3(columns[0] * vertex), halfway) + gap(vertex * rows[0], halfway) < 1e-5);

    CHECK(pose.write_palette({joints, std::span(binds).first(1)}, columns) == Status::size_mismatch);
    joints[1] = 3;
    CHECK(pose.write_palette(glove, columns) == Status::bad_index);
    CHECK(Pose().write_palette(glove, columns, 0.5F) == Status::bad_index);
    CHECK(gap(glm::vec3(columns[0] * vertex), halfway) < 1e-5);
    CHECK(Pose().write_palette(sloth::Skin<float>{}, columns) == Status::ok);
}

TEST_CASE("NaN and infinity reach neither a pose nor a palette, from whichever joint and component") {
    for (const std::uint32_t size : {3U, 19U, 400U}) {
        Rig<float> rig(size, size);
        Pose pose(rig.skeleton);
        const std::uint64_t revision = pose.revision();
        std::vector palette(size, glm::mat4(7));
        for (std::size_t i = 0; i < 40; ++i) {
            const std::size_t joint = size - 1 - i % size;
            std::vector locals = rig.locals;
            auto& [p, q, s] = locals[joint];
            float* const scalars[] = {&p.x, &p.y, &p.z, &s.x, &s.y, &s.z, &q.x, &q.y, &q.z, &q.w};
            const volatile std::uint32_t bits = i < 20 ? 0x7FC00000U : 0xFF800000U;
            *scalars[i % 10] = std::bit_cast<float>(std::uint32_t{bits});

            const Trs& bad = locals[joint];
            CHECK(assert_of([&] { CHECK(pose.set_local(joint, bad) == Status::not_finite); }).empty() ==
                  (i % 10 >= 6));
            CHECK(assert_of([&] { CHECK(pose.set_locals(locals) == Status::not_finite); }).empty() ==
                  (i % 10 >= 6));
            CHECK(rig.skeleton.write_palette(locals, palette) == Status::not_finite);
        }
        rig.locals[1].rotation = wxyz(0, 0, 0, 0);
        CHECK(rig.skeleton.write_model_matrices(rig.locals, palette) == Status::degenerate);
        CHECK(pose.revision() == revision);
        CHECK(same_bits(palette, {std::vector(size, glm::mat4(7))}));
    }
}

TEST_CASE("locals whose sum overflows are still finite") {
    sloth::Skeleton<float> skeleton;
    CHECK(skeleton.assign({-1, -1}) == Status::ok);
    const std::vector<Trs> locals(2, {glm::vec3(3e38F)});
    glm::mat4 models[2];
    CHECK(Pose(skeleton).set_locals(locals) == Status::ok);
    CHECK(skeleton.write_model_matrices(locals, models) == Status::ok);
    CHECK(models[1][3].z == 3e38F);
}

}  // namespace palettes_test
