#pragma once

// A `PoseTrack` holds a history's own captures of one character's pose. The history interpolates attached
// nodes from these captures. It also copies them into the pose, which interpolates the skin from them. So an
// attached sword always stays in the skinned hand.

#include <cstdint>
#include <utility>

#include "entries.hpp"
#include "factor.hpp"

namespace sloth::detail {

/// Owns a shared flag that is true until the lease ends or is destroyed. A pose keeps a reference to the
/// flag, to find out whether the history that leads it still does.
class Lease {
public:
    Lease() = default;
    Lease(Lease&&) = default;
    Lease& operator=(Lease&& other) noexcept {
        end();
        flag_ = std::move(other.flag_);
        return *this;
    }
    ~Lease() { end(); }

    void begin() {
        if (!flag_) flag_ = Shared<bool>::make(true);
    }
    void end() noexcept {
        if (flag_) atomic_store<Order::relaxed>(*std::exchange(flag_, {}), false);
    }
    const Shared<bool>& flag() const noexcept { return flag_; }

private:
    Shared<bool> flag_;
};

class PoseTrack {
public:
    Entry character = no_entry;  ///< The entry that owns the pose, or `no_entry` if the track is unused.

    /// The pose that the capture in progress will read. It is null between captures, because the pose may
    /// move in memory.
    Pose<float>* pose = nullptr;

    /// Allocates everything that `capture` needs for the pose `owned`.
    void prepare(Pose<float>& owned) {
        captures_.reserve(owned.size());
        PoseAccess::captures(owned).reserve(owned.size());
        // If the character now has a different pose from the one this track led, end the lease. The old pose
        // may still exist elsewhere, and must be free to be captured again.
        if (leads_ && PoseAccess::lead(owned).is_active != lease_.flag()) end_lease();
        lease_.begin();
        pose = &owned;
    }

    /// Captures the pose that was passed to `prepare`. The step shows no motion if `cut` is set, or if the
    /// skeleton's joint hierarchy has changed.
    void capture(bool cut) noexcept {
        Pose<float>& owned = *std::exchange(pose, nullptr);
        const bool is_teleport = cut && !captures_.empty();
        has_restarted_ = cut || captures_.empty() || !has_same_joints(owned.skeleton());
        if (has_restarted_) captures_.clear();
        skeleton_ = owned.skeleton();
        captures_.add(owned.locals(), PoseAccess::joints(owned).may_have_signs());

        // The first history to capture a pose leads it, and always sets the pose's captures. Another history
        // sets them only for a teleport, or while the leader is idle. The leader counts as idle if no history
        // has set the captures since this track's last capture.
        CaptureLead& lead = PoseAccess::lead(owned);
        Captures<float>& drawn = PoseAccess::captures(owned);
        if (!lead.exists()) lead.is_active = lease_.flag();
        leads_ = lead.is_active == lease_.flag();
        const bool leader_is_idle = seen_steps_ == lead.steps || seen_steps_ == restored;
        wrote_to_pose_ =
            leads_ || is_teleport || (leader_is_idle && (wrote_to_pose_ || !drawn.ends_in(owned.locals())));
        if (wrote_to_pose_) {
            drawn.assign(captures_);
            ++lead.steps;
        }
        seen_steps_ = lead.steps;
    }

    /// Marks the track as unused. It keeps its memory for the next character.
    void release() noexcept {
        character = no_entry;
        captures_.clear();
        skeleton_ = {};
        end_lease();
        seen_steps_ = unseen;
    }

    void make_room_for(const PoseTrack& other) { captures_.reserve(other.captures_.size()); }
    void assign(const PoseTrack& other) noexcept {
        if (character != other.character) end_lease();
        character = other.character;
        skeleton_ = other.skeleton_;
        captures_.assign(other.captures_);
        has_restarted_ = other.has_restarted_;
        seen_steps_ = other.captures_.empty() ? unseen : restored;
    }

    bool has_restarted() const noexcept { return has_restarted_; }
    bool has_joint(std::uint32_t joint) const noexcept { return joint < captures_.size(); }

    // ---- These require `has_joint(joint)`

    bool moves(std::uint32_t joint) const noexcept { return captures_.moves(data(), joint); }
    Frame<float> frame(std::uint32_t joint, float alpha) const noexcept {
        return captures_.frame(data(), joint, alpha);
    }
    Quat<float> rotation(std::uint32_t joint, float alpha) const noexcept {
        return captures_.rotation(data(), joint, alpha);
    }

private:
    /// The value of `seen_steps_` before a track's first capture: `unseen` for a new track, and `restored`
    /// for a copied one.
    static constexpr std::uint64_t unseen = ~std::uint64_t{0}, restored = unseen - 1;

    void end_lease() noexcept {
        lease_.end();
        leads_ = wrote_to_pose_ = false;
    }

    const SkeletonData<float>& data() const noexcept { return Joints<float>::data_of(skeleton_); }

    bool has_same_joints(const Skeleton<float>& other) const noexcept {
        const auto own = skeleton_.parents(), others = other.parents();
        return own.data() == others.data() ||
               std::equal(own.begin(), own.end(), others.begin(), others.end());
    }

    Skeleton<float> skeleton_;
    Captures<float> captures_;
    Lease lease_;
    std::uint64_t seen_steps_ = unseen;  ///< The pose's `CaptureLead::steps` at this track's last capture.
    bool has_restarted_ = false;
    bool leads_ = false;
    bool wrote_to_pose_ = false;  ///< This track's last capture set the pose's captures.
};

}  // namespace sloth::detail
