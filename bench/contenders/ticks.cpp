// Both trees between two ticks, by way of a MotionHistory.

#include <sloth/sloth.hpp>

#include "blend_job.hpp"
#include "hierarchy.hpp"
#include "nodes.hpp"

namespace bench {
namespace {

class NodeTicks : Nodes {
public:
    explicit NodeTicks(const Scene& scene) : Nodes(scene) {
        for (Node& node : nodes_) tracker_.track(node);
        history_.capture(tracker_, 0);
        for (std::size_t i = 0; i < scene.size(); ++i) set_trs(i, scene.frames[1][i].as<Local>());
        history_.capture(tracker_, 0);
    }

    std::size_t slot_count() const { return tracker_.slot_count(); }
    std::size_t slot_of(std::size_t node) const { return tracker_.slot_of(nodes_[node]); }

    void draw(float alpha, std::span<glm::mat4> out) {
        history_.interpolate_moving(
            alpha, [out](std::uint32_t slot, const glm::mat4& matrix) { out[slot] = matrix; });
    }

private:
    sloth::ChangeTracker<Node> tracker_;
    sloth::MotionHistory<Node> history_;
};

class HierarchyTicks : public Packed {
public:
    explicit HierarchyTicks(const Scene& scene) : Packed(scene) {
        history_.capture(world_, 0);
        for (std::size_t i = 0; i < scene.size(); ++i) set_trs(i, scene.frames[1][i].as<Local>());
        history_.capture(world_, 0);
    }

    void draw(float alpha, std::span<glm::mat4> out) {
        history_.interpolate_moving(
            alpha, [out](std::uint32_t slot, const glm::mat4& matrix) { out[slot] = matrix; });
    }

private:
    sloth::MotionHistory<sloth::Hierarchy<float>> history_;
};

const bool entered = enter_job<InterpolateJob<NodeTicks>>("nodes", "history", Kind::interpolate) &&
                     enter_job<InterpolateJob<HierarchyTicks>>("Hierarchy", "history", Kind::interpolate);

}  // namespace
}  // namespace bench
