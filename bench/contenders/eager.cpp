// Two lower bounds for the cost of a node. Both borrow sloth's SIMD kernel and links, check no value, and
// test no flag on a read. An eager node recomputes its subtree at each write. A deferred node is stale until
// the frame's one update.

#include <cstring>
#include <utility>

#include <sloth/transform.hpp>

#include "tree_job.hpp"

namespace bench {
namespace {

namespace detail = sloth::detail;

// Each value is written with one 16-byte store. The kernel loads it straight back, and would stall after
// several smaller stores.
using Lanes [[gnu::vector_size(16)]] = float;

void store(float (&to)[4], Lanes lanes) { std::memcpy(to, &lanes, sizeof lanes); }
void store(float (&to)[4], const glm::vec3& v) { store(to, Lanes{v.x, v.y, v.z, 0}); }
void store(float (&to)[4], const glm::quat& q) { store(to, Lanes{q.x, q.y, q.z, q.w}); }

struct EagerNode : detail::TreeLinks<EagerNode> {
    alignas(16) glm::mat4 world{1};
    float rotation[4] = {}, position[4] = {}, scale[4] = {};

    void recompute_subtree() {
        static const glm::mat4 identity(1);
        for (EagerNode* node = this; node; node = node->next_within(this))
            detail::compose(&(node->parent_ ? node->parent_->world : identity)[0].x, node->position,
                            node->rotation, node->scale, &node->world[0].x);
    }
};

class Eager : public GlmAdapter {
public:
    explicit Eager(const Scene& scene) : nodes_(scene.size()) {
        for (std::size_t i = 0; i < scene.size(); ++i) {
            if (scene.parents[i] >= 0) nodes_[i].link(nodes_[static_cast<std::size_t>(scene.parents[i])]);
            set_trs(i, scene.frames[0][i]);
        }
    }

    void set_trs(std::size_t node, const Trs& trs) {
        store(nodes_[node].position, trs.position);
        store(nodes_[node].rotation, trs.rotation);
        set_scale(node, trs.scale);
    }
    void set_position(std::size_t node, const glm::vec3& position) {
        store(nodes_[node].position, position);
        nodes_[node].recompute_subtree();
    }
    void set_rotation(std::size_t node, const glm::quat& rotation) {
        store(nodes_[node].rotation, rotation);
        nodes_[node].recompute_subtree();
    }
    void set_scale(std::size_t node, const glm::vec3& scale) {
        store(nodes_[node].scale, scale);
        nodes_[node].recompute_subtree();
    }
    const glm::mat4& world(std::size_t node) const { return nodes_[node].world; }
    glm::vec3 position(std::size_t node) const { return nodes_[node].world[3]; }

protected:
    LineVector<EagerNode> nodes_;
};

struct ThreeSetters : Eager {
    using Eager::Eager;

    void set_trs(std::size_t node, const Trs& trs) {
        set_position(node, trs.position);
        set_rotation(node, trs.rotation);
        set_scale(node, trs.scale);
    }
};

/// `end_writes` recomputes every tree if `Everything`, and otherwise only the subtrees of the written nodes.
template <bool Everything>
class Deferred : public Eager {
public:
    explicit Deferred(const Scene& scene) : Eager(scene), written_(scene.size()) {
        starts_.reserve(scene.size());
        for (EagerNode& node : nodes_)
            if (Everything && !node.parent_) starts_.push_back(&node);
    }

    void set_trs(std::size_t node, const Trs& trs) {
        store(nodes_[node].rotation, trs.rotation);
        store(nodes_[node].scale, trs.scale);
        set_position(node, trs.position);
    }
    void set_position(std::size_t node, const glm::vec3& position) {
        store(nodes_[node].position, position);
        note_write(node);
    }
    void set_rotation(std::size_t node, const glm::quat& rotation) {
        store(nodes_[node].rotation, rotation);
        note_write(node);
    }

    void end_writes() {
        for (EagerNode* const start : starts_) {
            const EagerNode* above = start->parent_;
            while (above && !written(above)) above = above->parent_;
            if (!above) start->recompute_subtree();
        }
        if (Everything) return;
        for (EagerNode* const start : starts_) written(start) = 0;
        starts_.clear();
    }

private:
    void note_write(std::size_t node) {
        if (!Everything && !std::exchange(written_[node], 1)) starts_.push_back(&nodes_[node]);
    }

    std::uint8_t& written(const EagerNode* node) {
        return written_[static_cast<std::size_t>(node - nodes_.data())];
    }

    std::vector<std::uint8_t> written_;
    std::vector<EagerNode*> starts_;
};

using enum Kind;
const bool entered = enter<ThreeSetters, animate>("eager", "three_setters") &&
                     enter<Eager, animate>("eager", "one_setter") &&
                     enter<Eager, sweep, move, read, ik, reach>("eager", "plain") &&
                     enter<Deferred<true>, sweep, animate, move>("deferred", "everything") &&
                     enter<Deferred<false>, sweep, move, ik, reach>("deferred", "written");

}  // namespace
}  // namespace bench
