// Loops that edit what they walk, streaming, physics, and work that has to stay small.

#include "support/random.hpp"

#include <sloth/hierarchy.hpp>

namespace hierarchy_editing_test {

using namespace test;
using sloth::NodeId;
using World = sloth::Hierarchy<float>;
using Ids = std::vector<NodeId>;

template <class Range>
Ids ids_of(Range range) {
    Ids ids;
    for (const NodeId id : range) ids.push_back(id);
    return ids;
}

template <class Getter>
concept TakesAddition = requires(Getter getter, glm::vec3 v) {
    getter() += v;
};
static_assert(std::ranges::forward_range<decltype(World().roots())>);

TEST_CASE("a const Transform needs no initialiser, and a getter's result cannot be assigned to") {
    const Node node;
    World world;
    const auto of_node = [&]() -> decltype(auto) { return node.local_position(); };
    const auto of_reference = [&]() -> decltype(auto) { return world[{}].world_position(); };
    static_assert(!TakesAddition<decltype(of_node)> && !TakesAddition<decltype(of_reference)>);
    CHECK(gap(of_node() + of_reference(), {0, 0, 0}) == 0);
}

TEST_CASE("a walk goes on among its own when the next sibling is destroyed and its slot reused") {
    World world;
    const NodeId parent = world.create(), stranger = world.create();
    const Ids children = {world.create(parent), world.create(parent), world.create(parent)};
    Ids visited;
    for (const NodeId child : world[parent].children()) {
        visited.push_back(child);
        if (child != children[0]) continue;
        world.destroy(children[1]);
        world.create(stranger);
        world.create(stranger);
    }
    CHECK(visited == Ids{children[0], children[2]});
}

TEST_CASE("a range that is kept goes by its node's id") {
    World world;
    const NodeId parent = world.create();
    const auto children = world[parent].children();
    const NodeId child = world.create(parent);
    CHECK(ids_of(children) == Ids{child});
    world.destroy_subtree(parent);
    world.create(world.create());
    CHECK(children.empty());
}

TEST_CASE("whatever a loop edits, a walk visits only nodes that belong to it") {
    std::size_t visits = 0;
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        Random<float> random(seed);
        World world;
        Ids ids = {world.create(), world.create()};
        while (ids.size() < 30) ids.push_back(world.create(ids[random.below(ids.size())]));
        int edits_left = 12;
        const auto edit = [&] {
            if (edits_left-- <= 0) return;
            const NodeId any = ids[2 + random.below(ids.size() - 2)], other = ids[random.below(ids.size())];
            switch (random.below(4)) {
            case 0: world.destroy(any); break;
            case 1: world.destroy_subtree(any); break;
            case 2: world[any].set_parent(other, Keep::local); break;
            default: ids.push_back(world.create(other));
            }
        };
        if (seed % 2 == 0) {
            for (const auto node : world[ids[0]].descendants()) {
                CHECK(world[ids[0]].is_ancestor_of(node));
                ++visits;
                edit();
            }
        } else {
            for (const auto node : world[ids[0]].children()) {
                CHECK(node.parent() == ids[0]);
                ++visits;
                edit();
                edit();
            }
        }
    }
    CHECK(visits > 1000);
}

TEST_CASE("roots come by rising slot, and a loop may destroy them") {
    World world;
    const NodeId first = world.create(), child = world.create(first), gone = world.create(),
                 last = world.create();
    world.destroy(gone);
    CHECK(ids_of(std::as_const(world).roots()) == Ids{first, last});
    for (const auto root : world.roots())
        if (world.size() < 100) world.clone_subtree(root);
    CHECK(world.size() < 10);
    for (const auto root : world.roots()) world.destroy_subtree(root);
    CHECK((world.size() == 0 && !world.contains(child) && World().roots().empty()));
}

TEST_CASE("a chunk that a loader built in its own hierarchy is cloned into the world") {
    World staging, world;
    const NodeId house = staging.create(), door = staging.create(house);
    staging[house].set_local_position({5, 0, 0});
    staging[house].set_local_euler_degrees({0, 450, 0});
    staging[door].set_local_position({0, 0, 2});
    const NodeId zone = world.create();
    world[zone].set_local_position({100, 0, 0});

    NodeId live_door;
    const NodeId live_house = world.clone_subtree(std::as_const(staging)[house], [&](NodeId from, NodeId to) {
        if (from == door) live_door = to;
    });
    world[zone].add_child(live_house);
    CHECK(gap(world[live_door].world_position(), {107, 0, 0}) < 1e-5);
    CHECK(world[live_house].local_euler_degrees().y == 450);
    CHECK((world.clone_subtree(staging[door]) && world.size() == 4 && staging.size() == 2));
    CHECK(!world.clone_subtree(house));
}

TEST_CASE("the callback of clone_subtree may create and destroy") {
    World world;
    const NodeId top = world.create();
    for (int i = 0; i < 60; ++i) world.create(top);
    std::size_t calls = 0;
    const NodeId copy = world.clone_subtree(top, [&](NodeId from, NodeId to) {
        ++calls;
        for (int i = 0; i < 10; ++i) world.create(to);
        if (from != top) world.destroy(from);
    });
    CHECK((calls == 61 && ids_of(world[copy].descendants()).size() == 670));
}

