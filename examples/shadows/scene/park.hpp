#pragma once

#include <deque>

#include "shadows/scene/stage.hpp"

namespace shadows {

/// The ground and what stands on it. Its nodes never move, so each frame in flight uploads them once.
class Park {
public:
    /// Lays out `path_count` paths, or a clearing for none. The shapes are added to `geometry`.
    Park(int path_count, rig::Geometry& geometry, Stage& stage);

    /// Of an upright cylinder that holds all of it but the ground.
    float radius = 0, height = 0;

private:
    /// Copies on a circle, varied in size and turn. None stands within `opening` of the camera's first
    /// direction.
    std::vector<Instance> plant(Stage& stage, float circle, float spacing, float opening = 0);

    std::deque<Node> nodes_;
};

}  // namespace shadows
