#pragma once

// A naive tree with joints and change channels, which shares no code with sloth.

#include "expected.hpp"
#include "scenes.hpp"

#include <array>
#include <set>

namespace test {

inline constexpr std::size_t model_size = 12, model_channels = 3;
inline const std::vector<std::int32_t> model_joints = {2, -1, 1, 1};

/// The joints are in float, whatever the nodes are in.
template <class T, class Axes>
struct TreeModel {
    struct Entry {
        bool live = false;
        std::size_t parent = none, joint = none;
        std::vector<std::size_t> children;
        sloth::LocalValues<T> local;
    };

    std::array<Entry, model_size> entries;
    std::array<sloth::Trs<float>, 4> joints;

    /// The frame above a node that hangs there.
    Expected above(std::size_t parent, std::size_t joint, Inherit mode) const {
        Expected frame = parent == none ? Expected{} : world(parent);
        if (joint != none) {
            frame = through(frame, joint);
            frame.slack = std::max<double>(
                frame.slack, std::numeric_limits<float>::epsilon() / std::numeric_limits<T>::epsilon());
        }
        return frame.template inherited<Axes>(mode);
    }

    Expected world(std::size_t i) const {
        const Entry& entry = entries[i];
        return above(entry.parent, entry.joint, entry.local.inherit).template then<Axes>(entry.local);
    }

    bool is_within(std::size_t i, std::size_t top) const {
        return i != none && (i == top || is_within(entries[i].parent, top));
    }
    static bool joint_is_within(std::size_t joint, std::size_t top) {
        return joint != none && (joint == top || joint_is_within(parent_of(joint), top));
    }

    void link(std::size_t i, std::size_t parent, std::size_t joint) {
        entries[i].joint = joint;
        if (parent == entries[i].parent) return;
        if (entries[i].parent != none) std::erase(entries[entries[i].parent].children, i);
        if (parent != none) entries[parent].children.push_back(i);
        entries[i].parent = parent;
    }

private:
    static std::size_t parent_of(std::size_t joint) { return static_cast<std::size_t>(model_joints[joint]); }

    Expected through(const Expected& frame, std::size_t joint) const {
        return joint == none ? frame
                             : through(frame, parent_of(joint)).then(joints[joint], matrix_of(joints[joint]));
    }
};

/// What each channel has to report of the nodes of a `TreeModel`, and what it may.
class ChannelModel {
public:
    std::uint32_t slot(std::size_t i) const { return notes_[i].slot; }

    void track(std::size_t i, std::uint32_t slot) {
        CHECK(slot < model_size);
        CHECK(node_in(slot) == none);
        notes_[i].slot = slot;
        touch(i, true);
    }

    void release(std::size_t i) {
        for (Channel& channel : channels_)
            if (channel.seen.erase(slot(i)) != 0) channel.released.insert(slot(i));
        notes_[i] = {};
    }

    /// If not `surely`, the node may be reported and need not be.
    void touch(std::size_t i, bool surely) {
        notes_[i].touched_at = ++clock_;
        notes_[i].allowed.fill(true);
        if (surely) notes_[i].owed.fill(true);
    }

    void mark_all(std::size_t channel) {
        for (Note& note : notes_) note.owed[channel] = note.allowed[channel] = true;
    }

    struct Drain {
        std::size_t channel, began_at;
        std::set<std::uint32_t> to_release;
        std::int64_t last_slot = -1;
    };

    Drain begin(std::size_t channel) const { return {channel, clock_, channels_[channel].released}; }

    void released(Drain& drain, std::uint32_t slot) {
        CHECK(channels_[drain.channel].released.erase(slot) == 1);
        drain.to_release.erase(slot);
    }

    /// Gives the node.
    std::size_t changed(Drain& drain, std::uint32_t slot) {
        Channel& channel = channels_[drain.channel];
        CHECK((drain.to_release.empty() && !channel.released.contains(slot) && slot > drain.last_slot));
        drain.last_slot = slot;
        channel.seen.insert(slot);
        Note& note = notes_.at(node_in(slot));
        CHECK(note.allowed[drain.channel]);
        note.owed[drain.channel] = false;
        note.allowed[drain.channel] = note.touched_at > drain.began_at;
        return node_in(slot);
    }

    /// Takes back a report whose callback throws.
    void undo_released(const Drain& drain, std::uint32_t slot) {
        channels_[drain.channel].released.insert(slot);
    }
    void undo_changed(const Drain& drain, std::size_t i) {
        notes_[i].owed[drain.channel] = notes_[i].allowed[drain.channel] = true;
    }

    void end(const Drain& drain) {
        CHECK(drain.to_release.empty());
        for (Note& note : notes_) {
            if (note.slot == sloth::no_slot || note.touched_at > drain.began_at) continue;
            CHECK(!note.owed[drain.channel]);
            note.allowed[drain.channel] = false;
        }
    }

private:
    struct Note {
        std::uint32_t slot = sloth::no_slot;
        std::size_t touched_at = 0;
        std::array<bool, model_channels> owed{}, allowed{};
    };
    struct Channel {
        std::set<std::uint32_t> seen, released;
    };

    std::size_t node_in(std::uint32_t slot) const {
        for (std::size_t i = 0; i < model_size; ++i)
            if (notes_[i].slot == slot) return i;
        return none;
    }

    std::array<Note, model_size> notes_;
    std::array<Channel, model_channels> channels_;
    std::size_t clock_ = 0;
};

}  // namespace test
