#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace sloth::detail {

/// A set of small numbers that gives them up in rising order, and skips 4096 absent ones in a step.
class SlotSet {
public:
    /// Makes room for the slots below `capacity`. Nothing else allocates.
    void grow(std::size_t capacity) {
        summary_.resize(capacity / 4096 + 1);
        words_.resize(capacity / 64 + 1);
    }

    /// Adds slot `64 * word + i` for each bit i of `bits`, which is not zero.
    void insert_word(std::size_t word, std::uint64_t bits) noexcept {
        words_[word] |= bits;
        summary_[word / 64] |= bit(word);
    }

    void insert(std::uint32_t slot) noexcept { insert_word(slot / 64, bit(slot)); }

    /// Whether the slot was there.
    bool erase(std::uint32_t slot) noexcept {
        const bool present = (words_[slot / 64] & bit(slot)) != 0;
        words_[slot / 64] &= ~bit(slot);
        return present;
    }

    /// Removes each slot and then visits it. `visit` may change or grow the set, and may throw.
    /// `announce` hears of a batch of slots first, so that their cache misses can overlap.
    template <class Visit, class Announce>
    void drain(Visit&& visit, Announce&& announce) {
        constexpr std::size_t enough = 32;
        std::uint32_t batch[enough + 64];
        for (std::size_t group = 0; group < summary_.size(); ++group) {
            for (std::uint64_t words = summary_[group]; words != 0;) {
                std::size_t count = 0;
                for (; words != 0 && count < enough; words &= words - 1) {
                    const std::size_t word = 64 * group + lowest(words);
                    for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1)
                        batch[count++] = static_cast<std::uint32_t>(64 * word + lowest(bits));
                }
                for (std::size_t i = 0; i < count; ++i) announce(batch[i]);
                for (std::size_t i = 0; i < count; ++i)
                    if (erase(batch[i])) visit(batch[i]);
            }
            for (std::uint64_t words = summary_[group]; words != 0; words &= words - 1)
                if (words_[64 * group + lowest(words)] == 0) summary_[group] &= ~bit(lowest(words));
        }
    }

    template <class Visit>
    void drain(Visit&& visit) {
        drain(visit, [](std::uint32_t) {});
    }

private:
    static std::uint64_t bit(std::size_t index) noexcept { return std::uint64_t{1} << index % 64; }
    static std::size_t lowest(std::uint64_t bits) noexcept {
        return static_cast<std::size_t>(std::countr_zero(bits));
    }

    std::vector<std::uint64_t> words_;
    std::vector<std::uint64_t> summary_;  ///< A bit for each word that may hold a slot.
};

}  // namespace sloth::detail
