// The whole frame on sloth, as examples/game_loop.cpp has it: a `Hierarchy`, a history, and a pose for each
// character.

#include <sloth/sloth.hpp>

#include "frame_job.hpp"
#include "hierarchy.hpp"

namespace bench {
namespace {

/// The nodes are created in the scene's order, so each node's slot is its index.
class SlothGame : public Packed {
public:
    explicit SlothGame(const Scene& scene) : Packed(scene), script_(*scene.script) {
        sloth::Skeleton<float> skeleton;
        std::ignore = skeleton.assign(script_.joint_parents, scene.inverse_binds);
        for (std::size_t character = 0; character < script_.characters; ++character) {
            const sloth::NodeId owner = ids_[script_.node_of(character)];
            world_[owner].add_pose(sloth::Pose<float>(skeleton));
            world_[ids_[script_.sword_of(character)]].attach(owner, script_.hand);
        }
        bodies_ = handles_of(*this, script_.bodies);
        history_.capture(world_);
    }

    void tick(const Tick& tick, std::span<const Local> joint_locals) {
        for (const Write& write : tick.writes) {
            const auto node = world_[ids_[write.node]];
            node.set_local_position(write.position);
            node.set_local_rotation(write.rotation);
        }
        world_.set_world_poses(bodies_, tick.body_positions, tick.body_rotations);
        const std::size_t joints = script_.joints();
        for (std::size_t character = 0; character < script_.characters; ++character)
            pose(character).set_locals(joint_locals.subspan(character * joints, joints));
        history_.capture(world_);
    }

    void draw(float alpha, std::size_t channel, FrameBuffers& buffers) {
        history_.begin_frame(alpha);
        history_.drain_drawn(channel,
                             [out = buffers.instances.data()](std::uint32_t slot, const auto& drawn) {
                                 out[slot] = {drawn.previous, drawn.current};
                             });
        const std::size_t joints = script_.joints();
        for (std::size_t character = 0; character < script_.characters; ++character)
            std::ignore = pose(character).write_palette(
                std::span(buffers.palettes).subspan(character * joints, joints), alpha);
    }

private:
    sloth::Pose<float>& pose(std::size_t character) {
        return *world_[ids_[script_.node_of(character)]].pose();
    }

    const Script& script_;
    std::vector<sloth::NodeId> bodies_;
    sloth::MotionHistory<sloth::Hierarchy<float>> history_;
};

const bool entered = enter_job<FrameJob<SlothGame>>("sloth", "plain", Kind::frame);

}  // namespace
}  // namespace bench
