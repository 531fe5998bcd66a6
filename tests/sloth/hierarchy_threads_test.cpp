// These pass by their values in any build, and by the absence of races under ThreadSanitizer.

#include "support/large_world.hpp"
#include "support/threads.hpp"

using namespace test;

TEST_SUITE_BEGIN("threads");

TEST_CASE("threads: relatives in a hierarchy are written, computed and read at the same time") {
    for (const Layout layout : layouts) {
        CAPTURE(layout);
        LargeWorld large(layout);
        auto& world = large.world;
        std::vector<glm::mat4> buffer(large.size);
        const auto upload = [&](std::uint32_t slot, const glm::mat4& matrix) { buffer[slot] = matrix; };
        world.drain(0, upload);
        sloth::Hierarchy<float> alone = world;

        // Neighbouring slots, parents and children belong to different threads.
        const auto write = [&](sloth::Hierarchy<float>& to, std::size_t thread) {
            for (std::size_t i = thread; i < large.size; i += thread_count) {
                const auto node = to[large.ids[i]];
                if (i % 5 == 0) node.set_local_position({1, 2, 3});
                if (i % 5 == 1) node.set_local_rotation(yaw(20));
                if (i % 5 == 2) node.set_local_scale({i % 500 == 202 ? -1 : 1, 1, 1});
                if (i % 5 == 3) node.set_local_trs({{0, 1, 0}});
            }
        };
        for (std::size_t thread = 0; thread < thread_count; ++thread) write(alone, thread);
        in_parallel([&](std::size_t thread) { write(world, thread); });

        std::size_t rounds = 0;
        const auto parallel_for = [&](std::size_t count, const auto& job) {
            ++rounds;
            in_parallel([&](std::size_t thread) {
                for (std::size_t i = thread; i < count; i += thread_count) job(i);
            });
        };
        sloth::Hierarchy<float> storing = world;
        world.resolve(parallel_for);
        CHECK(std::exchange(rounds, 0) > 0);

        const auto expected = alone.world_matrices();
        std::vector<glm::mat4> stored = buffer;
        CHECK(storing.drain_into(0, stored, parallel_for) == sloth::Status::ok);
        CHECK((rounds > 0 && same_bits(stored, expected)));

        const auto read = [&](const sloth::Hierarchy<float>& from) {
            float sum = 0;
            for (std::size_t i = 0; i < large.size; i += 40) {
                const auto node = from[large.ids[i]];
                sum += node.world_rotation().w + node.view_matrix()[3].x + (node.is_dirty() ? 1.0F : 0.0F);
            }
            return sum;
        };
        bool same[thread_count];
        in_parallel([&](std::size_t thread) {
            same[thread] = read(world) == read(alone) && same_bits(world.world_matrices(), expected);
        });
        for (const bool each : same) CHECK(each);
        world.drain(0, upload);
        CHECK(same_bits(buffer, expected));
    }
}

TEST_SUITE_END();
