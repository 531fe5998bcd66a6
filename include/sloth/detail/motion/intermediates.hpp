#pragma once

// Maps untracked `Transform`s to their entries, the intermediates. A history cannot recognise such a node by
// its address, because the node's owner may be moved, sorted or swapped. So it stores a unique number in the
// node: the node's *identity*.

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "../changes/slot_pool.hpp"
#include "../node/core.hpp"
#include "entries.hpp"

namespace sloth::detail {

class Intermediates {
public:
    /// Every intermediate's `number_of` is less than this.
    std::size_t capacity() const noexcept { return identities_.size(); }
    bool empty() const noexcept { return numbers_.used() == 0; }
    bool is_used(Entry entry) const noexcept {
        return entry != no_entry && is_intermediate(entry) && numbers_.is_used(number_of(entry));
    }

    /// If it throws, nothing has changed.
    void assign(const Intermediates& other) {
        grow(other.capacity());
        if (entries_ != other.entries_) entries_ = decltype(entries_)(other.entries_);
        std::fill(std::copy(other.identities_.begin(), other.identities_.end(), identities_.begin()),
                  identities_.end(), 0);
        numbers_.assign(other.numbers_);
    }

    /// Returns whether `entry` is the intermediate of this node. It is cheaper than `find`.
    template <class View>
    SLOTH_DETAIL_INLINE bool is_entry_of(Entry entry, View node) const noexcept {
        const std::uintptr_t identity = identity_of(node);
        return identity != 0 && entry - first_intermediate < capacity() &&
               identities_[number_of(entry)] == identity;
    }

    /// Returns the node's entry, or `no_entry` if it has none.
    template <class View>
    Entry find(View node) const noexcept {
        const auto found = entries_.find(identity_of(node));
        return found == entries_.end() ? no_entry : found->second;
    }

    /// Creates an entry for a node that has none. It calls `make_room()` once `capacity()` is large enough,
    /// so that the caller can grow its own arrays. `make_room` may throw.
    template <class View, class MakeRoom>
    Entry add(View node, MakeRoom&& make_room) {
        if (numbers_.used() == capacity()) grow(2 * capacity() + 8);
        make_room();
        // Each history counts up from its own random number. Two histories that follow different trackers may
        // reach a shared ancestor on two threads at once, so the compare-and-swap keeps whichever identity
        // was stored first.
        if (last_identity_ == 0) last_identity_ = static_cast<std::uintptr_t>(random_number());
        compare_and_swap(node.core->identity(), 0, (last_identity_ += 2) | 1);
        Entry& entry = entries_[identity_of(node)];
        entry = first_intermediate + numbers_.take();
        identities_[number_of(entry)] = identity_of(node);
        return entry;
    }

    void remove(Entry entry) noexcept {
        entries_.erase(std::exchange(identities_[number_of(entry)], 0));
        numbers_.give_back(number_of(entry));
    }

private:
    template <class View>
    static std::uintptr_t identity_of(View node) noexcept {
        return atomic_load<Order::relaxed>(node.core->identity());
    }

    void grow(std::size_t count) {
        numbers_.grow(count);
        grow_to(identities_, count);
    }

    /// Drops the lowest bit. Identities are always odd, and MSVC's map picks a bucket from the low bits
    /// alone.
    struct Hash {
        std::size_t operator()(std::uintptr_t identity) const noexcept { return identity / 2; }
    };

    std::unordered_map<std::uintptr_t, Entry, Hash> entries_;
    std::vector<std::uintptr_t> identities_;  ///< Indexed by `number_of(entry)`.
    SlotPool numbers_{0};
    std::uintptr_t last_identity_ = 0;
};

}  // namespace sloth::detail
