#pragma once

#include <cstddef>
#include <utility>

namespace sloth::detail {

struct PoseAccess;

/// Something that follows a joint, and hears from its pose.
class Rider {
public:
    Rider() = default;
    Rider(const Rider&) = delete;
    Rider& operator=(const Rider&) = delete;

    /// The joint has turned dirty. It stays silent about further writes until it has been read.
    virtual void joint_moved() noexcept = 0;

    /// The last chance to read the joint. The rider must `leave`.
    virtual void pose_ends() noexcept = 0;

    /// The address of the `Pose`, or null when on no joint.
    void* pose() const noexcept { return pose_; }

    /// The joint last ridden.
    std::size_t joint() const noexcept { return joint_; }

    void leave() noexcept {
        if (!std::exchange(pose_, nullptr)) return;
        *link_ = next_;
        if (next_) next_->link_ = link_;
    }

protected:
    ~Rider() { leave(); }

private:
    friend class RiderList;
    Rider* next_ = nullptr;
    Rider** link_ = nullptr;  ///< What points here.
    void* pose_ = nullptr;
    std::size_t joint_ = 0;
};

/// The riders of a few joints. They point at it, so it must not move.
class RiderList {
public:
    /// A list for each joint would make a pose a tenth larger.
    static constexpr std::size_t joints = 8;

    void add(Rider& rider, void* pose, std::size_t joint) noexcept {
        rider.leave();
        rider.pose_ = pose;
        rider.joint_ = joint;
        rider.link_ = &first_;
        rider.next_ = std::exchange(first_, &rider);
        if (rider.next_) rider.next_->link_ = &rider.next_;
    }

    void joint_moved(std::size_t joint) const noexcept {
        for (Rider* rider = first_; rider; rider = rider->next_)
            if (rider->joint_ == joint) rider->joint_moved();
    }

    void pose_moved(void* pose) const noexcept {
        for (Rider* rider = first_; rider; rider = rider->next_) rider->pose_ = pose;
    }

    void pose_ends() noexcept {
        while (first_) first_->pose_ends();
    }

private:
    Rider* first_ = nullptr;
};

}  // namespace sloth::detail
