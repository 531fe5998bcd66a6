// No size limit. An operation that is quadratic here would take hours, and so fail too.

#include "support/checks.hpp"
#include "support/small_stack.hpp"

#include <sloth/hierarchy.hpp>

using namespace test;

namespace {

/// A million roots at x = 1.
struct MillionSlots {
    sloth::Hierarchy<float> world;

    MillionSlots() {
        for (std::size_t i = 0; i < million; ++i) world[world.create()].set_local_position({1, 0, 0});
    }

    sloth::NodeRef<float> operator[](std::size_t slot) {
        return world[world.id_at(static_cast<std::uint32_t>(slot))];
    }
};

}  // namespace

TEST_SUITE_BEGIN("million");

TEST_CASE("no size limit: a hierarchy's chain of a million is built children first") {
    on_small_stack([] {
        MillionSlots nodes;
        auto& world = nodes.world;
        for (std::size_t i = 1; i < million; ++i) nodes[i].add_child(nodes[i - 1]);
        const auto tip = nodes[0], root = nodes[million - 1];
        CHECK(gap(tip.world_position(), {1e6, 0, 0}) == 0);
        CHECK((tip.root() == root && root.set_parent(tip, Keep::local) == Status::cycle));

        root.set_local_position({1, 2, 0});
        world.resolve([](std::size_t count, const auto& job) { job(0, count); });
        CHECK(gap(tip.world_position(), {1e6, 2, 0}) == 0);

        const sloth::NodeId copy = world.clone_subtree(root);
        CHECK(world.destroy_subtree(root) == Status::ok);
        CHECK(gap(nodes[2 * million - 1].world_position(), {1e6, 2, 0}) == 0);
        world[copy].translate({0, 1, 0});
        for (std::size_t i = million; i < million + million / 10; ++i) world.destroy(nodes[i]);
        CHECK(gap(nodes[2 * million - 1].world_position(), {1e6, 3, 0}) == 0);
    });
}

TEST_CASE("no size limit: a hierarchy's parent of a million is written and read again and again") {
    on_small_stack([] {
        MillionSlots nodes;
        const auto parent = nodes[million / 2];
        for (std::size_t i = 0; i < million; ++i) nodes[i].set_parent(parent, Keep::local);
        nodes.world.resolve();
        for (std::size_t i = 0; i < million / 4; ++i) {
            parent.set_local_position({0, 3, 0});
            parent.world_matrix();
        }
        std::size_t right = 0;
        nodes.world.drain(0, [&](std::uint32_t, const glm::mat4& m) { right += m[3].x == 1 && m[3].y == 3; });
        CHECK(right == million - 1);

        nodes.world.destroy(parent);
        CHECK(gap(nodes[million - 1].local_position(), {1, 3, 0}) == 0);
    });
}

TEST_SUITE_END();
