// oneTBB's threads share out a crowd's characters, or one world's writes and its drain. Neither needs a lock.

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "hierarchy.hpp"
#include "nodes.hpp"
#include "poses.hpp"

namespace bench {
namespace {

struct NodeCharacters : Nodes {
    std::size_t joints;

    explicit NodeCharacters(const Scene& scene) : Nodes(scene), joints(scene.character_size) {}

    void animate_some(std::size_t begin, std::size_t end, std::span<const Local> locals,
                      std::span<glm::mat4> out) {
        for (std::size_t first = begin * joints; first < end * joints; first += joints) {
            for (std::size_t i = first; i < first + joints; ++i) set_trs(i, locals[i]);
            for (std::size_t i = first; i < first + joints; ++i) out[i] = world(i);
        }
    }
};

template <Adapter Characters>
struct Parallel : Characters {
    std::size_t count;
    tbb::task_arena arena;

    Parallel(const Scene& scene, int threads)
        : Characters(scene), count(scene.size() / scene.character_size), arena(threads) {}

    void animate(std::span<const typename Characters::Local> locals, std::span<glm::mat4> out) {
        arena.execute([&] {
            tbb::parallel_for(
                tbb::blocked_range<std::size_t>(0, count),
                [&](const auto& range) { this->animate_some(range.begin(), range.end(), locals, out); },
                tbb::static_partitioner());
        });
    }
};

/// Shares out the writes evenly, which suits frames in which every node moves.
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

bool enter_with(int threads) {
    const std::string mode = "threads_" + std::to_string(threads);
    return enter<Parallel<NodeCharacters>, Kind::animate_parallel>("nodes", mode, threads) &&
           enter<Parallel<Poses>, Kind::animate_parallel>("Pose", mode, threads) &&
           enter<ParallelWorld, Kind::move_parallel>("Hierarchy", mode, threads);
}

const bool entered =
    enter_with(1) && enter_with(2) && enter<Packed, Kind::move_parallel>("Hierarchy", "threads_1_drain");

}  // namespace
}  // namespace bench
