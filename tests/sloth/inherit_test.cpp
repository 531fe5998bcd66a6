#include "support/hierarchy_node.hpp"
#include "support/random.hpp"

#include <optional>

using namespace test;

TEST_CASE_TEMPLATE("a label stays upright over its owner, after any write to the owner", N, EACH_STORAGE) {
    N group, owner, bar;
    owner.add_child(bar);
    bar.set_local_position({0, 1.5, 0});
    CHECK(bar.set_inherit(Inherit::position, Keep::local) == Status::ok);
    const auto is_at = [&](const glm::vec3& position) {
        return gap(bar.world_matrix(), matrix_of<float>({position})) == 0 &&
               gap(bar.world_rotation(), yaw(0)) + gap(bar.world_scale(), {1, 1, 1}) == 0 &&
               bar.is_invertible() && !bar.is_mirrored();
    };
    owner.set_local_trs({{4, 0, 0}, roll(90), {2, 2, 2}});
    CHECK(is_at({4, 1.5, 0}));
    owner.rotate(pitch(50));
    CHECK(is_at({4, 1.5, 0}));
    owner.set_local_scale({-1, 0, 3});
    CHECK(is_at({4, 1.5, 0}));
    group.set_local_position({0, 0, 7});
    group.add_child(owner);
    CHECK(is_at({4, 1.5, 7}));
}

TEST_CASE_TEMPLATE("a rigid passenger leaves a stretched platform as it came", N, EACH_STORAGE) {
    N platform, passenger;
    platform.set_local_scale({4, 0.5, 1});
    passenger.set_local_position({1, 2, 0});
    passenger.set_inherit(Inherit::rigid, Keep::local);
    CHECK(passenger.set_parent(&platform, Keep::world) == Status::ok);
    passenger.rotate(yaw(45));
    CHECK(passenger.set_parent(nullptr, Keep::world) == Status::ok);
    CHECK(gap(passenger.local_scale(), {1, 1, 1}) + gap(passenger.local_shear(), {0, 0, 0}) == 0);
    CHECK(gap(passenger.world_matrix(), matrix_of<float>({{1, 2, 0}, yaw(45)})) < 1e-6);
}

TEST_CASE_TEMPLATE("each mode takes its part of a mirrored or flat parent", N, EACH_STORAGE) {
    const struct {
        Inherit mode;
        sloth::Trs<float> world;
    } rows[] = {{Inherit::rigid, {{4, 1, 0}, roll(90)}},
                {Inherit::position, {{5, 0, 0}}},
                {Inherit::none, {{1, 0, 0}}}};
    for (const auto& row : rows) {
        for (const glm::vec3& scale : {glm::vec3(-2, 3, 4), glm::vec3(2, 0, 4), glm::vec3(0)}) {
            std::optional<N> parent(std::in_place);
            N node;
            parent->set_local_trs({{4, 0, 0}, roll(90), scale});
            parent->add_child(node);
            node.set_local_position({1, 0, 0});
            node.set_inherit(row.mode, Keep::local);
            CHECK(gap(node.world_matrix(), matrix_of(row.world)) < 1e-6);
            CHECK((node.is_invertible() && !node.is_mirrored()));
            CHECK(node.set_world_position(row.world.position) == Status::ok);
            if (scale.y == 0) CHECK(node.set_inherit(Inherit::all, Keep::world) == Status::singular_parent);

            parent.reset();
            CHECK(gap(node.world_matrix(), matrix_of(row.world)) < 1e-6);
            CHECK(node.inherit() == row.mode);
        }
    }
}

TEST_CASE_TEMPLATE("a node that inherits in part acts as a child of that part", N, EACH_STORAGE,
                   BlenderDouble) {
    using T = typename N::value_type;
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        auto& random = forest.random;
        const auto mode = static_cast<Inherit>(1 + random.below(3));
        const Expected above = expected_of(node.parent()).template inherited<typename N::axes_type>(mode);
        if (above.slack > 100) return false;
        N part, twin;
        part.set_local_trs({typename N::vec3(above.position()), cast<T>(above.product)});
        part.add_child(twin);
        const auto start = random.moderate_trs(), to = random.moderate_trs();
        const typename N::mat4 matrix(matrix_of(to));
        const std::size_t edit = random.below(8);
        node.set_inherit(mode, Keep::local);
        for (N* each : {&node, &twin}) {
            each->set_local_trs(start);
            const Status status = edit == 0   ? each->set_world_pose(to.position, to.rotation)
                                  : edit == 1 ? each->set_world_scale(to.scale)
                                  : edit == 2 ? each->set_world_matrix(matrix)
                                  : edit == 3 ? each->translate(to.position, Space::world)
                                  : edit == 4 ? each->rotate(to.rotation, Space::world)
                                  : edit == 5 ? each->rotate_around(to.position, to.rotation)
                                  : edit == 6 ? each->apply_world(matrix)
                                              : each->look_at(to.position);
            CHECK(status == Status::ok);
        }
        const double limit = 256 * epsilon<N> * above.slack;
        CHECK(gap(node.world_matrix(), twin.world_matrix()) < limit * (above.reach + 6));
        CHECK(gap(node.world_rotation(), twin.world_rotation()) < limit);
        CHECK(gap(node.world_scale(), dvec3(twin.world_scale())) < limit);
        CHECK(node.inherit() == mode);
        return true;
    });
}

TEST_CASE_TEMPLATE("the mode is part of the local state", N, EACH_STORAGE) {
    N node, undone, loaded, cloned;
    node.set_inherit(Inherit::position, Keep::world);
    CHECK(node.local_state() != undone.local_state());
    undone.set_local_state(node.local_state());
    CHECK(loaded.set_local_values(node.local_values()) == sloth::Status::ok);
    node.clone_subtree([&](const N&) -> N& { return cloned; });
    for (const N* each : {&undone, &loaded, &cloned}) CHECK(each->inherit() == Inherit::position);
}
