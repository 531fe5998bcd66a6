// Poses written by jobs, and drains beside reads. The values are checked here, and the accesses by
// ThreadSanitizer.

#include "support/large_world.hpp"
#include "support/rig.hpp"
#include "support/scenes.hpp"
#include "support/threads.hpp"

using namespace test;

namespace job_patterns_test {

using Buffer = std::vector<glm::mat4>;

TEST_SUITE_BEGIN("threads");

TEST_CASE_TEMPLATE("jobs write their own poses, and read nodes that no job moves", Scene, EACH_SCENE) {
    // Node 3k is a knight at x = k, node 3k + 1 his sword, and node 3k + 2 a gem on that.
    constexpr std::size_t knights = 200;
    Scene scene(3 * knights, 1);
    for (std::size_t i = 0; i < 3 * knights; ++i) scene.create(i);
    for (std::size_t i = 0; i < 3 * knights; i += 3) {
        scene.add_pose(i, two_joints());
        CHECK(scene.attach(i + 1, i, 1, Keep::local) == Status::ok);
        scene[i + 1].add_child(scene[i + 2]);
    }
    for (int frame = 1; frame <= 20; ++frame) {
        const auto lift = static_cast<float>(frame);
        for (std::size_t k = 0; frame % 4 == 1 && k < knights; ++k)
            scene[3 * k].set_local_position({k, 0, 0});
        // In every other frame the jobs write a local in place of the read.
        in_parallel([&](std::size_t thread) {
            for (std::size_t k = thread; k < knights; k += thread_count) {
                const float x = frame % 2 == 1 ? scene[3 * k].world_position().x : static_cast<float>(k);
                scene.pose_of(3 * k)->set_local_position(0, {0, x + lift, 0});
                if (frame % 2 == 0) scene[3 * k + 2].set_local_scale({lift, 1, 1});
            }
        });
        std::size_t stale = 0;
        for (std::size_t k = 0; k < knights; ++k)
            stale += scene[3 * k + 2].world_position() != glm::vec3(k, static_cast<float>(k) + lift, 0);
        CHECK(stale == 0);
    }
}

TEST_CASE("drains run beside reads, and beside the drain_into of another channel") {
    LargeWorld large(Layout::depth_first);
    Buffer buffers[thread_count];
    for (Buffer& buffer : buffers) buffer.resize(large.size);
    for (int frame = 0; frame < 4; ++frame) {
        for (std::size_t i = 0; i < large.size; i += frame % 2 == 0 ? 1 : 7)
            large.world[large.ids[i]].translate({1, 0, 0});
        Status statuses[thread_count] = {};
        in_parallel([&](std::size_t thread) {
            const auto serial = [](std::size_t count, const auto& job) { job(0, count); };
            Buffer& buffer = buffers[thread];
            if (thread >= 2 || (thread == 1 && frame == 3)) {
                for (const sloth::NodeId id : large.ids) buffer[id.slot()] = large.world[id].world_matrix();
            } else if (frame == 3) {
                large.world.drain(
                    0, [&](std::uint32_t slot, const glm::mat4& matrix) { buffer[slot] = matrix; });
            } else {
                statuses[thread] = thread == 0 ? large.world.drain_into(0, buffer)
                                               : large.world.drain_into(1, buffer, serial);
            }
        });
        CHECK(large.worst_error(buffers[0]) < 16);
        for (std::size_t i = 0; i < thread_count; ++i)
            CHECK((statuses[i] == Status::ok && same_bits(buffers[i], buffers[0])));
    }
}

TEST_SUITE_END();

TEST_CASE("a read inside drain_into's parallel_for takes no change from the buffer") {
    for (const Layout layout : layouts) {
        LargeWorld large(layout);
        Buffer buffer(large.size, glm::mat4(0));
        const auto with_reads = [&](std::size_t count, const auto& job) {
            for (std::size_t i = 0; i < count; ++i) {
                job(i);
                for (const sloth::NodeId id : large.ids) large.world[id].world_matrix();
            }
        };
        CHECK(large.world.drain_into(0, buffer, with_reads) == Status::ok);
        CHECK(same_bits(buffer, large.world.world_matrices()));
    }
}

TEST_CASE("an edit asserts if another thread is using the hierarchy") {
    sloth::Hierarchy<float> world;
    const sloth::detail::LockGuard as_a_reader_would(sloth::detail::Access::storage(world).lock);
    sloth::NodeId node;
    CHECK(assert_of([&] { node = world.create(); }).starts_with("Hierarchy: a node is created while"));
    CHECK(assert_of([&] { world.destroy(node); }).starts_with("Hierarchy: a node is destroyed while"));
}

}  // namespace job_patterns_test