TEST_CASE("a crate on a truck ends where physics put it, though it comes first") {
    World world;
    const NodeId truck = world.create(), crate = world.create(truck), gone = world.create();
    world.destroy(gone);
    const Ids ids = {crate, gone, truck};
    const std::vector<glm::vec3> positions = {{9, 1, 0}, {1, 1, 1}, {10, 0, 0}};
    const std::vector<glm::quat> rotations = {yaw(0), yaw(0), yaw(90)};
    CHECK(world.set_world_poses(ids, std::span(positions).first(2), rotations) == Status::size_mismatch);
    CHECK(gap(world[truck].world_position(), {0, 0, 0}) == 0);
    CHECK(world.set_world_poses(ids, positions, rotations) == Status::stale_id);
    CHECK(gap(world[crate].world_position(), {9, 1, 0}) + gap(world[crate].world_rotation(), yaw(0)) < 1e-5);
    CHECK(gap(world[truck].world_position(), {10, 0, 0}) == 0);
}

TEST_CASE("a body that is refused does not keep the others from their places") {
    World world;
    const Ids ids = {world.create(), world.create()};
    const std::vector<glm::vec3> positions = {{not_a_number, 0, 0}, {1, 2, 3}};
    CHECK(world.set_world_poses(ids, positions, std::vector{yaw(5), yaw(0)}) == Status::not_finite);
    CHECK((world[ids[0]].local_trs() == sloth::Trs<float>{} &&
           gap(world[ids[1]].world_position(), {1, 2, 3}) == 0));
}

TEST_CASE("bodies in any order and at any depth each end where they were told") {
    for (std::uint32_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        Random<float> random(seed);
        World world;
        Ids all = {{}};
        for (int i = 0; i < 150; ++i) {
            const auto node = world[all.emplace_back(world.create(all[random.below(all.size())]))];
            node.set_local_trs({random.position(), random.rotation(), random.vector(0.8, 1.25)});
            if (random.one_in(10)) node.set_inherit(static_cast<Inherit>(random.below(4)), Keep::local);
        }
        std::vector<glm::mat4> buffer(world.slot_count());
        CHECK(world.drain_into(0, buffer) == Status::ok);

        Ids ids;
        std::vector<glm::vec3> positions;
        std::vector<glm::quat> rotations;
        for (std::size_t count = seed % 2 == 0 ? 10 : 120; count > 0; --count) {
            std::swap(all[1 + random.below(all.size() - 1)], all.back());
            ids.push_back(all.back());
            all.pop_back();
            positions.push_back(random.position());
            rotations.push_back(random.rotation());
        }
        CHECK(work_of([&] {
                  CHECK(world.set_world_poses(ids, positions, rotations) == Status::ok);
              }).matrices <= 150);
        CHECK(world.drain_into(0, buffer) == Status::ok);
        for (std::size_t i = 0; i < ids.size(); ++i) {
            CHECK(gap(glm::vec3(buffer[ids[i].slot()][3]), positions[i]) < 1e-4);
            CHECK(gap(world[ids[i]].world_rotation(), rotations[i]) < 1e-4);
        }
    }
}

TEST_CASE("reserving one more at a time grows by half") {
    World world;
    const Work work = work_of([&] {
        while (world.size() < 20000) {
            world.reserve(world.size() + 1);
            world.create();
        }
    });
    CHECK(work.allocations < 600);
}

TEST_CASE("writing and reading a lone node does not pass over the hierarchy's capacity") {
    World world;
    world.reserve(300000);
    const NodeId node = world.create();
    world.resolve();
    const Work work = work_of([&] {
        world[node].set_local_position({2, 0, 0});
        CHECK(world[node].world_position().x == 2);
    });
    CHECK(work.visits < 8);
}

TEST_CASE("writing a wide root and reading a few below it does not pass over all its children") {
    constexpr std::size_t width = 1000;
    for (const std::size_t reads : {1U, 5U, 100U}) {
        CAPTURE(reads);
        Random<float> random(3);
        World world;
        const NodeId root = world.create(), group = world.create(root);
        Ids leaves(width);
        for (NodeId& leaf : leaves) leaf = world.create(world.create(group));
        std::size_t right = 0;
        const Work work = work_of([&] {
            for (int round = 0; round < 100; ++round) {
                world[round % 3 == 0 ? group : root].translate({1, 0, 0});
                for (std::size_t i = 0; i < reads; ++i)
                    right += gap(world[leaves[random.below(width)]].world_position(), {round + 1, 0, 0}) == 0;
            }
        });
        CHECK(right == 100 * reads);
        if (reads < 10) CHECK(work.visits < 8 * width);
        for (const glm::mat4& matrix : world.world_matrices().subspan(1)) CHECK(matrix[3].x == 100);
    }
}

TEST_CASE("many writes reach the nodes that lie before their parents") {
    World world;
    Ids ids(400);
    for (NodeId& id : ids) id = world.create();
    // Chains of four, each parent behind its child.
    for (std::size_t i = 0; i < ids.size(); ++i)
        if (i % 4 != 3) world[ids[i + 1]].add_child(ids[i]);
    std::vector<glm::mat4> buffer(ids.size());
    CHECK(world.drain_into(0, buffer) == Status::ok);
    for (std::size_t i = 3; i < 300; i += 4) world[ids[i]].translate({1, 0, 0});
    CHECK(work_of([&] { CHECK(world.drain_into(0, buffer) == Status::ok); }).matrices == 300);
    for (std::size_t i = 0; i < ids.size(); ++i) CHECK(buffer[i][3].x == (i < 300 ? 1 : 0));
}

}  // namespace hierarchy_editing_test
