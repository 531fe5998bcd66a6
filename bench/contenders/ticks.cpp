// Fixed ticks: capturing one, and drawing between two.

#include <sloth/sloth.hpp>

#include "crowd_job.hpp"
#include "hierarchy.hpp"
#include "nodes.hpp"
#include "poses.hpp"

namespace bench {
namespace {

struct FollowedNodes : Nodes {
    sloth::ChangeTracker<Node> tracker;
    sloth::MotionHistory<Node> history;

    explicit FollowedNodes(const Scene& scene) : Nodes(scene) {
        for (Node& node : nodes_) tracker.track(node);
    }

    std::size_t slot_count() const { return tracker.slot_count(); }
    std::size_t slot_of(std::size_t node) const { return tracker.slot_of(nodes_[node]); }
    void capture() { history.capture(tracker); }
};

struct FollowedHierarchy : Packed {
    sloth::MotionHistory<sloth::Hierarchy<float>> history;

    explicit FollowedHierarchy(const Scene& scene) : Packed(scene) {}

    void capture() { history.capture(world_); }
};

/// A tick's writes end with a capture, and nothing is copied out.
template <class Followed>
struct Captured : Followed {
    using Followed::Followed;

    void animate(std::span<const typename Followed::Local> locals, std::span<glm::mat4>) {
        for (std::size_t i = 0; i < locals.size(); ++i) this->set_trs(i, locals[i]);
        this->capture();
    }

    void copy_changed(std::span<glm::mat4>) { this->capture(); }

    void read_back(std::span<glm::mat4> out) const {
        for (std::uint32_t slot = 0; slot < out.size(); ++slot)
            out[slot] = this->history.motion(slot).current;
    }
};

struct CapturedPoses : Poses {
    using Poses::Poses;

    void animate(std::span<const Local> locals, std::span<glm::mat4>) {
        for (std::size_t i = 0; i < poses_.size(); ++i) {
            poses_[i].set_locals(locals.subspan(i * joints_, joints_));
            poses_[i].capture();
        }
    }

    void read_back(std::span<glm::mat4> out) const {
        for (std::size_t i = 0; i < out.size(); ++i)
            out[i] = poses_[i / joints_].model_matrix(i % joints_, 1.0F);
    }
};

/// Has seen the scene's two frames as two ticks.
template <class Followed>
struct Interpolated : Followed {
    explicit Interpolated(const Scene& scene) : Followed(scene) {
        this->capture();
        for (std::size_t i = 0; i < scene.size(); ++i)
            this->set_trs(i, scene.frames[1][i].as<typename Followed::Local>());
        this->capture();
    }

    void draw(std::size_t step, std::span<glm::mat4> out) {
        this->history.interpolate_moving(
            weight_at(step), [out](std::uint32_t slot, const glm::mat4& matrix) { out[slot] = matrix; });
    }
};

/// The same by way of a channel, which also gives where each node was drawn in the last frame.
template <class Followed>
struct Drained : Interpolated<Followed> {
    using Interpolated<Followed>::Interpolated;

    void draw(std::size_t step, std::span<glm::mat4> out) {
        this->history.begin_frame(weight_at(step));
        this->history.drain_drawn(
            0, [out](std::uint32_t slot, const auto& drawn) { out[slot] = drawn.current; });
    }
};

using enum Kind;

template <class Followed>
bool enter_tree(const std::string& name) {
    return enter<Captured<Followed>, animate, move>(name + "_capture", "plain") &&
           enter_job<DrawJob<Interpolated<Followed>>>(name, "history", interpolate) &&
           enter_job<DrawJob<Drained<Followed>>>(name + "_drawn", "plain", interpolate);
}

const bool entered = enter_tree<FollowedNodes>("nodes") && enter_tree<FollowedHierarchy>("Hierarchy") &&
                     enter<CapturedPoses, animate>("Pose_capture", "plain");

}  // namespace
}  // namespace bench
