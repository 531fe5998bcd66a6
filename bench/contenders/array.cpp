// What an expert writes by hand when the tree never changes: flat arrays in depth-first order, and one loop.

#include <algorithm>
#include <cstring>

#include "tree_job.hpp"

namespace bench {
namespace {

/// Computes a run of nodes, and hands each matrix to `done`.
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
        update_all();
    }

    /// Straight from the input to the output, which also supplies the parents.
    void animate(std::span<const Trs> locals, std::span<glm::mat4> out) {
        compute(parents_.data(), locals.data(), out.data(), 0, locals.size(), keep);
    }

    void update_all() { compute(parents_.data(), locals_.data(), worlds_.data(), 0, locals_.size(), keep); }

    void set_position(std::size_t node, const glm::vec3& position) {
        locals_[node].position = position;
        written_.push_back(static_cast<std::uint32_t>(node));
    }
    void set_rotation(std::size_t node, const glm::quat& rotation) {
        locals_[node].rotation = rotation;
        written_.push_back(static_cast<std::uint32_t>(node));
    }
    void end_writes() { update_written(worlds_.data(), keep); }

    const glm::mat4& world(std::size_t node) const { return worlds_[node]; }
    glm::vec3 position(std::size_t node) const { return worlds_[node][3]; }

protected:
    /// The workloads write in rising order, so there is nothing to sort.
    void update_written(glm::mat4* worlds, auto done) {
        std::size_t end = 0;
        for (const std::uint32_t node : written_)
            if (node >= end) compute(parents_.data(), locals_.data(), worlds, node, end = ends_[node], done);
        written_.clear();
    }

    std::vector<std::int32_t> parents_;
    std::vector<std::uint32_t> ends_;
    std::vector<Trs> locals_;
    LineVector<glm::mat4> worlds_;
    std::vector<std::uint32_t> written_;
};

/// Stores each matrix in the output as it is computed. In place, the output is its only store of matrices.
template <bool InPlace>
struct Direct : Array {
    explicit Direct(const Scene& scene) : Array(scene) {
        for (std::uint32_t root = 0; root < scene.size(); root = ends_[root]) written_.push_back(root);
    }

    void end_writes() {}

    void copy_changed(std::span<glm::mat4> out) {
        if constexpr (InPlace) {
            update_written(out.data(), keep);
        } else {
            update_written(worlds_.data(), [out](std::size_t i, const glm::mat4& world) { out[i] = world; });
        }
    }
};

/// For a scene in any order. It is sorted once, and each frame's writes are sorted too.
class Sorted : public Direct<false> {
public:
    explicit Sorted(const Scene& scene) : Sorted(scene, depth_first(scene.parents)) {}

    void set_position(std::size_t node, const glm::vec3& position) {
        Array::set_position(places_[node], position);
    }

    void copy_changed(std::span<glm::mat4> out) {
        std::ranges::sort(written_);
        update_written(worlds_.data(),
                       [&](std::size_t i, const glm::mat4& world) { out[order_[i]] = world; });
    }

private:
    using Order = std::vector<std::uint32_t>;

    Sorted(const Scene& scene, const Order& order)
        : Direct(renumbered(scene, inverse(order))), order_(order), places_(inverse(order)) {}

    static Order inverse(const Order& order) {
        Order places(order.size());
        for (std::uint32_t i = 0; i < order.size(); ++i) places[order[i]] = i;
        return places;
    }

    Order order_, places_;
};

/// Reads each joint's 40 bytes and writes its 64, and computes nothing.
struct Floor : Array {
    using Array::Array;

    void update_all() {
        const auto* from = reinterpret_cast<const char*>(locals_.data());
        for (glm::mat4& world : worlds_) {
            auto* const to = reinterpret_cast<char*>(&world);
            std::memcpy(to, from, 32);
            std::memcpy(to + 32, from + 8, 32);
            from += sizeof(Trs);
        }
    }
};

using enum Kind;
const bool entered = enter<Array, animate, update, move, read, ik, reach>("array", SLOTH_BENCH_FLAGS) &&
                     enter<Direct<false>, move>("array", "direct_" SLOTH_BENCH_FLAGS) &&
                     enter<Direct<true>, move>("array_in_place", SLOTH_BENCH_FLAGS) &&
                     enter<Sorted, move>("array_sorted", SLOTH_BENCH_FLAGS) &&
                     enter<Floor, update>("floor", SLOTH_BENCH_FLAGS);

}  // namespace
}  // namespace bench
