// NaN, infinity and enumerators that do not exist. These tests also hold under -ffast-math.

#include "support/hierarchy_node.hpp"

#include <bit>
#include <cstdint>

#include <sloth/ik.hpp>

using namespace test;

namespace bad_values_test {

/// Unknown to the compiler, which under -ffast-math may do anything with such a constant.
float from_bits(std::uint32_t bits) {
    const volatile std::uint32_t hidden = bits;
    return std::bit_cast<float>(std::uint32_t{hidden});
}

TEST_CASE_TEMPLATE("no setter stores NaN or infinity, in whichever component", N, EACH_STORAGE) {
    for (const std::uint32_t bits : {0x7FC00000U, 0xFFC00001U, 0x7F800000U, 0xFF800000U}) {
        for (glm::length_t i = 0; i < 6; ++i) {
            INFO("bits ", bits, ", case ", i);
            N parent, node;
            parent.set_local_trs({{1, 2, 3}, yaw(30), {1, 2, 1}});
            if (i >= 3) parent.add_child(node);
            glm::vec3 bad(0.5F);
            bad[i % 3] = from_bits(bits);
            const glm::quat bad_turn(0.5F, bad);
            glm::mat4 bad_matrix(1);
            bad_matrix[i % 4] += glm::vec4(bad, 0);

            const auto before = node.local_state();
            for (const Status status : {node.set_local_rotation(bad_turn),
                                        node.set_local_trs({.rotation = bad_turn}),
                                        node.set_local_matrix(bad_matrix),
                                        node.set_local_euler(bad),
                                        node.set_local_euler_degrees(bad),
                                        node.set_local_shear(bad),
                                        node.set_local_values({.trs = {.position = bad}}),
                                        node.set_local_values({.trs = {.rotation = bad_turn}}),
                                        node.set_local_values({.trs = {.scale = bad}}),
                                        node.set_local_values({.shear = bad}),
                                        node.set_local_values({.euler = bad}),
                                        node.set_world_position(bad),
                                        node.set_world_rotation(bad_turn),
                                        node.set_world_pose(bad, yaw(10)),
                                        node.set_world_pose({1, 2, 3}, bad_turn),
                                        node.set_world_scale(bad),
                                        node.set_world_euler_degrees(bad),
                                        node.set_world_matrix(bad_matrix),
                                        node.translate(bad, Space::local),
                                        node.translate(bad, Space::world),
                                        node.rotate(bad_turn, Space::world),
                                        node.rotate_euler(bad),
                                        node.rotate_around(bad, yaw(10)),
                                        node.apply_world(bad_matrix),
                                        node.look_at(bad),
                                        node.look_at({5, 5, 5}, bad),
                                        aim(node, {bad, {0, 0, 1}}),
                                        aim(node, {{5, 5, 5}, {0, 0, 1}, bad[i % 3]}),
                                        aim(node, {{5, 5, 5}, {0, 0, 1}, 1, bad[i % 3]})})
                CHECK(status == Status::not_finite);
            CHECK(node.local_state() == before);
        }
    }
}

TEST_CASE("a quaternion of any length gives the matrix and the angles of its rotation") {
    const glm::quat rotation = pitch(10) * yaw(20) * roll(30);
    CHECK(gap(sloth::to_matrix<float>({.rotation = rotation * 3.0F}), glm::mat4_cast(rotation)) < 1e-6);
    CHECK(gap(glm::degrees(sloth::to_euler(rotation * 0.5F, EulerOrder::xyz)), {10, 20, 30}) < 1e-4);
}

TEST_CASE_TEMPLATE("the largest finite values are stored", N, EACH_STORAGE) {
    const glm::vec3 greatest(from_bits(0x7F7FFFFFU));
    N node;
    CHECK(node.set_local_trs({.position = -greatest, .scale = greatest}) == Status::ok);
    CHECK(node.local_scale() == greatest);
}

TEST_CASE_TEMPLATE("setters refuse an enumerator that does not exist, and getters take the first", N,
                   EACH_STORAGE) {
    for (const int number : {6, 8, 1'000'000, -1}) {
        const auto order = static_cast<EulerOrder>(number);
        N node;
        node.set_local_rotation(pitch(10) * yaw(20) * roll(30));
        const auto before = node.local_state();
        for (const Status status :
             {node.set_local_euler({1, 2, 3}, order), node.set_world_euler({1, 2, 3}, order),
              node.rotate_euler_degrees({1, 2, 3}, Space::local, order),
              node.translate({1, 2, 3}, static_cast<Space>(number)),
              node.rotate(yaw(10), static_cast<Space>(number)),
              node.set_parent({}, static_cast<Keep>(number)),
              node.set_inherit(Inherit::none, static_cast<Keep>(number))})
            CHECK(status == Status::bad_enumerator);
        CHECK(node.local_state() == before);
        CHECK(gap(node.local_euler_degrees(order), {10, 20, 30}) < 1e-4);
    }
}

}  // namespace bad_values_test
