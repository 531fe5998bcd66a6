#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "../simd/top_bits.hpp"
#include "inbox.hpp"
#include "slot_set.hpp"

namespace sloth::detail {

/// The storage behind an `Inbox`'s flags, and the reading side of it: a byte per slot, per 64 and per 4096.
class SlotFlags {
public:
    /// Makes room for the slots below `capacity`.
    void grow(std::size_t capacity) {
        for (auto& level : levels_) {
            capacity = (capacity + 63) / 64;
            level.resize(64 * capacity);
        }
    }

    /// Valid until the next growth.
    Inbox inbox() noexcept { return {{levels_[0].data(), levels_[1].data(), levels_[2].data()}}; }

    /// Lowers every flag, and calls `found(word, bits)` for each group of 64 slots that had one raised.
    template <class Found>
    void collect(Found&& found) noexcept {
        for (std::size_t top = 0; top < levels_[2].size() / 64; ++top) {
            for_each_bit(top, take(2, top), [&](std::size_t group) {
                for_each_bit(group, take(1, group), [&](std::size_t word) { found(word, take(0, word)); });
            });
        }
    }

private:
    /// Packs 64 flags into bits, and lowers them.
    std::uint64_t take(std::size_t index, std::size_t group) noexcept {
        unsigned char* const flags = levels_[index].data() + 64 * group;
        const std::uint64_t bits = top_bits(flags);
        std::memset(flags, 0, 64);
        return bits;
    }

    std::array<std::vector<unsigned char>, 3> levels_;
};

}  // namespace sloth::detail
