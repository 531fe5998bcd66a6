// Characters shared out by oneTBB. Nodes and poses need no locks for this.

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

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

bool enter_with(int threads) {
    const std::string mode = "threads_" + std::to_string(threads);
    return enter<Parallel<NodeCharacters>, Kind::animate_parallel>("nodes", mode, threads) &&
           enter<Parallel<Poses>, Kind::animate_parallel>("Pose", mode, threads);
}

const bool entered = enter_with(1) && enter_with(2);

}  // namespace
}  // namespace bench
