// What an expert writes by hand when the tree never changes: flat arrays in depth-first order, and one loop.

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "crowd_job.hpp"
#include "rollback_job.hpp"
#include "tree_job.hpp"

namespace bench {
namespace {

/// Computes the nodes from `begin` to `end`, and passes each matrix to `done`.
[[gnu::flatten]] void compute(const std::int32_t* parents, const Trs* locals, glm::mat4* worlds,
                              std::size_t begin, std::size_t end, auto done) {
    for (std::size_t i = begin; i < end; ++i) {
        const glm::mat4 local = compose(locals[i]);
        const glm::mat4 world = parents[i] < 0 ? local : worlds[parents[i]] * local;
        worlds[i] = world;
        done(i, world);
    }
}

constexpr auto keep = [](std::size_t, const glm::mat4&) {};

class Array : public GlmAdapter {
public:
    explicit Array(const Scene& scene)
        : parents_(scene.parents),
          ends_(subtree_ends(parents_)),
          locals_(scene.frames[0]),
          worlds_(scene.size()) {
        written_.reserve(scene.size());
        compute(parents_.data(), locals_.data(), worlds_.data(), 0, locals_.size(), keep);
    }

    /// Computes the output straight from the input, and reads each parent's matrix back from the output.
    void animate(std::span<const Trs> locals, std::span<glm::mat4> out) {
        compute(parents_.data(), locals.data(), out.data(), 0, locals.size(), keep);
    }

    void set_position(std::size_t node, const glm::vec3& position) {
        locals_[node].position = position;
        written_.push_back(static_cast<std::uint32_t>(node));
    }
    void set_rotation(std::size_t node, const glm::quat& rotation) {
        locals_[node].rotation = rotation;
        written_.push_back(static_cast<std::uint32_t>(node));
    }
    void end_writes() { update_written(keep); }

    const glm::mat4& world(std::size_t node) const { return worlds_[node]; }
    glm::vec3 position(std::size_t node) const { return worlds_[node][3]; }

protected:
    /// The workloads write to nodes in rising order, so `written_` needs no sorting.
    void update_written(auto done) {
        std::size_t end = 0;
        for (const std::uint32_t node : written_)
            if (node >= end)
                compute(parents_.data(), locals_.data(), worlds_.data(), node, end = ends_[node], done);
        written_.clear();
    }

    std::vector<std::int32_t> parents_;
    std::vector<std::uint32_t> ends_;
    std::vector<Trs> locals_;
    LineVector<glm::mat4> worlds_;
    std::vector<std::uint32_t> written_;
};

/// Stores each matrix in the output as it is computed.
struct Direct : Array {
    explicit Direct(const Scene& scene) : Array(scene) {
        for (std::uint32_t root = 0; root < scene.size(); root = ends_[root]) written_.push_back(root);
    }

    void end_writes() {}

    void copy_changed(std::span<glm::mat4> out) {
        update_written([out](std::size_t i, const glm::mat4& world) { out[i] = world; });
    }
};

/// Also prefetches the nodes of the coming writes. `Streams` writes the output with stores that bypass the
/// caches.
template <bool Streams>
class Tuned : public Direct {
public:
    using Direct::Direct;

    void move(std::span<const std::uint32_t> nodes, std::span<const glm::vec3> positions,
              std::span<glm::mat4> out) {
        const auto store = [out](std::size_t i, const glm::mat4& world) { write(out[i], world); };
        std::size_t end = 0, written = 0;
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            if (i + 2 * ahead < nodes.size()) prefetch_node(nodes[i + 2 * ahead]);
            if (i + ahead < nodes.size()) prefetch_parent(nodes[i + ahead]);
            if (nodes[i] < end) continue;
            end = ends_[nodes[i]];
            for (; written < nodes.size() && nodes[written] < end; ++written)
                locals_[nodes[written]].position = positions[written];
            compute(parents_.data(), locals_.data(), worlds_.data(), nodes[i], end, store);
        }
#ifdef __SSE__
        if constexpr (Streams) _mm_sfence();
#endif
    }

private:
    static constexpr std::size_t ahead = 8;

