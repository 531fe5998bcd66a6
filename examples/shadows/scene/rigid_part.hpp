#pragma once

#include "shadows/scene/stage.hpp"

namespace shadows {

/// The node of a mesh that is not skinned. It hangs from a joint, unless it is a prop that has been dropped.
class RigidPart {
public:
    Node node;

    /// Changes parent without moving, then glides to `local` under the new one.
    void glide_to(Node* parent, const Trs& local) {
        // A hand scaled to nothing has no space in which to keep a world transform.
        if (node.set_parent(parent, sloth::Keep::world) != sloth::Status::ok)
            node.set_parent(parent, sloth::Keep::local);
        from_ = node.local_trs();
        to_ = local;
        progress_ = 0;
    }

    void advance(float seconds) {
        if (progress_ >= 1) return;
        progress_ = std::min(progress_ + seconds / 0.4f, 1.f);
        // The square starts from rest and speeds up, as a fall does.
        node.set_local_trs(sloth::blend(from_, to_, progress_ * progress_));
    }

private:
    Trs from_, to_;
    float progress_ = 1;
};

}  // namespace shadows
