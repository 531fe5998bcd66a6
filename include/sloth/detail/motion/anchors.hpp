#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../../fwd.hpp"

namespace sloth::detail {

/// Which slot hangs from which. A tracker does not report a node just because its anchor is gone, so each
/// anchor has a list of its dependants.
class Anchors {
public:
    void grow(std::size_t count) { slots_.resize(count); }

    /// Whether it hung there already. `no_slot` is the world.
    bool hang(std::uint32_t slot, std::uint32_t anchor) noexcept {
        if (slots_[slot].anchor == anchor) return true;
        unhang(slot);
        slots_[slot].anchor = anchor;
        if (anchor == no_slot) return false;
        const std::uint32_t next = slots_[slot].next = std::exchange(slots_[anchor].first, slot);
        if (next != no_slot) slots_[next].previous = slot;
        return false;
    }

    /// The next `hang` counts as a change, wherever it is.
    void unhang(std::uint32_t slot) noexcept {
        const Slot old = std::exchange(slots_[slot], {nowhere, slots_[slot].first});
        if (old.anchor >= nowhere) return;
        (old.previous == no_slot ? slots_[old.anchor].first : slots_[old.previous].next) = old.next;
        if (old.next != no_slot) slots_[old.next].previous = old.previous;
    }

    /// The slot's past no longer counts. It and its dependants hang nowhere, and `lost(slot)` hears of those.
    template <class Lost>
    void cut(std::uint32_t slot, Lost&& lost) noexcept {
        unhang(slot);
        while (slots_[slot].first != no_slot) {
            lost(slots_[slot].first);
            unhang(slots_[slot].first);
        }
    }

private:
    static constexpr std::uint32_t nowhere = no_slot - 1;

    struct Slot {
        std::uint32_t anchor = nowhere, first = no_slot, next = no_slot, previous = no_slot;
    };

    std::vector<Slot> slots_;
};

}  // namespace sloth::detail
