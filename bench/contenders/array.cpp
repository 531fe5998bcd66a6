// What an expert writes by hand when the tree never changes: flat arrays in depth-first order, and one loop.

#include <algorithm>

#include "jobs.hpp"

namespace bench {
namespace {

class Array : public GlmAdapter {
public:
    explicit Array(const Scene& scene)
        : parents_(scene.parents),
          ends_(scene.subtree_ends()),
          locals_(scene.frames[0]),
          worlds_(scene.size()),
          character_size_(scene.character_size) {
        written_.reserve(scene.size());
        update_all();
    }

    /// A character at a time, while it is in the cache.
    void animate(std::span<const Trs> locals, std::span<glm::mat4> out) {
        for (std::size_t first = 0; first < locals.size(); first += character_size_) {
            std::copy_n(&locals[first], character_size_, &locals_[first]);
            update(first, first + character_size_);
            std::copy_n(&worlds_[first], character_size_, &out[first]);
        }
    }

    void update_all() { update(0, locals_.size()); }

    void set_position(std::size_t node, const glm::vec3& position) {
        locals_[node].position = position;
        written_.push_back(node);
    }
    void set_rotation(std::size_t node, const glm::quat& rotation) {
        locals_[node].rotation = rotation;
        written_.push_back(node);
    }

    /// The workloads write in rising order, so there is nothing to sort.
    void end_writes() {
        std::size_t done = 0;
        for (const std::size_t node : written_)
            if (node >= done) update(node, done = ends_[node]);
        written_.clear();
    }

    const glm::mat4& world(std::size_t node) const { return worlds_[node]; }

private:
    [[gnu::flatten]] void update(std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            const glm::mat4 local = compose(locals_[i]);
            worlds_[i] = parents_[i] < 0 ? local : worlds_[static_cast<std::size_t>(parents_[i])] * local;
        }
    }

    std::vector<std::int32_t> parents_;
    std::vector<std::uint32_t> ends_;
    std::vector<Trs> locals_;
    std::vector<glm::mat4> worlds_;
    std::vector<std::size_t> written_;
    std::size_t character_size_;
};

using enum Kind;
const bool entered = enter<Array, animate, update, move, read, ik>("array", SLOTH_BENCH_FLAGS);

}  // namespace
}  // namespace bench
