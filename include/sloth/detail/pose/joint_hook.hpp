#pragma once

#include <cstddef>

#include "../tree_links.hpp"

namespace sloth::detail {

enum class JointEvent { moved, pose_ends };

/// Ties a socket to its pose: the pose's hook is the parent of its sockets' hooks, so either side may move.
struct JointHook : TreeLinks<JointHook> {
    std::size_t joint_ = 0;
    void (*notify_)(JointHook&, JointEvent) noexcept = nullptr;
};

}  // namespace sloth::detail
