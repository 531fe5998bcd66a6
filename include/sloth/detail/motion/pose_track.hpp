#pragma once

// A history's own captures of one character's pose. The history draws attached nodes from these, and copies
// them into the pose, which draws the skin from them. So a sword and its hand cannot disagree.

#include <cstdint>
#include <utility>

#include "entries.hpp"
#include "factor.hpp"

namespace sloth::detail {

/// A flag that poses can share, and that is raised for as long as this object holds it.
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
    Entry character = no_entry;  ///< `no_entry` in a spare track.

    /// The pose that this capture will read. It is null between captures, since the pose may move.
    Pose<float>* pose = nullptr;

    /// Does all that can fail in capturing `owned`.
    void prepare(Pose<float>& owned) {
        captures_.reserve(owned.size());
        PoseAccess::captures(owned).reserve(owned.size());
        // If this is not the pose that it has led, that one has gone elsewhere, and must be free again.
        if (leads_ && PoseAccess::lead(owned).is_active != lease_.flag()) end_lease();
        lease_.begin();
        pose = &owned;
    }

    /// Ends a step of the prepared pose. A `cut` shows no motion, and neither does another skeleton.
    void capture(bool cut) noexcept {
        Pose<float>& owned = *std::exchange(pose, nullptr);
        const bool is_teleport = cut && !captures_.empty();
        has_restarted_ = cut || captures_.empty() || !has_same_joints(owned.skeleton());
        if (has_restarted_) captures_.clear();
        skeleton_ = owned.skeleton();
        captures_.add(owned.locals(), PoseAccess::joints(owned).may_have_signs());

        // The first history to capture a pose leads, and sets the pose's captures. Another sets them only for
        // a teleport, or while the leader is idle: that is, has made no capture since the other's last one.
        CaptureLead& lead = PoseAccess::lead(owned);
        Captures<float>& drawn = PoseAccess::captures(owned);
        if (!lead.exists()) lead.is_active = lease_.flag();
        leads_ = lead.is_active == lease_.flag();
        const bool leader_is_idle = seen_steps_ == lead.steps || seen_steps_ == restored;
        has_set_ = leads_ || is_teleport || (leader_is_idle && (has_set_ || !drawn.ends_in(owned.locals())));
        if (has_set_) {
            drawn.assign(captures_);
            ++lead.steps;
        }
        seen_steps_ = lead.steps;
    }

    /// Makes this a spare track, which keeps its memory.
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

    // ---- For a joint that it has

    bool moves(std::uint32_t joint) const noexcept { return captures_.moves(data(), joint); }
    Frame<float> frame(std::uint32_t joint, float alpha) const noexcept {
        return captures_.frame(data(), joint, alpha);
    }
    Quat<float> rotation(std::uint32_t joint, float alpha) const noexcept {
        return captures_.rotation(data(), joint, alpha);
    }

private:
    /// Values of `seen_steps_` before the first capture of a new track, and of a copied one.
    static constexpr std::uint64_t unseen = ~std::uint64_t{0}, restored = unseen - 1;

    void end_lease() noexcept {
        lease_.end();
        leads_ = has_set_ = false;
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
    bool has_set_ = false;  ///< Its last capture set the pose's captures.
};

}  // namespace sloth::detail
