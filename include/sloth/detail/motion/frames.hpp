#pragma once

// What a history hands to its consumers: its channels, and where each slot was drawn in the last two frames.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <utility>
#include <vector>

#include "../changes/channels.hpp"
#include "interpolator.hpp"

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

    /// A channel that is new or marked reports all slots below `count`.
    template <class Visit>
    void drain(std::size_t number, std::size_t count, Visit&& visit) {
        Pending& channel = find_or_make(number);
        channel.changed.grow(count);
        if (std::exchange(channel.wants_all, false)) {
            channel.changed.clear();
            for (std::uint32_t slot = 0; slot < count; ++slot) channel.changed.insert(slot);
        }
        channel.changed.drain(visit);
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

template <Scalar T, AxisConvention Axes>
class DrawnFrames {
public:
    SlotSet changed;  ///< News for the channels.

    /// How many slots the consumers' buffers have.
    std::size_t count() const noexcept { return count_; }
    void limit_count(std::size_t count) noexcept { count_ = (std::min)(count_, count); }

    std::size_t capacity() const noexcept { return slots_.size(); }
    void grow(std::size_t count) {
        changed.grow(count);
        unsettled_.grow(count);
        grow_to(slots_, count);
    }

    const Motion<T, Axes>& operator[](std::uint32_t slot) const noexcept { return slots_[slot].drawn; }

    /// A capture or a snap has changed this slot, so the next frame has to look at it.
    void unsettle(std::uint32_t slot) noexcept { unsettled_.insert(slot); }

    /// There is room for `count` slots, and for those of the step.
    void advance(const Step<T, Axes>& step, Interpolator<T, Axes>& interpolator, T alpha,
                 std::size_t count) noexcept {
        // A node may have come and gone unseen, and its slot must draw nothing too.
        for (; count_ < count; ++count_) changed.insert(static_cast<std::uint32_t>(count_));
        count_ = count;

        interpolator.for_each_moving(step, alpha, [&](std::uint32_t slot, const Mat4<T>& matrix) {
            unsettled_.erase(slot);
            draw(slot, step[slot], matrix);
        });
        unsettled_.drain([&](std::uint32_t slot) {
            const bool exists = step.serial(slot) != 0;
            // One that has just come to rest needs another frame, for its pair to become equal.
            if (exists ? draw(slot, step[slot], step.motion(slot).current) : draw(slot, {}, Mat4<T>(T(0))))
                unsettled_.insert(slot);
        });
    }

private:
    struct Slot {
        Motion<T, Axes> drawn{Mat4<T>(T(0)), Mat4<T>(T(0))};
        std::uint32_t serial = 0, starts = 0;
    };

    /// Makes `current` the previous matrix, and `matrix` the current. True if the two then differ.
    SLOTH_DETAIL_INLINE bool draw(std::uint32_t slot, const Record<T>& record,
                                  const Mat4<T>& matrix) noexcept {
        SLOTH_DETAIL_VISIT();
        auto& [drawn, serial, starts] = slots_[slot];
        const bool moved = drawn.current != matrix;
        if (moved || drawn.previous != matrix) changed.insert(slot);
        const bool goes_on = serial == record.serial && starts == record.starts;
        drawn.previous = goes_on ? drawn.current : matrix;
        drawn.current = matrix;
        serial = record.serial;
        starts = record.starts;
        return moved && goes_on;
    }

    std::vector<Slot> slots_;
    SlotSet unsettled_;  ///< Slots whose pair may change in the next frame, even if they are not under way.
    std::size_t count_ = 0;
};

}  // namespace sloth::detail
