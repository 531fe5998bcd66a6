// What a hierarchy and a history hold, in counted bytes, and what they give back.

#include "support/checks.hpp"

#include <sloth/change_tracker.hpp>
#include <sloth/hierarchy.hpp>
#include <sloth/motion.hpp>

using namespace test;

namespace memory_test {

using sloth::NodeId;
using World = sloth::Hierarchy<float>;
using History = sloth::MotionHistory<World>;
using Buffer = std::vector<glm::mat4>;

const glm::mat4 zero(0);

TEST_CASE("world_matrices has one for each slot, and zero in the free ones") {
    World world, other;
    std::vector<NodeId> ids(1001);
    for (NodeId& id : ids) id = world.create();
    Buffer buffer(1001);
    CHECK(world.drain_into(0, buffer) == Status::ok);
    world.destroy(ids[7]);
    world.destroy(ids[8]);
    world[world.create()].set_local_position({1, 2, 3});
    CHECK((world.world_matrices()[7][3].z == 3 && gap(world.world_matrices()[8], zero) == 0));

    const NodeId only = other.create();
    std::swap(world, other);
    for (const float x : {4.0F, 5.0F}) {
        world[only].set_local_position({x, 0, 0});
        const auto matrices = world.world_matrices();
        REQUIRE((matrices.size() == 1001 && world.slot_count() == 1001));
        CHECK((matrices[0][3].x == x && gap(matrices[1], zero) == 0 && gap(matrices[1000], zero) == 0));
    }
    other.clear();
    CHECK(gap(other.world_matrices()[7], zero) == 0);
}

TEST_CASE("drain_into another buffer stores every slot") {
    World world;
    const NodeId still = world.create(), gone = world.create();
    world[still].set_local_position({1, 2, 3});
    world.destroy(gone);
    Buffer first(2, glm::mat4(7)), second = first;
    for (Buffer* const buffer : {&first, &second}) {
        CHECK(world.drain_into(0, *buffer) == Status::ok);
        CHECK(((*buffer)[0][3].y == 2 && gap((*buffer)[1], zero) == 0));
    }
}

TEST_CASE("a drain's callback may assign a new level, and then read its matrix") {
    World world;
    world[world.create()].set_local_position({1, 2, 3});
    glm::vec3 seen(0);
    world.drain(0, [&](std::uint32_t, const glm::mat4& matrix) {
        world = World();
        seen = glm::vec3(matrix[3]);
    });
    CHECK(seen == glm::vec3(1, 2, 3));
}

TEST_CASE("shrink_to_fit keeps ids, poses and pending releases") {
    World world;
    sloth::Skeleton<float> skeleton;
    CHECK(skeleton.assign({-1}) == Status::ok);
    const NodeId knight = world.create(), sword = world.create();
    sloth::Pose<float>* const pose = world[knight].add_pose(sloth::Pose(skeleton));
    world[sword].attach(knight, 0);
    std::vector<NodeId> gone(300);
    for (NodeId& id : gone) id = world.create(knight);
    Buffer buffer(302);
    CHECK(world.drain_into(0, buffer) == Status::ok);
    world[knight].translate({1, 0, 0});
    for (const NodeId id : gone) world.destroy(id);

    world.shrink_to_fit();
    CHECK(world.slot_count() == 302);
    pose->set_local_position(0, {0, 2, 0});
    CHECK(world.drain_into(0, buffer) == Status::ok);
    CHECK((buffer[1][3] == glm::vec4(1, 2, 0, 1) && gap(buffer[301], zero) == 0));
    world.shrink_to_fit();
    CHECK((world.slot_count() == 2 && world.world_matrices().size() == 2));

    for (const NodeId id : gone) CHECK((world.create().slot() == id.slot() && !world.contains(id)));
}

TEST_CASE("a world goes on after shrinking with changes still pending in the slots that went") {
    World world;
    const NodeId kept = world.create();
    world.drain_local(0, [](std::uint32_t) {});
    std::vector<NodeId> gone(1000);
    for (NodeId& id : gone) id = world.create();
    world[kept].world_matrix();
    for (const NodeId id : gone) world.destroy(id);
    world.shrink_to_fit();
    world[kept].translate({1, 0, 0});
    CHECK(world.world_matrices()[0][3].x == 1);
    std::size_t reports = 0;
    world.drain_local(0, [&](std::uint32_t slot) { reports += slot + 1; });
    CHECK(reports == 1);
}

TEST_CASE("a history reports only slots that the world has, and every one that goes") {
    World world;
    History history;
    world.create();
    history.capture(world);
    const World saved = world;
    const History saved_history = history;
    std::vector<float> drawn;
    const auto draw = [&] {
        drawn.resize(world.slot_count());
        history.begin_frame(1);
        history.drain_drawn(0, [&](std::uint32_t slot, const auto& pair) {
            REQUIRE(slot < drawn.size());
            drawn[slot] = pair.current[3].w;
        });
    };
    const NodeId late = world.create_at(500);
    history.capture(world);
    draw();
    SUBCASE("after a rollback by copy") { world = saved, history = saved_history; }
    SUBCASE("after a rollback by move") { world = World(saved), history = History(saved_history); }
    SUBCASE("after a capture") { world.destroy(late), history.capture(world); }
    world.shrink_to_fit();
    history.shrink_to_fit();
    history.shrink_to_fit();
    draw();
    CHECK(std::count(drawn.begin(), drawn.end(), 1.0F) == 1);
}

#ifndef _WIN32

template <class Action>
double bytes_of(Action&& action) {
    const std::ptrdiff_t before = bytes_held;
    action();
    return static_cast<double>(bytes_held - before);
}

/// A world with its history and a buffer of drawn matrices.
struct Game {
    World world;
    History history;
    std::vector<NodeId> ids;
    std::vector<float> drawn;  ///< Each slot's last corner: 1 for a node, 0 for none.

