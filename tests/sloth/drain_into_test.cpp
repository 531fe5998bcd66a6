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
        Buffer from_direct(size), from_jobs(size);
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
            Buffer expected = blank(size);
            from_direct = from_jobs = expected;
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
    CHECK(std::string_view(to_string(Status::size_mismatch)).find("joint") == std::string_view::npos);
    CHECK(same_bits(buffer, blank(2)));
    CHECK(stored(world, 0, 2)[1][3].x == 4);
}

TEST_CASE("a channel that was marked before a swap clears the free slots of a new buffer") {
    World world, other;
    const NodeId gone = world.create();
    world.create();
    world.destroy(gone);
    stored(world, 0, 2);
    world.mark_all(0);
    std::swap(world, other);
    CHECK(gap(stored(world, 0, 2)[0], dmat4(0)) == 0);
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

TEST_CASE("three frames in flight follow a default hierarchy, and no ghost stays in any") {
    World world;
    const NodeId mover = world.create(), doomed = world.create();
    std::vector<Buffer> frames(3, blank(3));
    for (std::size_t frame = 0; frame < 9; ++frame) {
        world[mover].set_local_position({frame, 0, 0});
        if (frame == 4) world.destroy(world.create());
        if (frame == 5) world.destroy(doomed);
        Buffer& buffer = frames[frame % 3];
        CHECK(world.drain_into(frame % 3, buffer) == Status::ok);
        CHECK(gap(glm::vec3(buffer[0][3]), {frame, 0, 0}) == 0);
        CHECK(gap(buffer[1], dmat4(frame < 5 ? 1 : 0)) + gap(buffer[2], dmat4(frame < 4 ? -7 : 0)) == 0);
    }
}

TEST_CASE("drain_into stores the top three rows") {
    World world;
    const sloth::Trs<float> trs{{1, 2, 3}, yaw(30), {2, 3, 4}};
    world[world.create()].set_local_trs(trs);
    world.destroy(world.create());
    std::vector<glm::mat3x4> rows(2, glm::mat3x4(-7));
    CHECK(world.drain_into(0, std::span(rows).first(1)) == Status::size_mismatch);
    CHECK(world.drain_into(0, rows) == Status::ok);
    CHECK(gap(glm::vec4(5, 6, 7, 1) * rows[0], dvec3(matrix_of(trs) * dvec4(5, 6, 7, 1))) < 1e-5);
    CHECK(gap(glm::vec4(5, 6, 7, 1) * rows[1], {0, 0, 0}) == 0);
}

TEST_CASE("a world in double is stored relative to an origin, and again when that moves") {
    sloth::Hierarchy<double> world;
    world[world.create()].set_local_position({1.5e11 + 0.125, 0, 0});
    Buffer buffer = blank(1);
    std::vector<glm::mat3x4> rows(1);
    for (const double x : {0.0, 4.0}) {
        CHECK(world.drain_into(0, buffer, {1.5e11 + x, 0, 0}) == Status::ok);
        CHECK(world.drain_into(1, rows, {1.5e11 + x, 0, 0}) == Status::ok);
        CHECK((buffer[0][3].x == 0.125 - x && rows[0][0].w == 0.125 - x));
    }
    buffer[0] = blank(1)[0];
    CHECK(world.drain_into(0, buffer, {1.5e11 + 4, 0, 0}) == Status::ok);
    CHECK(world.drain_into(0, buffer, {not_a_number, 0, 0}) == Status::not_finite);
    CHECK(same_bits(buffer, blank(1)));
}

TEST_CASE("a large world is stored alike into a buffer on a cache line and into one that is not") {
    constexpr std::size_t size = 33000;
    World world;
    for (std::uint32_t i = 0; i < size; ++i)
        world[world.create(i % 3 == 0 ? NodeId() : world.id_at(i - 1))].set_local_position(
            {1, i % 3 == 0 ? i : 0, 0});
    sloth::detail::LineVector<glm::vec4> memory(4 * size + 1);
    for (const std::size_t offset : {0U, 1U}) {
        const std::span buffer(reinterpret_cast<glm::mat4*>(memory.data() + offset), size);
        for (std::uint32_t i = 0; i < size; i += 3) world[world.id_at(i)].translate({0, 0, 1});
        world[world.id_at(7)].world_matrix();
        CHECK(world.drain_into(offset, buffer) == Status::ok);
        std::size_t right = 0;
        for (std::size_t i = 0; i < size; ++i)
            right +=
                buffer[i][1].y == 1 && gap(glm::vec3(buffer[i][3]), {1 + i % 3, i - i % 3, 1 + offset}) == 0;
        CHECK(right == size);
    }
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
