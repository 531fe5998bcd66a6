// Rollback as the manual advises: assign a saved `Hierarchy`, then capture it.

#include <sloth/motion.hpp>

#include "hierarchy.hpp"
#include "rollback_job.hpp"

namespace bench {
namespace {

class RolledBack : Packed {
public:
    explicit RolledBack(const Scene& scene) : Packed(scene) {
        history_.capture(world_);
        snapshots_[0] = world_;
        const Moves& moves = scene.moves[0];
        for (std::size_t i = 0; i < moves.nodes.size(); ++i)
            set_position(handle(moves.nodes[i]), moves.positions[i]);
        history_.capture(world_);
        snapshots_[1] = world_;
    }

    void restore(std::size_t snapshot) {
        world_ = snapshots_[snapshot];
        history_.capture(world_);
    }

    glm::mat4 previous(std::size_t node) const { return history_.motion(handle(node).slot()).previous; }
    glm::mat4 current(std::size_t node) const { return history_.motion(handle(node).slot()).current; }

private:
    std::array<sloth::Hierarchy<float>, 2> snapshots_;
    sloth::MotionHistory<sloth::Hierarchy<float>> history_;
};

const bool entered = enter_job<RollbackJob<RolledBack>>("Hierarchy", "plain", Kind::rollback);

}  // namespace
}  // namespace bench
