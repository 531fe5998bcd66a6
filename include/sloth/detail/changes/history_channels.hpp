#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <utility>

#include "channels.hpp"

namespace sloth::detail {

/// The channels of a `MotionHistory`: for each consumer, the set of slots to report at its next drain. Unlike
/// the `Channels` of a tracker or hierarchy, these do not record released slots.
class HistoryChannels {
public:
    /// The internal channel from which `DrawnFrames` learns which slots have changed in the history's `Step`.
    static constexpr std::size_t of_frames = Channels::limit;

    explicit HistoryChannels(std::size_t reserved) {
        for (std::size_t number = 0; number < reserved && number < Channels::limit; ++number)
            list_.push_front({number});
    }

    void grow(std::size_t count) {
        for (Pending& channel : list_) channel.changed.grow(count);
    }

    /// Adds the slots in `changed` to every channel, and clears `changed`. The channels must already have
    /// room for those slots.
    void post(SlotSet& changed) noexcept {
        for (Pending& channel : list_)
            if (!channel.wants_all) channel.changed.insert_all(changed);
        changed.clear();
    }

    void mark_all(std::size_t number) noexcept {
        for (Pending& channel : list_) channel.wants_all |= channel.number == number;
    }
    void mark_all() noexcept {
        for (Pending& channel : list_) channel.wants_all = true;
    }

    /// Returns the channel's pending slots, for the caller to drain. If the channel is new, or `mark_all` was
    /// called for it, these are all the slots below `count`.
    SlotSet& pending(std::size_t number, std::size_t count) {
        Pending& channel = find_or_make(number);
        channel.changed.grow(count);
        if (std::exchange(channel.wants_all, false)) {
            channel.changed.clear();
            for (std::uint32_t slot = 0; slot < count; ++slot) channel.changed.insert(slot);
        }
        return channel.changed;
    }

private:
    struct Pending {
        std::size_t number;
        bool wants_all = true;
        SlotSet changed{};
    };

    Pending& find_or_make(std::size_t number) {
        for (Pending& channel : list_)
            if (channel.number == number) return channel;
        return list_.emplace_front(Pending{number});
    }

    /// A list keeps references valid when a drain's callback adds a channel.
    std::forward_list<Pending> list_;
};

}  // namespace sloth::detail