    void prefetch_node(std::size_t node) const {
        __builtin_prefetch(&parents_[node]);
        __builtin_prefetch(&ends_[node]);
        __builtin_prefetch(&locals_[node]);
        __builtin_prefetch(&locals_[node].scale.z);
        __builtin_prefetch(&worlds_[node]);
    }

    /// Prefetches the parent and the first child. `prefetch_node` has loaded the links by now.
    void prefetch_parent(std::size_t node) const {
        if (parents_[node] >= 0) __builtin_prefetch(worlds_.data() + parents_[node]);
        if (ends_[node] == node + 1) return;
        __builtin_prefetch(&locals_[node + 1].scale.z);
        __builtin_prefetch(&worlds_[node + 1]);
    }

    static void write(glm::mat4& to, const glm::mat4& matrix) {
#ifdef __SSE__
        if constexpr (Streams) {
            for (int column = 0; column < 4; ++column)
                _mm_stream_ps(&to[column].x, _mm_loadu_ps(&matrix[column].x));
            return;
        }
#endif
        to = matrix;
    }
};

/// Skins one character at a time. All share one scratch array of model matrices, which stays in the cache.
template <bool OneLoop>
struct Palettes {
    const Scene& scene;
    LineVector<glm::mat4> models;

    explicit Palettes(const Scene& crowd) : scene(crowd), models(crowd.character_size) {}

    [[gnu::flatten]] void draw(std::size_t step, std::span<glm::mat4> out) {
        const std::size_t joints = models.size();
        const glm::mat4* const inverse_binds = scene.inverse_binds.data();
        for (std::size_t first = 0; first < out.size(); first += joints) {
            const Trs* const locals = &scene.frames[step % 2][first];
            const auto bind = [&](std::size_t i, const glm::mat4& model) {
                out[first + i] = model * inverse_binds[i];
            };
            if constexpr (OneLoop) {
                compute(scene.parents.data(), locals, models.data(), 0, joints, bind);
            } else {
                compute(scene.parents.data(), locals, models.data(), 0, joints, keep);
                for (std::size_t i = 0; i < joints; ++i) bind(i, models[i]);
            }
        }
    }
};

/// A snapshot holds the locals and the world matrices, so a rollback is two copies and computes nothing.
class RolledBack : Array {
public:
    explicit RolledBack(const Scene& scene) : Array(scene), previous_(worlds_) {
        snapshots_[0] = {locals_, worlds_};
        const Moves& moves = scene.moves[0];
        for (std::size_t i = 0; i < moves.nodes.size(); ++i) set_position(moves.nodes[i], moves.positions[i]);
        end_writes();
        snapshots_[1] = {locals_, worlds_};
    }

    void restore(std::size_t snapshot) {
        previous_.swap(worlds_);
        locals_ = snapshots_[snapshot].locals;
        worlds_ = snapshots_[snapshot].worlds;
    }

    const glm::mat4& previous(std::size_t node) const { return previous_[node]; }
    const glm::mat4& current(std::size_t node) const { return worlds_[node]; }

private:
    struct Snapshot {
        std::vector<Trs> locals;
        LineVector<glm::mat4> worlds;
    };

    std::array<Snapshot, 2> snapshots_;
    LineVector<glm::mat4> previous_;
};

using enum Kind;
const bool entered = enter_job<RollbackJob<RolledBack>>("array", SLOTH_BENCH_FLAGS, rollback) &&
                     enter<Array, animate, read, ik, reach>("array", SLOTH_BENCH_FLAGS) &&
                     enter<Direct, move>("array", "direct_" SLOTH_BENCH_FLAGS) &&
                     enter<Tuned<false>, move>("array_tuned", "prefetching_" SLOTH_BENCH_FLAGS) &&
                     enter<Tuned<true>, move>("array_tuned", "streaming_" SLOTH_BENCH_FLAGS) &&
                     enter_job<DrawJob<Palettes<true>>>("array", "one_loop_" SLOTH_BENCH_FLAGS, palette) &&
                     enter_job<DrawJob<Palettes<false>>>("array", "two_loops_" SLOTH_BENCH_FLAGS, palette);

}  // namespace
}  // namespace bench
