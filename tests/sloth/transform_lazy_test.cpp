#include "support/hierarchy_node.hpp"
#include "support/random.hpp"

using namespace test;

TEST_CASE_TEMPLATE("never stale: no setter leaves a stale matrix behind", N, EVERY_KIND) {
    for_random_nodes<N>([](Forest<N>& forest, N& node) {
        auto& random = forest.random;
        for (const N& each : forest.nodes) each.resolve_subtree();
        switch (random.below(12)) {
        case 0: node.set_local_position(random.position()); break;
        case 1: node.set_local_rotation(random.rotation()); break;
        case 2: node.set_local_scale(random.scale()); break;
        case 3: node.set_local_trs(random.trs()); break;
        case 4: node.set_local_matrix(forest.any().local_matrix()); break;
        case 5: node.set_local_euler(random.position()); break;
        case 6: node.set_local_state(forest.any().local_state()); break;
        case 7: node.set_world_position(random.position()); break;
        case 8: node.set_world_scale(random.stretch()); break;
        case 9: node.translate(random.position()); break;
        case 10: node.look_at(random.position()); break;
        default: node.set_parent(&forest.any(), Keep::local); break;
        }
        for (int read = 0; read < 16; ++read) {
            const N& any = forest.any();
            CHECK(expected_of(&any).error_of(any.world_matrix()) < 16);
        }
        return true;
    });
}

TEST_CASE_TEMPLATE("minimal work: a read computes the dirty ancestors once, and nothing else", N,
                   EACH_STORAGE, BlenderDouble) {
    for (std::uint32_t seed = 0; seed < 30; ++seed) {
        Forest<N> forest(seed, 30);
        std::vector<bool> dirty(30, true);
        const auto flag = [&](const N& node) {
            return dirty[static_cast<std::size_t>(&node - forest.nodes.data())];
        };
        for (int step = 0; step < 60; ++step) {
            N& node = forest.any();
            std::size_t expected = 0;
            const Work done = work_of([&] {
                if (forest.random.one_in(3)) {
                    node.set_local_trs(forest.random.trs());
                    flag(node) = true;
                    for (const N& below : node.descendants()) flag(below) = true;
                } else {
                    node.world_matrix();
                    for (const N* above = &node; above; above = above->parent()) {
                        expected += flag(*above) ? 1U : 0U;
                        flag(*above) = false;
                    }
                }
            });
            CHECK(done.matrices == expected);
            CHECK(done.decompositions + done.euler_extractions == 0);
            CHECK(std::all_of(forest.nodes.begin(), forest.nodes.end(),
                              [&](const N& n) { return n.is_dirty() == flag(n); }));
        }
    }
}

TEST_CASE("minimal work: marking stops at a dirty node") {
    // The library never leaves a clean node under a dirty one. Here one shows how far marking goes.
    Node nodes[3];
    chain(nodes);
    nodes[0].resolve_subtree();
    sloth::detail::Access::core(nodes[1]).state_ =
        sloth::detail::NodeCore<float, sloth::RightHandedYUp>::dirty_state;
    nodes[1].set_local_position({1, 0, 0});
    nodes[0].set_local_position({1, 0, 0});
    CHECK(!nodes[2].is_dirty());
}

TEST_CASE_TEMPLATE("minimal work: local reads and writes compute nothing", N, EACH_STORAGE) {
    N nodes[2];
    chain(nodes);
    const Work done = work_of([&] {
        N& node = nodes[1];
        node.set_local_euler_degrees({1, 2, 3});
        node.local_euler_degrees();
        node.translate({1, 0, 0}, Space::local);
        node.rotate(yaw(5));
        node.set_local_state(node.local_state());
        node.local_matrix();
        node.local_shear();
    });
    CHECK(done.matrices + done.decompositions + done.euler_extractions == 0);
    CHECK(work_of([&] { nodes[1].local_euler(); }).euler_extractions == 1);
    CHECK(work_of([&] { nodes[1].world_rotation(); }).decompositions == 0);
    nodes[1].set_local_scale({1, 2000, 1});
    CHECK(work_of([&] { nodes[1].world_rotation(); }).decompositions == 1);
}

TEST_CASE_TEMPLATE("resolve_subtree computes what is dirty above and below, also under a clean node", N,
                   EACH_STORAGE) {
    N nodes[5], aside;
    chain(nodes);
    nodes[0].add_child(aside);
    nodes[0].set_local_position({1, 0, 0});
    CHECK(work_of([&] { nodes[2].resolve_subtree(); }).matrices == 5);
    CHECK(aside.is_dirty());
    nodes[4].set_local_position({1, 0, 0});
    CHECK(work_of([&] { nodes[0].resolve_subtree(); }).matrices == 2);
    CHECK(work_of([&] { nodes[0].resolve_subtree(); }).matrices == 0);
}

TEST_CASE("the revision changes with the world matrix, and not with reads") {
    Node parent, child, other;
    parent.add_child(child);
    const std::uint64_t first = child.revision();
    CHECK(!child.is_dirty());
    child.world_matrix();
    other.set_local_position({1, 0, 0});
    CHECK(child.revision() == first);
    parent.set_local_position({1, 0, 0});
    CHECK(child.revision() != first);
}

TEST_CASE("the revision changes for both nodes of an assignment") {
    for (const int writes : {0, 1, 2}) {
        Node target, source;
        target.set_local_position({1, 0, 0});
        const std::uint64_t of_target = target.revision();
        for (int i = 0; i < writes; ++i) {
            source.set_local_position({2, 0, 0});
            source.world_matrix();
        }
        const std::uint64_t of_source = source.revision();
        target = std::move(source);
        CHECK(target.revision() > std::max(of_target, of_source));
        CHECK(source.revision() != of_source);  // NOLINT(bugprone-use-after-move): the state is specified.
    }
}
