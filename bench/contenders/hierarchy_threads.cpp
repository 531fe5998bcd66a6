// One world, written, resolved and copied out by oneTBB's threads.

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "hierarchy.hpp"

namespace bench {
namespace {

/// For frames in which every node moves.
class ParallelWorld : public Packed {
public:
    ParallelWorld(const Scene& scene, int threads) : Packed(scene), arena_(threads) {}

    void move(std::span<const sloth::NodeId> ids, std::span<const glm::vec3> positions,
              std::span<glm::mat4> out) {
        arena_.execute([&] {
            in_parts(ids.size(), [&](std::size_t begin, std::size_t end) {
                for (std::size_t i = begin; i < end; ++i) set_position(ids[i], positions[i]);
            });
            std::ignore =
                world_.drain_into(0, out, [](std::size_t count, const auto& job) { in_parts(count, job); });
        });
    }

private:
    static void in_parts(std::size_t count, const auto& part) {
        tbb::parallel_for(
            tbb::blocked_range<std::size_t>(0, count),
            [&](const auto& range) { part(range.begin(), range.end()); }, tbb::static_partitioner());
    }

    tbb::task_arena arena_;
};

const bool entered = enter<Packed, Kind::move_parallel>("Hierarchy", "threads_1_drain") &&
                     enter<ParallelWorld, Kind::move_parallel>("Hierarchy", "threads_1", 1) &&
                     enter<ParallelWorld, Kind::move_parallel>("Hierarchy", "threads_2", 2);

}  // namespace
}  // namespace bench
