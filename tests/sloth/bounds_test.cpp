#include "support/rig.hpp"

#include <sloth/bounds.hpp>

using namespace test;

namespace bounds_test {

using Box = sloth::Aabb<float>;

TEST_CASE_TEMPLATE("a moved box is the box of its eight moved corners", T, float, double) {
    Random<T> random(6);
    for (int round = 0; round < 100; ++round) {
        const glm::mat<4, 4, T> matrix(matrix_of(random.moderate_trs()) * matrix_of(random.trs()));
        const glm::vec<3, T> corner = random.position();
        const sloth::Aabb<T> box{corner, corner + random.vector(0, round % 10)};
        dvec3 low(1e9), high(-1e9);
        for (int i = 0; i < 8; ++i) {
            const dvec3 moved(dmat4(matrix) * dvec4((i & 1 ? box.min : box.max).x,
                                                    (i & 2 ? box.min : box.max).y,
                                                    (i & 4 ? box.min : box.max).z, 1));
            low = (glm::min)(low, moved);
            high = (glm::max)(high, moved);
        }
        const sloth::Aabb<T> moved = transform_aabb(matrix, box);
        CHECK(gap(moved.min, low) + gap(moved.max, high) < 200 * std::numeric_limits<T>::epsilon());
    }
}

TEST_CASE("an empty box stays empty, an endless one endless, and a float box goes far away in double") {
    const glm::mat4 matrix(matrix_of<float>({{1, 2, 3}, yaw(0), {-1, 1, 1}}));
    CHECK((Box{}.is_empty() && !Box{{1, 1, 1}, {1, 1, 1}}.is_empty()));
    CHECK(transform_aabb(matrix, Box{}) == Box{});
    CHECK(transform_aabb(matrix, Box{{0, 1, 0}, {1, 0, 1}}).is_empty());

    const Box ground = transform_aabb(matrix, Box{{-infinity, 0, -infinity}, {infinity, 1, infinity}});
    CHECK((ground.min.x < -1e38F && ground.max.z > 1e38F && ground.min.y == 2 && ground.max.y == 3));

    const sloth::Aabb<double> distant =
        transform_aabb(matrix_of<double>({{1e12, 0, 0}}), Box{{0, 0, 0}, {0.5, 1, 1}});
    CHECK(distant.max.x == 1e12 + 0.5);
}

TEST_CASE("a character's bounds hold the boxes of its joints") {
    sloth::Skeleton<float> skeleton;
    CHECK(skeleton.assign({-1, 0, 1}) == Status::ok);
    sloth::Pose<float> pose(skeleton);
    pose.set_local(1, {{0, 1, 0}, roll(90), {2, 2, 2}});
    pose.set_local_position(2, {50, 50, 50});
    const Box boxes[] = {
        {glm::vec3(-0.5), glm::vec3(0.5)}, {{-0.1, 0, -0.1}, {0.1, 2, 0.1}}, {}, {{9, 9, 9}, {9, 9, 9}}};
    const glm::mat4 character(matrix_of<float>({{10, 0, 0}, yaw(90)}));
    for (const std::size_t count : {2U, 3U, 4U}) {
        const Box world = transform_aabb(character, pose.bounds(std::span(boxes).first(count)));
        CHECK(gap(world.min, {9.5, -0.5, -0.5}) + gap(world.max, {10.5, 1.2, 4}) < 1e-5);
    }
    CHECK(pose.bounds({}) == Box{});
    CHECK(sloth::Pose<float>().bounds(boxes).is_empty());
}

TEST_CASE("between two ticks the bounds are those of what is drawn") {
    sloth::Skeleton<float> skeleton;
    CHECK(skeleton.assign({-1}) == Status::ok);
    sloth::Pose<float> pose(skeleton);
    const Box stick[] = {{{0, 0, 0}, {2, 0, 0}}};
    CHECK(pose.bounds(stick, 0.5F) == stick[0]);
    pose.capture();
    pose.set_local_rotation(0, roll(120));
    pose.capture();
    CHECK(gap(pose.bounds(stick, 0.75F).max, {0, 2, 0}) < 1e-5);

    Box at_end;
    CHECK(assert_of([&] { at_end = pose.bounds(stick, not_a_number); }).starts_with("Pose::bounds:"));
    CHECK(at_end == pose.bounds(stick));
}

}  // namespace bounds_test
