// Loops that edit the tree that they walk.

#include "support/hierarchy_node.hpp"
#include "support/random.hpp"

#include <deque>
#include <optional>

using namespace test;

namespace loops_test {

using sloth::NodeId;
using World = sloth::Hierarchy<float>;

TEST_CASE_TEMPLATE("a loop visits each original once, whatever it adds or moves to the end", N,
                   EACH_STORAGE) {
    for (std::uint32_t seed = 0; seed < 100; ++seed) {
        CAPTURE(seed);
        Random<float> random(seed);
        const bool is_chain = seed >= 90, is_deep = seed / 5 % 2 == 0;
        std::deque<N> nodes(is_chain ? 200 : 20);
        for (std::size_t i = 1; i < nodes.size(); ++i)
            nodes[is_chain ? i - 1 : random.below(i)].add_child(nodes[i]);
        N& root = nodes[0];
        const auto originals = is_deep ? addresses(root.descendants()) : addresses(root.children());

        std::vector<const N*> visited;
        const auto body = [&](N& node) {
            visited.push_back(&node);
            N& added = nodes.emplace_back();
            switch (seed % 5) {
            case 0: node.parent()->add_child(added); break;
            case 1: node.parent()->add_child(added), added.place_before(node.next_sibling()); break;
            case 2: node.parent()->add_child(added), added.place_before(&node); break;
            case 3: node.add_child(added); break;
            default: node.set_sibling_index(0), node.place_before(seed % 2 == 0 ? nullptr : &node);
            }
            return visited.size() <= originals.size();
        };
        const auto run = [&](auto range) {
            for (N& node : range)
                if (!body(node)) break;
        };
        is_deep ? run(root.descendants()) : run(root.children());
        CHECK(visited == originals);
    }
}

TEST_CASE_TEMPLATE("a walk finds the levels that it has no room to remember", N, EACH_STORAGE) {
    std::deque<N> spine(200), legs(200);
    chain(spine);
    for (std::size_t i = 0; i < 200; ++i) spine[i].add_child(legs[i]);
    std::vector<const N*> expected;
    for (std::size_t i = 1; i < 200; ++i) expected.push_back(&spine[i]);
    for (std::size_t i = 200; i-- > 0;) expected.push_back(&legs[i]);
    CHECK(addresses(spine[0].descendants()) == expected);
}

TEST_CASE_TEMPLATE("a loop may prune the children of the visited node", N, EACH_STORAGE) {
    N root, branch, kept;
    std::optional<N> pruned(std::in_place);
    root.add_child(branch);
    branch.add_child(kept);
    branch.add_child(*pruned);
    std::vector<const N*> visited;
    for (const N& node : root.descendants()) {
        visited.push_back(&node);
        pruned.reset();
    }
    CHECK(visited == these(branch, kept));
}

TEST_CASE("cloning each root makes one clone, also with free slots behind it") {
    World world;
    world.create();
    std::vector<NodeId> others(10);
    for (NodeId& id : others) id = world.create();
    for (const NodeId id : others) world.destroy(id);
    SUBCASE("as usual") {}
    SUBCASE("just after the clock of links has run out") {
        sloth::detail::Access::storage(world).link_clock = 0xFFFFFFFF;
        world.destroy(world.create());
    }
    for (const auto root : world.roots()) world.clone_subtree(root);
    CHECK(world.size() == 2);
}

TEST_CASE("a loop over descendants goes on after it has destroyed an ancestor") {
    World world;
    const NodeId level = world.create();
    std::vector<NodeId> fuses;
    for (int i = 0; i < 5; ++i) {
        const NodeId crate = world.create(level);
        fuses.push_back(world.create(crate));
        world.create(crate);
    }
    std::size_t exploded = 0;
    for (const auto node : world[level].descendants()) {
        if (std::find(fuses.begin(), fuses.end(), node.id()) == fuses.end()) continue;
        world.destroy_subtree(node.parent());
        ++exploded;
    }
    CHECK((exploded == 5 && world.size() == 1));
}

TEST_CASE("a loop may swap and pop the visited child out of its pool") {
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        Random<float> random(seed);
        Node parent;
        std::vector<Node> pool(1 + random.below(7));
        std::vector<std::uint64_t> order;
        for (std::size_t i = 0; i < pool.size(); ++i) {
            pool[i].set_user_data(i);
            parent.add_child(pool[i]);
            pool[i].set_sibling_index(random.below(i + 1));
        }
        for (const Node& child : parent.children()) order.push_back(child.user_data());

        std::vector<std::uint64_t> visited;
        const auto run = [&](auto range) {
            for (Node& child : range) {
                visited.push_back(child.user_data());
                if (random.one_in(3)) continue;
                child = std::move(pool.back());
                pool.pop_back();
            }
        };
        seed % 2 == 0 ? run(parent.children()) : run(parent.descendants());
        CHECK(visited == order);
    }
}

TEST_CASE("a loop whose vector of children grows or shifts asserts, and ends") {
    Node parent;
    std::vector<Node> pool(6);
    for (Node& node : pool) parent.add_child(node);
    std::size_t visits = 0;
    bool grows = false;
    SUBCASE("shifts") {}
    SUBCASE("grows") { grows = true; }
    const std::string message = assert_of([&] {
        for ([[maybe_unused]] const Node& child : parent.children()) {
            ++visits;
            grows ? pool.reserve(100) : void(pool.erase(pool.begin()));
        }
    });
    CHECK(message.starts_with("Transform::children, descendants: the loop has moved"));
    CHECK(visits == 1);
}

TEST_CASE("a subtree is cloned into a vector that grows") {
    Forest<Node> forest(5, 40);
    for (Node& node : forest.nodes)
        if (!node.parent()) forest.nodes[0].add_child(node);
    std::vector<Node> copies;
    const Node& top =
        forest.nodes[0].clone_subtree([&](const Node&) -> Node& { return copies.emplace_back(); });
    CHECK((&top == copies.data() && copies.size() == 40));
    std::size_t i = 0;
    for (const Node& original : forest.nodes[0].descendants())
        CHECK(copies[++i].world_matrix() == original.world_matrix());
    CHECK(addresses(top.descendants()).size() == 39);
}

TEST_CASE("moving the original while it is cloned asserts") {
    Node original, elsewhere, copy;
    const std::string message = assert_of([&] {
        original.clone_subtree([&](const Node&) -> Node& { return elsewhere = std::move(original), copy; });
    });
    CHECK(message.starts_with("Transform::clone_subtree: the original was moved"));
}

}  // namespace loops_test
