// A drain that stores the matrices itself, held against the one that calls back.

#include "support/large_world.hpp"

#include <tuple>

using namespace test;
using sloth::NodeId;

namespace {

using World = sloth::Hierarchy<float>;
using Buffer = std::vector<glm::mat4>;

/// No node has this matrix, so it shows which slots a drain has left alone.
Buffer blank(std::size_t size) {
    Buffer buffer(size, glm::mat4(-7));
    return buffer;
}

Buffer by_callback(World& world, std::size_t channel, std::size_t size) {
    Buffer buffer = blank(size);
    world.drain(channel, [&](std::uint32_t slot, const glm::mat4& matrix) { buffer[slot] = matrix; });
    return buffer;
}

Buffer stored(World& world, std::size_t channel, std::size_t size) {
    Buffer buffer = blank(size);
    CHECK(world.drain_into(channel, buffer) == Status::ok);
    return buffer;
}

std::size_t releases(World& world) {
    std::size_t count = 0;
    world.drain(
        0, [](std::uint32_t, const glm::mat4&) {}, [&](std::uint32_t) { ++count; });
    return count;
}

constexpr auto one_by_one = [](std::size_t count, const auto& job) { job(0, count); };

}  // namespace

TEST_CASE("drain_into stores what a drain reports, and nothing else") {
    for (const Layout layout : layouts) {
        CAPTURE(layout);
        LargeWorld large(layout);
        World &called = large.world, direct = called, by_jobs = called;
        const std::size_t size = large.size + 1;
        // All dirty, then some dirty and some read, then all read, and then no change.
        for (int frame = 0; frame < 4; ++frame) {
            CAPTURE(frame);
            for (int i = 0; i < (frame % 3 == 0 ? 0 : 200); ++i) {
                const NodeId id = large.ids[large.random.below(large.size)];
                const glm::vec3 position = large.random.position();
                for (World* world : {&called, &direct, &by_jobs}) {
                    (*world)[id].set_local_position(position);
                    if (i % 4 == 0) (*world)[id].world_matrix();
                    if (frame == 2 && i == 199) world->resolve();
                }
            }
            Buffer expected, from_direct = blank(size), from_jobs = blank(size);
            const std::size_t needed = work_of([&] { expected = by_callback(called, 0, size); }).matrices;
            Status answer{}, jobs_answer{};
            const Work done = work_of([&] { answer = direct.drain_into(0, from_direct); });
            CHECK((done.matrices == needed && done.allocations == 0));
            CHECK(work_of([&] { jobs_answer = by_jobs.drain_into(0, from_jobs, one_by_one); }).allocations ==
                  0);
            CHECK((answer == Status::ok && jobs_answer == Status::ok));
            CHECK(same_bits(from_direct, expected));
            CHECK(same_bits(from_jobs, expected));
            CHECK(same_bits(expected, blank(size)) == (frame == 3));
            if (frame == 0) CHECK(large.worst_error(from_direct) < 16);
        }
    }
}

TEST_CASE("drain_into uses up its own channel's changes and releases, and no other's") {
    constexpr std::size_t size = 9000;
    for (const bool jobs : {false, true}) {
        CAPTURE(jobs);
        World world(2);
        const NodeId root = world.create();
        while (world.size() < size) world.create(root);
        Buffer buffer = stored(world, 0, size);
        world.destroy(world.id_at(5000));
        world.destroy(world.id_at(6000));
        const NodeId heir = world.create(root);
        world[root].set_local_position({0, 3, 0});

        CHECK((jobs ? world.drain_into(0, buffer, one_by_one) : world.drain_into(0, buffer)) == Status::ok);
        CHECK((heir.slot() == 5000 && buffer[5000][3].y == 3 && gap(buffer[6000], dmat4(0)) == 0));
        World moved = std::move(world);
        std::size_t events = 0;
        moved.drain(
            0, [&](std::uint32_t, const glm::mat4&) { ++events; }, [&](std::uint32_t) { ++events; });
        CHECK(events == 0);

        // The channel has seen what was stored.
        moved.mark_all(0);
        CHECK(same_bits(stored(moved, 0, size), buffer));
        CHECK(same_bits(stored(moved, 1, size), buffer));
        moved.destroy(heir);
        CHECK(releases(moved) == 1);
    }
}

TEST_CASE("a refused drain_into stores nothing and loses nothing") {
    World world;
    CHECK(world.drain_into(0, std::span<glm::mat4>()) == Status::ok);
    world[world.create(world.create())].set_local_position({4, 0, 0});
    Buffer buffer = blank(2);
    const std::span too_short = std::span(buffer).first(1);
    CHECK(world.drain_into(64, buffer) == Status::bad_index);
    CHECK(world.drain_into(64, buffer, one_by_one) == Status::bad_index);
    CHECK(world.drain_into(0, too_short) == Status::size_mismatch);
    CHECK(world.drain_into(0, too_short, one_by_one) == Status::size_mismatch);
    CHECK(same_bits(buffer, blank(2)));
    CHECK(stored(world, 0, 2)[1][3].x == 4);
}

TEST_CASE("a drain hands out no stale matrix after a drain_into inside it") {
    World world(2);
    const NodeId first = world.create(), second = world.create();
    std::vector<float> xs;
    world.drain(0, [&](std::uint32_t slot, const glm::mat4& matrix) {
        xs.push_back(matrix[3].x);
        if (slot != first.slot()) return;
        world[second].set_local_position({8, 0, 0});
        CHECK(stored(world, 1, 2)[1][3].x == 8);
    });
    CHECK(xs == std::vector<float>{0, 8});
}

#if defined(__cpp_exceptions)
TEST_CASE("after a job system has thrown, the next drain_into stores the rest") {
    LargeWorld large(Layout::depth_first);
    const World untouched = large.world;
    Buffer buffer = blank(large.size);
    CHECK_THROWS(std::ignore = large.world.drain_into(0, buffer, [](std::size_t, const auto& job) {
        job(1);
        throw 1;
    }));
    CHECK(large.world.drain_into(0, buffer) == Status::ok);
    CHECK(same_bits(buffer, untouched.world_matrices()));
}

TEST_CASE("a reused slot that a job has stored is not released afterwards") {
    World world;
    while (world.size() < 9000) world.create();
    Buffer buffer = stored(world, 0, 9000);
    world.destroy(world.id_at(5000));
    world.create();
    for (std::uint32_t slot = 0; slot < 9000; ++slot) world[world.id_at(slot)].set_local_position({1, 0, 0});
    CHECK_THROWS(std::ignore = world.drain_into(0, buffer, [](std::size_t count, const auto& job) {
        job(0, count);
        throw 1;
    }));
    CHECK((buffer[5000][3].x == 1 && releases(world) == 0));
}
#endif
