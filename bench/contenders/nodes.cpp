#include "nodes.hpp"

#include <memory>
#include <optional>

#include <sloth/change_tracker.hpp>

namespace bench {
namespace {

struct ThreeSetters : Nodes {
    using Nodes::Nodes;

    void set_trs(std::size_t index, const Local& trs) {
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

/// Finds the changes without a tracker, by asking every node whether it is dirty.
struct Scanned : Nodes {
    using Nodes::Nodes;

    void copy_changed(std::span<glm::mat4> out) {
        for (std::size_t i = 0; i < out.size(); ++i)
            if (nodes_[i].is_dirty()) out[i] = nodes_[i].world_matrix();
    }
};

/// Destroys nodes in place. They are constructed again after the clock stops, since the vector will destroy
/// them too.
struct Destroyed : Nodes {
    std::span<const std::uint32_t> doomed;
    bool has_run = false;

    explicit Destroyed(const Scene& scene) : Nodes(scene), doomed(scene.subjects) {}

    void destroy(std::size_t node) {
        std::destroy_at(&nodes_[node]);
        has_run = true;
    }

    void end_writes() {
        if (!std::exchange(has_run, false)) return;
        for (const std::uint32_t node : doomed) std::construct_at(&nodes_[node]);
    }
};

struct Built : GlmAdapter {
    std::optional<Tracked> world;

    explicit Built(const Scene&) {}

    void build(const Scene& scene, std::span<glm::mat4> out) { world.emplace(scene).copy_changed(out); }
};

/// Each node is a member of its own game object, and the objects are allocated in random order.
class Heap : public GlmAdapter {
public:
    using Local = sloth::Trs<float>;

    Heap(const Scene& scene, bool tracked) : objects_(scene.size()) {
        const auto place = [&](std::size_t i) {
            node(i).set_local_trs(scene.frames[0][i].as<Local>());
            if (scene.parents[i] >= 0) node(static_cast<std::size_t>(scene.parents[i])).add_child(node(i));
            if (tracked) tracker_.track(node(i));
        };
        for (const std::uint32_t i : random_order(scene.size())) objects_[i] = std::make_unique<Object>();
        for (std::size_t i = 0; i < scene.size(); ++i) place(i);
        for (const Wave& wave : scene.churn) {
            for (const std::uint32_t i : wave.destroyed) objects_[i].reset();
            for (const std::uint32_t i : wave.created) {
                objects_[i] = std::make_unique<Object>();
                place(i);
            }
        }
    }

    void set_trs(std::size_t i, const Local& trs) { node(i).set_local_trs(trs); }
    Node* handle(std::size_t i) const { return &node(i); }
    static void set_position(Node* moved, const glm::vec3& position) { moved->set_local_position(position); }
    glm::mat4 world(std::size_t i) const { return node(i).world_matrix(); }

protected:
    struct Object {
        Node node;
        std::array<char, 512 - sizeof(Node)> rest;
    };

    Node& node(std::size_t i) const { return objects_[i]->node; }

    sloth::ChangeTracker<Node> tracker_;
    std::vector<std::unique_ptr<Object>> objects_;
};

struct TrackedHeap : Heap {
    explicit TrackedHeap(const Scene& scene) : Heap(scene, true) {}

    std::size_t slot_count() const { return tracker_.slot_count(); }
    std::size_t slot_of(std::size_t i) const { return tracker_.slot_of(node(i)); }

    void copy_changed(std::span<glm::mat4> out) {
        tracker_.drain(0, [out](std::uint32_t slot, const Node& each) { out[slot] = each.world_matrix(); });
    }
};

using enum Kind;
const bool entered =
    enter<ThreeSetters, animate>("nodes", "three_setters") && enter<Nodes, animate>("nodes", "one_setter") &&
    enter<Nodes, sweep, read, ik, reach, reparent>("nodes", "plain") &&
    enter<Destroyed, destroy>("nodes", "plain") && enter<Tracked, move>("nodes", "tracker") &&
    enter<Scanned, move>("scan", "is_dirty") && enter<Built, build>("nodes", "tracker") &&
    enter<Heap, animate>("heap", "one_setter", false) && enter<TrackedHeap, move>("heap", "tracker");

}  // namespace
}  // namespace bench
