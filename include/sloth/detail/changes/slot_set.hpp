#pragma once

// Sets of slots, as words of 64 with a bit each. Word w holds the slots from 64 * w.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "../on_exit.hpp"

namespace sloth::detail {

/// In rising order.
template <class Visit>
void for_each_bit(std::size_t word, std::uint64_t bits, Visit&& visit) {
    for (; bits != 0; bits &= bits - 1)
        visit(static_cast<std::uint32_t>(64 * word + static_cast<std::size_t>(std::countr_zero(bits))));
}

/// `bits` is not zero.
inline std::uint32_t highest_bit(std::size_t word, std::uint64_t bits) noexcept {
    return static_cast<std::uint32_t>(64 * word + 63 - static_cast<std::size_t>(std::countl_zero(bits)));
}

/// Not std::popcount, which without an -m flag is a call into the runtime.
inline std::size_t bit_count(std::uint64_t bits) noexcept {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return static_cast<std::size_t>(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}

/// Writes a word's slots in rising order, and returns their number. Going by fours spares most
/// mispredictions, and may write that many more.
inline std::size_t list_bits(std::size_t word, std::uint64_t bits, std::uint32_t* to) noexcept {
    const auto first = static_cast<std::uint32_t>(64 * word);
    if (bits == ~std::uint64_t{0}) {
        for (std::uint32_t i = 0; i < 64; ++i) to[i] = first + i;
        return 64;
    }
    const std::size_t count = bit_count(bits);
    do {
        for (int i = 0; i < 4; ++i, bits &= bits - 1)
            *to++ = first + static_cast<std::uint32_t>(std::countr_zero(bits | std::uint64_t{1} << 63));
    } while (bits != 0);
    return count;
}

struct IgnoreSlot {
    void operator()(std::uint32_t) const noexcept {}
};

/// A set of small numbers that gives them up in rising order, and skips 4096 absent ones in a step.
class SlotSet {
public:
    /// Makes room for the slots below `capacity`. Nothing else allocates.
    void grow(std::size_t capacity) {
        if (capacity / 64 < words_.size()) return;
        summary_.resize(capacity / 4096 + 1);
        words_.resize(capacity / 64 + 1);
    }

    void insert_word(std::size_t word, std::uint64_t bits) noexcept {
        words_[word] |= bits;
        summary_[word / 64] |= bit(word);
    }

    void insert(std::uint32_t slot) noexcept { insert_word(slot / 64, bit(slot)); }

    /// There is room for the slots of `other`.
    void insert_all(const SlotSet& other) noexcept {
        for (std::size_t group = 0; group < other.summary_.size() && group < summary_.size(); ++group) {
            summary_[group] |= other.summary_[group] & words_in(group);
            for_each_bit(group, other.summary_[group] & words_in(group),
                         [&](std::size_t word) { words_[word] |= other.words_[word]; });
        }
    }

    void clear() noexcept {
        take_words([](std::size_t, std::uint64_t) {});
    }

    /// Zero for a word that there is no room for.
    std::uint64_t bits_of(std::size_t word) const noexcept { return word < words_.size() ? words_[word] : 0; }

    bool contains(std::uint32_t slot) const noexcept { return (words_[slot / 64] & bit(slot)) != 0; }

    void erase_word(std::size_t word, std::uint64_t bits) noexcept { words_[word] &= ~bits; }

    /// Whether the slot was there.
    bool erase(std::uint32_t slot) noexcept {
        const bool present = contains(slot);
        erase_word(slot / 64, bit(slot));
        return present;
    }

    /// Moves the slots of whole words to another set.
    void move_words(std::size_t first, std::size_t last, SlotSet& to) noexcept {
        for (std::size_t group = first / 64; group <= last / 64; ++group) {
            std::uint64_t words = summary_[group];
            if (group == first / 64) words &= ~(bit(first) - 1);
            if (group == last / 64) words &= 2 * bit(last) - 1;
            summary_[group] ^= words;
            to.summary_[group] |= words;
            for_each_bit(group, words,
                         [&](std::size_t word) { to.words_[word] |= std::exchange(words_[word], 0); });
        }
    }

    /// Sets each word that may hold a slot to `filter(word, bits)`, which adds none.
    template <class Filter>
    void filter_words(Filter&& filter) {
        for (std::size_t group = 0; group < summary_.size(); ++group) {
            for_each_bit(group, summary_[group], [&](std::size_t word) {
                words_[word] = filter(word, words_[word]);
                if (words_[word] == 0) summary_[group] &= ~bit(word);
            });
        }
    }

    /// Group g holds the slots from 4096 * g.
    template <class Visit>
    void for_each_in_group(std::size_t group, Visit&& visit) const {
        for_each_bit(group, summary_[group],
                     [&](std::size_t word) { for_each_bit(word, words_[word], visit); });
    }

    /// In rising order. `visit` may erase the slot that it is given.
    template <class Visit>
    void for_each(Visit&& visit) const {
        for (std::size_t group = 0; group < summary_.size(); ++group) for_each_in_group(group, visit);
    }

    /// 0 for an empty set.
    std::uint32_t highest() const noexcept {
        for (std::size_t group = summary_.size(); group-- > 0;)
            for (std::size_t word = 64 * group + 64; summary_[group] != 0 && word-- > 64 * group;)
                if (bits_of(word) != 0) return highest_bit(word, words_[word]);
        return 0;
    }

    /// Erases the slots from `first` on.
    void erase_from(std::size_t first) noexcept {
        filter_words([&](std::size_t word, std::uint64_t bits) {
            return word < first / 64 ? bits : word == first / 64 ? bits & (bit(first) - 1) : 0;
        });
    }

    std::size_t count() const noexcept {
        std::size_t found = 0;
        for (std::size_t group = 0; group < summary_.size(); ++group)
            for_each_bit(group, summary_[group], [&](std::size_t word) { found += bit_count(words_[word]); });
        return found;
    }

    /// The lowest slot of a group of a filtered set, or 0 if it has none.
    std::uint32_t first_in_group(std::size_t group) const noexcept {
        if (summary_[group] == 0) return 0;
        const std::size_t word = 64 * group + static_cast<std::size_t>(std::countr_zero(summary_[group]));
        return static_cast<std::uint32_t>(64 * word +
                                          static_cast<std::size_t>(std::countr_zero(words_[word])));
    }

    /// These two are for a set in which `filter_words` has left no empty word marked in the summary, and they
    /// keep it so. `take_lowest` needs a set that has a slot, and none before `group`.
    std::uint32_t take_lowest(std::size_t group) noexcept {
        while (summary_[group] == 0) ++group;
        return take(first_in_group(group));
    }
    std::uint32_t take(std::uint32_t slot) noexcept {
        erase(slot);
        if (words_[slot / 64] == 0) summary_[slot / 4096] &= ~bit(slot / 64);
        return slot;
    }

    /// Empties the set, and calls `visit(word, bits)` for what it held.
    template <class Visit>
    void take_words(Visit&& visit) {
        for (std::size_t group = 0; group < summary_.size(); ++group) {
            if (summary_[group] == 0) continue;
            for_each_bit(group, std::exchange(summary_[group], 0),
                         [&](std::size_t word) { visit(word, std::exchange(words_[word], 0)); });
        }
    }

    /// Calls `visit(slots)` with about `BatchSize` slots at a time, so that their cache misses can overlap.
    /// They are whole words. `visit` erases those that it is done with. It may change or grow the set, and
    /// may throw.
    template <std::size_t BatchSize, class Visit>
    void for_each_batch(Visit&& visit) {
        std::uint32_t batch[BatchSize + 64 + 4];
        std::size_t count = 0;
        const auto flush = [&] { visit(std::span<const std::uint32_t>(batch, std::exchange(count, 0))); };
        std::size_t group = 0;
        while (group < summary_.size() && summary_[group] == 0) ++group;
        if (group == summary_.size()) return;
        for (; group < summary_.size(); ++group) {
            for_each_bit(group, summary_[group], [&](std::size_t word) {
                count += list_bits(word, words_[word], batch + count);
                if (count >= BatchSize) flush();
            });
        }
        if (count != 0) flush();
        filter_words([](std::size_t, std::uint64_t bits) { return bits; });
    }

    /// Removes each slot and then visits it. One whose visit throws is put back. `prefetch(slot)` is called a
    /// few visits ahead; asked for a whole batch at once, the processor would drop most of the requests.
    template <class Visit, class Prefetch = IgnoreSlot>
    void drain(Visit&& visit, Prefetch prefetch = {}) {
        for_each_batch<512>([&](std::span<const std::uint32_t> batch) {
            constexpr std::size_t ahead = 12;
            for (std::size_t i = 0; i < ahead && i < batch.size(); ++i) prefetch(batch[i]);
            for (std::size_t i = 0; i < batch.size(); ++i) {
                if (i + ahead < batch.size()) prefetch(batch[i + ahead]);
                const std::uint32_t slot = batch[i];
                if (!erase(slot)) continue;
                OnExit put_back([&] { insert(slot); });
                visit(slot);
                put_back.cancel();
            }
        });
    }

private:
    static std::uint64_t bit(std::size_t index) noexcept { return std::uint64_t{1} << index % 64; }

    /// A bit for each word of the group that there is room for.
    std::uint64_t words_in(std::size_t group) const noexcept {
        return words_.size() >= 64 * (group + 1) ? ~std::uint64_t{0} : bit(words_.size()) - 1;
    }

    std::vector<std::uint64_t> words_;
    std::vector<std::uint64_t> summary_;  ///< A bit for each word that may hold a slot.
};

}  // namespace sloth::detail
