#pragma once

// Where each slot of a history was drawn in the last two frames.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "interpolator.hpp"

namespace sloth::detail {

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
        stale_.grow(count);
        grow_to(slots_, count);
    }

    const Motion<T, Axes>& operator[](std::uint32_t slot) const noexcept { return slots_[slot].drawn; }

    /// A capture or a snap has changed this slot, so the next frame has to look at it.
    void mark_stale(std::uint32_t slot) noexcept { stale_.insert(slot); }

    /// There is room for `count` slots, and for those of the step.
    void advance(const Step<T, Axes>& step, Interpolator<T, Axes>& interpolator, T alpha,
                 std::size_t count) noexcept {
        // A node may have come and gone unseen, and its slot must draw nothing too.
        for (; count_ < count; ++count_) changed.insert(static_cast<std::uint32_t>(count_));
        count_ = count;

        interpolator.for_each_animated(step, alpha, [&](std::uint32_t slot, const Mat4<T>& matrix) {
            stale_.erase(slot);
            push_matrix(slot, step[slot], matrix);
        });
        stale_.drain([&](std::uint32_t slot) {
            const bool exists = step.serial(slot) != 0;
            // One that has just come to rest needs another frame, for its pair to become equal.
            if (exists ? push_matrix(slot, step[slot], step.motion(slot).current)
                       : push_matrix(slot, {}, Mat4<T>(T(0))))
                stale_.insert(slot);
        });
    }

private:
    struct Slot {
        Motion<T, Axes> drawn{Mat4<T>(T(0)), Mat4<T>(T(0))};
        std::uint32_t serial = 0, starts = 0;
    };

    /// Makes `current` the previous matrix, and `matrix` the current. True if the two then differ.
    SLOTH_DETAIL_INLINE bool push_matrix(std::uint32_t slot, const Record<T>& record,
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
    SlotSet stale_;  ///< Slots whose pair may change in the next frame, even if they are not animated.
    std::size_t count_ = 0;
};

}  // namespace sloth::detail
