#pragma once

// The entries of untracked `Transform`s. A history knows such a node by a number that it stores in the node,
// so the entry holds however the node's owner is moved, sorted or swapped.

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
    /// Every entry's number is below this.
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

    /// Whether `entry` is an intermediate, and is this node's.
    template <class View>
    SLOTH_DETAIL_INLINE bool names(Entry entry, View node) const noexcept {
        const std::uintptr_t identity = identity_of(node);
        return identity != 0 && entry - first_intermediate < capacity() &&
               identities_[number_of(entry)] == identity;
    }

    /// `no_entry` if the node has none.
    template <class View>
    Entry find(View node) const noexcept {
        const auto found = entries_.find(identity_of(node));
        return found == entries_.end() ? no_entry : found->second;
    }

    /// For a node that has no entry. `make_room()` is called once `capacity()` is large enough, and may
    /// throw.
    template <class View, class MakeRoom>
    Entry add(View node, MakeRoom&& make_room) {
        if (numbers_.used() == capacity()) grow(2 * capacity() + 8);
        make_room();
        // Each history counts up from a random number of its own. Two that follow different trackers may meet
        // in one ancestor on two threads, and then the first one's number stays.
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

    /// Identities are odd, and MSVC's map goes by the low bits alone.
    struct Hash {
        std::size_t operator()(std::uintptr_t identity) const noexcept { return identity / 2; }
    };

    std::unordered_map<std::uintptr_t, Entry, Hash> entries_;
    std::vector<std::uintptr_t> identities_;  ///< By the entry's number.
    SlotPool numbers_{0};
    std::uintptr_t last_identity_ = 0;
};

}  // namespace sloth::detail
