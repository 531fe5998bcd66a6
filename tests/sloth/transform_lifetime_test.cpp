// The node is a plain value that lives in the user's object.

#include "support/random.hpp"

#include <array>
#include <optional>

#include <sloth/change_tracker.hpp>

using namespace test;

static_assert(sizeof(Node) <= 192 && sizeof(UnrealFloat) <= 192 && alignof(Node) <= 16);
static_assert(!std::is_copy_constructible_v<Node> && !std::is_copy_assignable_v<Node> &&
              !std::is_polymorphic_v<Node>);
static_assert(std::is_nothrow_move_constructible_v<Node> && std::is_nothrow_move_assignable_v<Node>);

TEST_CASE_TEMPLATE("a plain value: nothing that nodes do allocates", N, Node, BlenderDouble) {
    CHECK(work_of([] { Forest<N> allocates(1); }).allocations > 0);
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        sloth::ChangeTracker<N> tracker(2);
        for (N& each : forest.nodes) tracker.track(each);
        const Work done = work_of([&] {
            std::array<N, 8> copies;
            auto next = copies.begin();
            node.clone_subtree([&](const N&) -> N& { return *next++; });
            node.set_parent(&forest.any(), Keep::world);
            node.look_at(forest.random.position());
            node.set_world_matrix(forest.any().view_matrix());
            std::swap(node, forest.any());
            tracker.drain(0, [](std::uint32_t, const N& each) { each.world_euler(); });
            while (!forest.nodes.empty()) forest.nodes.erase(forest.nodes.begin());
        });
        CHECK(done.allocations == 0);
        return true;
    });
}

TEST_CASE("a move takes everything along, and leaves an untracked identity root") {
    Node parent, before, after, child;
    sloth::ChangeTracker<Node> tracker;
    std::optional<Node> source(std::in_place);
    source->set_local_matrix(glm::mat4(glm::mat3(-1, 0, 0, 1, 1, 0, 0, 0, 1)));
    source->set_local_euler_degrees({0, 370, 0});
    source->set_user_data(42);
    for (Node* each : {&before, &*source, &after}) parent.add_child(*each);
    source->add_child(child);
    const std::uint32_t slot = tracker.track(*source);
    const auto state = source->local_state();
    const glm::mat4 world = child.world_matrix();
    const std::uint64_t revision = source->revision();

    Node moved(std::move(*source));
    CHECK(addresses(parent.descendants()) == Addresses{&before, &moved, &child, &after});
    CHECK(child.parent() == &moved);
    CHECK((moved.local_state() == state && moved.user_data() == 42 && moved.revision() == revision &&
           moved.is_mirrored()));
    CHECK(tracker.slot_of(moved) == slot);
    parent.set_local_position({0, 0, 0});
    CHECK(child.world_matrix() == world);

    CHECK((!source->parent() && source->children().empty() && source->user_data() == 0));
    CHECK(source->local_state() == Node::LocalState{});
    CHECK(source->world_matrix() == glm::mat4(1));
    CHECK(tracker.slot_of(*source) == sloth::no_slot);
}

TEST_CASE("assignment removes the target first, also between relatives") {
    Node nodes[4];
    chain(nodes);
    for (Node& node : nodes) node.set_local_position({1, 0, 0});
    SUBCASE("a parent takes its child") {
        nodes[1] = std::move(nodes[2]);
        CHECK(nodes[0].children().empty());
        CHECK(nodes[3].parent() == &nodes[1]);
        CHECK(gap(nodes[1].local_position(), {3, 0, 0}) == 0);
    }
    SUBCASE("a child takes its parent") {
        nodes[2] = std::move(nodes[1]);
        CHECK(addresses(nodes[0].descendants()) == Addresses{&nodes[2]});
        CHECK(!nodes[3].parent());
    }
    SUBCASE("a node takes itself") {
        Node& same = nodes[1];
        nodes[1] = std::move(same);
        CHECK(addresses(nodes[0].descendants()) == Addresses{&nodes[1], &nodes[2], &nodes[3]});
    }
    SUBCASE("a parent and its child swap") {
        std::swap(nodes[1], nodes[2]);
        CHECK(addresses(nodes[0].descendants()) == Addresses{&nodes[2], &nodes[1], &nodes[3]});
    }
    CHECK(gap(nodes[3].world_position(), {4, 0, 0}) == 0);
}

TEST_CASE("a tree survives the growth of the vector that holds it") {
    std::vector<Node> nodes(1);
    for (std::size_t i = 1; i < 100; ++i) {
        nodes.emplace_back().set_local_position({1, 0, 0});
        nodes[i / 2].add_child(nodes[i]);
        nodes[i / 3].world_matrix();
    }
    nodes[0].set_local_position({0, 5, 0});
    CHECK(gap(nodes[99].world_position(), {7, 5, 0}) == 0);
}
