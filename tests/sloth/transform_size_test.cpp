// No size limit. An operation that is quadratic here would take hours, and so fail
// too.

#include "support/checks.hpp"
#include "support/small_stack.hpp"

#include <random>

#include <sloth/change_tracker.hpp>

using namespace test;

namespace {

std::vector<Node> unit_steps() {
    std::vector<Node> nodes(million);
    for (Node& node : nodes) node.set_local_position({1, 0, 0});
    return nodes;
}

std::vector<Node> clone_of(const Node& root) {
    std::vector<Node> copies;
    copies.reserve(million);
    root.clone_subtree([&](const Node&) -> Node& { return copies.emplace_back(); });
    return copies;
}

}  // namespace

TEST_SUITE_BEGIN("million");

TEST_CASE("no size limit: a chain of a million is built, read, moved, cloned and destroyed") {
    on_small_stack([] {
        std::vector<Node> nodes = unit_steps();
        chain(nodes);
        CHECK(gap(nodes.back().world_position(), {1e6, 0, 0}) == 0);
        CHECK(nodes.front().set_parent(&nodes.back(), Keep::local) == Status::cycle);
        nodes.front().set_local_position({1, 2, 0});
        nodes.reserve(2 * million);
        CHECK(&nodes.back().root() == &nodes.front());
        nodes.front().resolve_subtree();
        CHECK(!nodes.back().is_dirty());

        std::vector<Node> copies = clone_of(nodes.front());
        CHECK(gap(copies.back().world_position(), {1e6, 2, 0}) == 0);
        while (!copies.empty()) copies.pop_back();

        Node tip;
        nodes.back().add_child(tip);
        nodes.clear();
        CHECK(gap(tip.local_position(), {1e6, 2, 0}) == 0);
    });
}

TEST_CASE("no size limit: a chain is built from its tip, where the subtree is large and the parent shallow") {
    on_small_stack([] {
        std::vector<Node> nodes = unit_steps();
        for (std::size_t i = 1; i < million; ++i) nodes[i].add_child(nodes[i - 1]);
        CHECK(gap(nodes.front().world_position(), {1e6, 0, 0}) == 0);
        nodes.back().set_local_scale({1, 0, 1});
        CHECK(gap(nodes.front().world_rotation(), yaw(0)) == 0);
    });
}

TEST_CASE("no size limit: a parent of a million is written and read again and again") {
    on_small_stack([] {
        std::vector<Node> nodes = unit_steps();
        sloth::ChangeTracker<Node> tracker;
        for (std::size_t i = 1; i < million; ++i) {
            nodes[0].add_child(nodes[i]);
            tracker.track(nodes[i]);
        }
        nodes.reserve(2 * million);
        for (Node& node : nodes) node.place_before(nullptr);
        for (std::size_t i = 0; i < million; ++i) nodes[0].set_local_position({0, 3, 0});
        tracker.resolve();
        for (std::size_t i = 0; i < million / 4; ++i) {
            nodes[0].set_local_position({0, 3, 0});
            nodes[0].world_matrix();
        }
        std::size_t right = 0;
        tracker.drain(0, [&](std::uint32_t, const Node& node) {
            right += node.world_position() == glm::vec3(1, 3, 0) ? 1U : 0U;
        });
        CHECK(right == million - 1);

        nodes[0] = Node();
        CHECK(gap(nodes.back().local_position(), {1, 3, 0}) == 0);
    });
}

TEST_CASE("no size limit: a deep, flattened node with many children is destroyed") {
    on_small_stack([] {
        std::vector<Node> nodes = unit_steps();
        constexpr std::size_t hub = million / 2;
        for (std::size_t i = 1; i < million; ++i) nodes[std::min(i - 1, hub)].add_child(nodes[i]);
        nodes[0].set_local_scale({1, 0, 1});
        nodes[hub] = Node();
        CHECK(gap(nodes.back().local_position(), {hub + 2, 0, 0}) == 0);
        while (!nodes.empty()) nodes.pop_back();
    });
}

TEST_CASE("no size limit: a random deep tree agrees with a sum down its links") {
    on_small_stack([] {
        std::vector<Node> nodes = unit_steps();
        std::vector<float> depth(million, 1);
        std::minstd_rand random(9);
        for (std::size_t i = 1; i < million; ++i) {
            const std::size_t parent = i - 1 - random() % std::min<std::size_t>(i, 4);
            nodes[parent].add_child(nodes[i]);
            depth[i] = depth[parent] + 1;
        }
        nodes[0].set_local_scale({-1, 0, 1e-6F});
        std::size_t right = 0;
        for (std::size_t i = million; i-- > 0;)
            right += nodes[i].world_position().x == 2 - depth[i] ? 1U : 0U;
        CHECK(right == million);
        while (!nodes.empty()) nodes.pop_back();
    });
}

TEST_SUITE_END();