    explicit Game(std::size_t count) : ids(count), drawn(count) {}

    void fill() {
        world.reserve(ids.size());
        for (NodeId& id : ids) id = world.create();
    }
    void draw() {
        history.capture(world);
        history.begin_frame(0.5F);
        history.drain_drawn(
            0, [&](std::uint32_t slot, const auto& pair) { drawn.at(slot) = pair.current[3].w; });
    }
    std::size_t visible() const {
        return static_cast<std::size_t>(std::count(drawn.begin(), drawn.end(), 1.0F));
    }
};

TEST_CASE("a world that was once large gives its memory back") {
    Game game(40000);
    const double full = bytes_of([&] { game.fill(), game.draw(); });
    for (std::size_t i = 100; i < game.ids.size(); ++i) game.world.destroy(game.ids[i]);
    game.draw();

    World saved;
    History saved_history;
    CHECK(bytes_of([&] { saved = game.world, saved_history = game.history; }) < full / 100);
    CHECK(saved.slot_count() == 100);

    SUBCASE("by shrink_to_fit") {
        CHECK(bytes_of([&] { game.world.shrink_to_fit(), game.history.shrink_to_fit(), game.draw(); }) <
              -0.98 * full);
        game.world[game.ids[0]].translate({2, 0, 0});
        game.draw();
        CHECK((game.visible() == 100 && game.history.interpolate(game.world, game.ids[0], 0.5F)[3].x == 1));
    }
    SUBCASE("by a new level") {
        CHECK(bytes_of([&] { game.world = World(), game.history = History(), game.draw(); }) < -0.98 * full);
        CHECK(game.visible() == 0);
    }
}

TEST_CASE("the manual's figures of memory are those of counted bytes") {
    if (sizeof(void*) != 8 || sizeof(glm::vec3) != 12) return;
    constexpr std::size_t count = 40000;
    const auto is_about = [](double bytes, double each) {
        return bytes / count <= each * 1.02 && bytes / count > each * 0.9;
    };
    constexpr double share_with_room = 4096.0 / count;
    Game game(count);
    World& world = game.world;
    CHECK(is_about(bytes_of([&] { game.fill(); }), 145));
    CHECK(is_about(bytes_of([&] { game.history.capture(world); }), 148 + 200 * share_with_room));
    CHECK(is_about(bytes_of([&] { game.draw(); }), 60 + 136 * share_with_room));
    CHECK(is_about(bytes_of([&] { world[game.ids[0]].set_local_euler({1, 0, 0}); }), 24));
    CHECK(is_about(bytes_of([&] { world[game.ids[0]].add_pose({}); }), 12));
    CHECK(is_about(bytes_of([&] { world.set_world_poses({}, {}, {}); }), 4 + 4 * share_with_room));
    for (const NodeId id : game.ids) world[id].translate({1, 0, 0});
    CHECK(is_about(bytes_of([&] { game.history.capture(world); }), 200 * (1 - share_with_room)));
    CHECK(is_about(bytes_of([&] { game.history.begin_frame(0.5F); }), 136 * (1 - share_with_room)));
    world[game.ids[0]].set_local_shear({0.1F, 0, 0});
    CHECK(is_about(bytes_of([&] { game.history.capture(world); }), 64));

    std::vector<Node> roots(count), leaves(count);
    sloth::ChangeTracker<Node> tracker;
    sloth::MotionHistory<Node> history;
    for (Node& leaf : leaves) tracker.track(leaf);
    history.capture(tracker);
    for (std::size_t i = 0; i < count; ++i) roots[i].add_child(leaves[i]);
    CHECK(is_about(bytes_of([&] { history.capture(tracker); }), 700));
}

#endif

}  // namespace memory_test
