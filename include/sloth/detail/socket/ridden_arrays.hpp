#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "../hierarchy/lifetime.hpp"
#include "../hierarchy/update.hpp"
#include "joint_bridge.hpp"

namespace sloth::detail {

/// A hierarchy's arrays with the joints that its nodes ride on, which have to follow a move or a copy.
template <Scalar T, AxisConvention Axes>
class RiddenArrays : public Arrays<T, Axes> {
    using Base = Arrays<T, Axes>;
    using View = SlotView<T, Axes>;

public:
    explicit RiddenArrays(std::size_t channel_count) { this->channels = Channels(channel_count); }

    RiddenArrays(const RiddenArrays& other) : Base(other) {
        this->outgrown = nullptr;
        this->channels.settle();
        ride_as(other);
    }
    RiddenArrays(RiddenArrays&& other) noexcept { *this = std::move(other); }

    RiddenArrays& operator=(const RiddenArrays& other) {
        if (this == &other) return *this;
        this->reserve(other.slot_count);
        if (!other.rare.empty()) this->add_rare_parts();
        for (std::uint32_t index = 0; index < other.joints_.size(); ++index)
            if (other.joint_at(index)) own_bridge(index);
        this->channels.resize(other.channels.size(), this->capacity);

        for (const auto& joint : joints_)
            if (joint) joint->cut();
        restore<T, Axes>(*this, other);
        ride_as(other);
        return *this;
    }

    RiddenArrays& operator=(RiddenArrays&& other) noexcept {
        if (this == &other) return *this;
        static_cast<Base&>(*this) = std::exchange(static_cast<Base&>(other), {});
        joints_ = std::exchange(other.joints_, {});
        for (std::uint32_t index = 0; index < joints_.size(); ++index)
            if (joints_[index]) joints_[index]->follow({this, index});
        return *this;
    }

    JointRef joint_at(std::uint32_t index) const noexcept {
        return index < joints_.size() && joints_[index] ? joints_[index]->target() : JointRef();
    }

    /// Allocates the first time for each slot.
    JointBridge<View>& own_bridge(std::uint32_t index) {
        this->add_bridges();
        joints_.resize(this->capacity);
        if (!joints_[index]) joints_[index] = std::make_unique<JointBridge<View>>(View{this, index});
        return *joints_[index];
    }

private:
    void ride_as(const RiddenArrays& other) {
        for (std::uint32_t index = 0; index < other.joints_.size(); ++index)
            if (const JointRef joint = other.joint_at(index)) own_bridge(index).ride(joint);
    }

    std::vector<std::unique_ptr<JointBridge<View>>> joints_;
};

}  // namespace sloth::detail
