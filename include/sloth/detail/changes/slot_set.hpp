#pragma once

// Bitsets of slots. A *word* has one bit for each of 64 slots: word w starts at slot 64 * w. A *group* is 64
// words, or 4096 slots: group g starts at slot 4096 * g.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "../on_exit.hpp"

namespace sloth::detail {

/// Calls `visit(64 * word + i)` for each set bit i of `bits`, in ascending order.
template <class Visit>
void for_each_bit(std::size_t word, std::uint64_t bits, Visit&& visit) {
    for (; bits != 0; bits &= bits - 1)
        visit(static_cast<std::uint32_t>(64 * word + static_cast<std::size_t>(std::countr_zero(bits))));
}

/// Returns the highest slot in a word. `bits` must not be zero.
inline std::uint32_t highest_bit(std::size_t word, std::uint64_t bits) noexcept {
    return static_cast<std::uint32_t>(64 * word + 63 - static_cast<std::size_t>(std::countl_zero(bits)));
}

/// Counts the set bits. Without an -m compiler flag, `std::popcount` would be a call into the runtime
/// library.
inline std::size_t bit_count(std::uint64_t bits) noexcept {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return static_cast<std::size_t>(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}

/// Writes a word's slots to `to` in ascending order, and returns how many there are. It writes four at a
/// time, which avoids most branch mispredictions, so `to` needs space for four extra entries.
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

/// A two-level bitset of slots. Iteration is in ascending order, and skips an empty group in one step.
class SlotSet {
public:
    /// Makes room for the slots below `capacity`. No other member allocates.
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

    /// Adds every slot of `other`. This set must already have room for them.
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

    /// Returns a word's bits, or zero if the word lies beyond the capacity.
    std::uint64_t bits_of(std::size_t word) const noexcept { return word < words_.size() ? words_[word] : 0; }

    bool contains(std::uint32_t slot) const noexcept { return (words_[slot / 64] & bit(slot)) != 0; }

    void erase_word(std::size_t word, std::uint64_t bits) noexcept { words_[word] &= ~bits; }

    /// Removes the slot, and returns whether it was in the set.
    bool erase(std::uint32_t slot) noexcept {
        const bool present = contains(slot);
        erase_word(slot / 64, bit(slot));
        return present;
    }

    /// Moves all the slots in the words from `first` to `last`, inclusive, into the set `to`.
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

    /// Replaces each word that may hold a slot with `filter(word, bits)`, which must not add bits. Afterwards
    /// the summary is exact: it marks no empty word.
    template <class Filter>
    void filter_words(Filter&& filter) {
        for (std::size_t group = 0; group < summary_.size(); ++group) {
            for_each_bit(group, summary_[group], [&](std::size_t word) {
                words_[word] = filter(word, words_[word]);
                if (words_[word] == 0) summary_[group] &= ~bit(word);
            });
        }
    }

    /// Calls `visit(slot)` for each slot in one group, in ascending order.
    template <class Visit>
    void for_each_in_group(std::size_t group, Visit&& visit) const {
        for_each_bit(group, summary_[group],
                     [&](std::size_t word) { for_each_bit(word, words_[word], visit); });
    }

    /// Calls `visit(slot)` for each slot, in ascending order. `visit` may erase the slot that it is given.
    template <class Visit>
    void for_each(Visit&& visit) const {
        for (std::size_t group = 0; group < summary_.size(); ++group) for_each_in_group(group, visit);
    }

    /// Returns the highest slot, or 0 if the set is empty.
    std::uint32_t highest() const noexcept {
        for (std::size_t group = summary_.size(); group-- > 0;)
            for (std::size_t word = 64 * group + 64; summary_[group] != 0 && word-- > 64 * group;)
                if (bits_of(word) != 0) return highest_bit(word, words_[word]);
        return 0;
    }

    /// Erases slot `first` and all higher slots.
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

    /// Returns the lowest slot in a group, or 0 if the group is empty. The summary must be exact, as it is
    /// after `filter_words`.
    std::uint32_t first_in_group(std::size_t group) const noexcept {
        if (summary_[group] == 0) return 0;
        const std::size_t word = 64 * group + static_cast<std::size_t>(std::countr_zero(summary_[group]));
        return static_cast<std::uint32_t>(64 * word +
                                          static_cast<std::size_t>(std::countr_zero(words_[word])));
    }

    /// Removes and returns the lowest slot. The summary must be exact, and stays exact. The set must not be
    /// empty, and must have no slot in a group before `group`.
    std::uint32_t take_lowest(std::size_t group) noexcept {
        while (summary_[group] == 0) ++group;
        return take(first_in_group(group));
    }

    /// Removes and returns `slot`. Unlike `erase`, this keeps an exact summary exact.
    std::uint32_t take(std::uint32_t slot) noexcept {
        erase(slot);
        if (words_[slot / 64] == 0) summary_[slot / 4096] &= ~bit(slot / 64);
        return slot;
    }

    /// Empties the set, and calls `visit(word, bits)` for each word that may have held a slot.
    template <class Visit>
    void take_words(Visit&& visit) {
        for (std::size_t group = 0; group < summary_.size(); ++group) {
            if (summary_[group] == 0) continue;
            for_each_bit(group, std::exchange(summary_[group], 0),
                         [&](std::size_t word) { visit(word, std::exchange(words_[word], 0)); });
        }
    }

    /// Calls `visit(slots)` with spans of about `BatchSize` slots, so that the cache misses within a batch
    /// can overlap. A batch consists of whole words. No slot is removed unless `visit` erases it. `visit` may
    /// change or grow the set, and may throw.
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

    /// Removes each slot and then calls `visit(slot)`. If `visit` throws, its slot is put back.
    /// `prefetch(slot)` is called a few slots ahead of `visit`, because the processor would drop most of the
    /// prefetches if a whole batch were requested at once.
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

    /// Returns a mask with a bit for each word of the group that lies within the capacity.
    std::uint64_t words_in(std::size_t group) const noexcept {
        return words_.size() >= 64 * (group + 1) ? ~std::uint64_t{0} : bit(words_.size()) - 1;
    }

    std::vector<std::uint64_t> words_;

    /// One bit for each word. A clear bit means that the word is empty, and a set bit that it may hold a
    /// slot.
    std::vector<std::uint64_t> summary_;
};

}  // namespace sloth::detail
