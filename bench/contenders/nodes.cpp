#include "nodes.hpp"

#include <memory>

#include <sloth/change_tracker.hpp>

namespace bench {
namespace {

struct ThreeSetters : Nodes {
    using Nodes::Nodes;

    void set_trs(std::size_t index, const Trs& trs) {
        Node& node = nodes_[index];
        node.set_local_position(trs.position);
        node.set_local_rotation(trs.rotation);
        node.set_local_scale(trs.scale);
    }
};

struct Tracked : Nodes {
    sloth::ChangeTracker<Node> tracker;

    explicit Tracked(const Scene& scene) : Nodes(scene) {
        for (Node& node : nodes_) tracker.track(node);
    }

    void copy_changed(std::span<glm::mat4> out) {
        tracker.drain(0, [out](std::uint32_t slot, const Node& node) { out[slot] = node.world_matrix(); });
    }
};

/// What the tracker replaces: asking every node.
struct Scanned : Nodes {
    using Nodes::Nodes;

    void copy_changed(std::span<glm::mat4> out) {
        for (std::size_t i = 0; i < out.size(); ++i)
            if (nodes_[i].is_dirty()) out[i] = nodes_[i].world_matrix();
    }
};

/// Destroyed nodes are made anew once the clock has stopped, for the vector to destroy in its turn.
struct Destroyed : Nodes {
    std::size_t survivors = nodes_.size();

    using Nodes::Nodes;

    void destroy(std::size_t node) {
        std::destroy_at(&nodes_[node]);
        --survivors;
    }

    void end_writes() {
        std::uninitialized_default_construct(nodes_.data() + survivors, nodes_.data() + nodes_.size());
    }
};

using enum Kind;
const bool entered = enter<ThreeSetters, animate>("nodes", "three_setters") &&
                     enter<Nodes, animate>("nodes", "one_setter") &&
                     enter<Nodes, read, ik, attach, reparent>("nodes", "plain") &&
                     enter<Destroyed, destroy>("nodes", "plain") &&
                     enter<Tracked, move>("nodes", "tracker") && enter<Scanned, move>("scan", "is_dirty");

}  // namespace
}  // namespace bench
