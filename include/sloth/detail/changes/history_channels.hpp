#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <utility>

#include "channels.hpp"

namespace sloth::detail {

/// For each consumer, the slots to report. Unlike a source's `Channels`, these know nothing of releases.
class HistoryChannels {
public:
    /// The channel through which `DrawnFrames` hears of the step.
    static constexpr std::size_t of_frames = Channels::limit;

    explicit HistoryChannels(std::size_t reserved) {
        for (std::size_t number = 0; number < reserved && number < Channels::limit; ++number)
            list_.push_front({number});
    }

    void grow(std::size_t count) {
        for (Pending& channel : list_) channel.changed.grow(count);
    }

    /// Empties `changed` into each channel. There is room for it.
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

    /// The channel's slots, for the caller to drain. A new or marked channel has every slot below `count`.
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

    std::forward_list<Pending> list_;  ///< A drain's callback may add one.
};

}  // namespace sloth::detail
