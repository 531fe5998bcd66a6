#pragma once

// Change tracking for several consumers. The *source* is the `ChangeTracker` or `Hierarchy` that has the
// nodes. Each consumer has a *channel*, which holds the slots that have changed or been released since that
// consumer last drained it. A hierarchy passes indices (slot + 1) wherever this file says "slot".
//
// The source records each change once, in a shared set of *notes*. The next drain of any channel copies the
// notes to every open channel. So recording a change updates no channel and never allocates. Only drains and
// growth allocate.

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <span>
#include <utility>

#include "../../status.hpp"
#include "../shared.hpp"
#include "slot_pool.hpp"

namespace sloth::detail {

/// A history's handle to a private channel, which is a channel that has no number. The source deletes the
/// channel some time after the subscription is destroyed. A copy of a subscription is empty.
class Subscription {
public:
    Subscription() = default;
    Subscription(const Subscription&) noexcept {}
    Subscription(Subscription&&) = default;
    Subscription& operator=(Subscription other) noexcept {
        drain_count_ = std::move(other.drain_count_);
        return *this;
    }

    /// Abandons the current channel, so that the next drain opens a new one. Until then, the source still
    /// counts this subscription as active.
    void start_over() noexcept {
        if (drain_count_) ++*drain_count_;
    }
    explicit operator bool() const noexcept { return static_cast<bool>(drain_count_); }

private:
    friend class Channels;
    Shared<std::uint64_t> drain_count_;
};

/// What one consumer has seen, and what it has yet to be told.
struct Channel {
    static constexpr std::size_t no_number = ~std::size_t{0};

    std::size_t number = no_number;      ///< `no_number` for a private channel.
    Shared<std::uint64_t> subscriber{};  ///< A private channel's `Subscription::drain_count_`.

    /// The subscriber's drain count when it last drained this channel. If the two counts differ, the
    /// subscriber has since drained elsewhere or started over, and this channel is out of date.
    std::uint64_t drain_count = 0;
    bool is_open = false;  ///< False until the first drain.

    SlotSet changed{}, released{};
    SlotSet seen{};  ///< The slots whose current node has been reported to the consumer.

    // The buffer that `drain_into` last wrote to: its address, its matrix size, the origin that was
    // subtracted, and how many of its slots have been initialised.
    std::uintptr_t buffer = 0;
    std::size_t matrix_bytes = 0;
    double origin[3] = {0, 0, 0};
    std::uint32_t filled_slots = 0;

    /// Progress through the current batch of a drain. For speed, a drain only updates these pointers as it
    /// goes, and moves the whole batch from `changed` to `seen` at the end, a word at a time. A callback that
    /// releases a slot or starts another drain *interrupts* it. The drain then updates the sets one slot at a
    /// time.
    const std::uint32_t* first_visited = nullptr;
    const std::uint32_t* last_visited = nullptr;
    bool is_interrupted = true;

    /// Interrupts a drain in progress, and moves the slots that it has visited to `seen`. This must be called
    /// before anything else changes the sets.
    void settle() noexcept {
        is_interrupted = true;
        for (const std::uint32_t* at = std::exchange(first_visited, nullptr); at && at <= last_visited;
             ++at) {
            changed.erase(*at);
            seen.insert(*at);
        }
    }

    /// Marks everything pending as reported, for a consumer that has read the sets directly.
    void deliver_all() noexcept {
        released.clear();
        seen.insert_all(changed);
        changed.clear();
    }

    /// Marks one word's slots as reported, without a drain.
    void deliver_word(std::size_t word, std::uint64_t bits) noexcept {
        changed.erase_word(word, bits);
        seen.insert_word(word, bits);
    }
};

/// All the channels of one source, and the notes that they have yet to receive.
class Channels {
public:
    static constexpr std::size_t limit = 64;

    explicit Channels(std::size_t reserved) : count_(reserved < limit ? reserved : limit) {
        for (std::size_t number = 0; number < count_; ++number) own_list().push_front({number});
    }

    /// Takes over `other`'s consumers and pending changes. `other` keeps the same consumers too, and will
    /// report every slot to them as released. A move must not allocate, so the two objects share one list of
    /// channels, copy-on-write.
    Channels(Channels&& other) noexcept
        // NOLINTNEXTLINE(performance-move-constructor-init)
        : list_(other.list_), count_(other.count_), notes_(std::exchange(other.notes_, {})) {
        other.notes_.marked_channels = notes_.marked_channels;
        other.release_all();
    }
    Channels& operator=(Channels&&) = delete;

    /// Returns one more than the highest channel number that was reserved or drained.
    std::size_t count() const noexcept { return count_; }

    bool has_consumers() const noexcept {
        if (list_)
            for (const Channel& channel : *list_)
                if (channel.is_open) return true;
        return false;
    }

    /// Returns the highest slot that any consumer has seen and has not yet been told is released, or 0 if
    /// there is none. Returns `if_subscribed` instead if a history subscribes to the source, because a
    /// history may report any slot.
    std::uint32_t highest_known(std::uint32_t if_subscribed) const noexcept {
        std::uint32_t highest = 0;
        if (!list_) return 0;
        for (const Channel& channel : *list_) {
            if (channel.subscriber && !channel.subscriber.is_only_owner()) return if_subscribed;
            if (channel.subscriber) continue;
            for (const std::uint32_t slot : {channel.seen.highest(), channel.released.highest()})
                if (slot > highest) highest = slot;
        }
        return highest;
    }

    // ---- Called by the source to record changes

    /// Makes room for the slots below `capacity`.
    void grow(std::size_t capacity) {
        notes_.changed.grow(capacity);
        notes_.released.grow(capacity);
        if (capacity > notes_.capacity) notes_.capacity = capacity;
        for (Channel& channel : own_list()) grow(channel);
    }

    bool has_room(std::uint32_t slot) const noexcept { return slot < notes_.capacity; }

    void change_word(std::size_t word, std::uint64_t bits) noexcept {
        notes_.changed.insert_word(word, bits);
        notes_.any_changed = true;
    }
    void change_all() noexcept { notes_.all_changed = true; }

    void release(std::uint32_t slot) noexcept {
        notes_.changed.erase(slot);
        notes_.released.insert(slot);
        notes_.any_released = true;
        if (draining_) draining_->settle();
    }
    void release_all() noexcept {
        notes_.changed.clear();
        notes_.all_released = true;
        if (draining_) draining_->settle();
    }

    /// Records that this source has taken over all the nodes of `other`'s source, and reports them as
    /// changed. The caller has already released this source's old nodes. To avoid allocating, this takes
    /// `other`'s note sets if they are the larger.
    void take_nodes_of(Channels& other) noexcept {
        other.release_all();
        if (other.notes_.capacity > notes_.capacity) {
            other.notes_.released.clear();
            other.notes_.released.insert_all(notes_.released);
            notes_.released = std::exchange(other.notes_.released, {});
            notes_.changed = std::exchange(other.notes_.changed, {});
            notes_.capacity = std::exchange(other.notes_.capacity, 0);
        }
        change_all();
    }

    // ---- Called on behalf of consumers. `pool` is the source's slot pool.

    Status mark_all(std::size_t number) noexcept {
        if (number >= limit) return Status::bad_index;
        notes_.marked_channels |= std::uint64_t{1} << number;
        return Status::ok;
    }

    /// Returns the channel with this number, brought up to date, and creates it if necessary. `number` must
    /// be below `limit`. When first opened, a channel lists every used slot as changed.
    Channel& open(std::size_t number, const SlotPool& pool) {
        if (number >= count_) count_ = number + 1;
        for (Channel& channel : own_list())
            if (channel.number == number) return open(channel, pool);
        return open(list_->emplace_front(Channel{number}), pool);
    }

    /// Returns whether the subscription's next drain will continue from its previous drain. If not, the next
    /// drain reports every used slot as changed, and none as released.
    bool continues(const Subscription& subscription) const noexcept { return find(subscription) != nullptr; }

    /// Returns the subscription's private channel, brought up to date. Creates a new channel if the
    /// subscription has none here, or if its channel is out of date.
    Channel& open(Subscription& subscription, const SlotPool& pool) {
        own_list();
        Channel* channel = find(subscription);
        if (!channel) {
            subscription.drain_count_ = Shared<std::uint64_t>::make();
            channel = &list_->emplace_front(Channel{Channel::no_number, subscription.drain_count_});
        }
        open(*channel, pool);
        channel->drain_count = ++*subscription.drain_count_;
        return *channel;
    }

    /// Reports the channel's released slots and then its changed slots, as `ChangeTracker::drain` documents.
    /// Calls `prepare(slots)` for each batch of about `Batch` changed slots, before calling `changed` for
    /// them.
    template <std::size_t Batch, class Prepare, class Changed, class Released>
    void drain(Channel& channel, Prepare&& prepare, Changed&& changed, Released&& released) {
        channel.is_interrupted = false;
        const OnExit done([&, outer = std::exchange(draining_, &channel)] { draining_ = outer; });
        channel.released.drain(released);
        channel.changed.template for_each_batch<Batch>([&](std::span<const std::uint32_t> batch) {
            const std::uint32_t* at = batch.data();
            const std::uint32_t* const end = at + batch.size();
            // If a callback throws, its slot stays pending.
            OnExit put_back([&] {
                channel.settle();
                if (channel.seen.contains(*at)) channel.changed.insert(*at);
            });
            if (!channel.is_interrupted) {
                prepare(batch);
                channel.first_visited = at;
                for (; at != end && !channel.is_interrupted; ++at) {
                    channel.last_visited = at;
                    changed(*at);
                }
            }
            if (std::exchange(channel.first_visited, nullptr))
                channel.changed.move_words(batch.front() / 64, batch.back() / 64, channel.seen);
            for (; at != end; ++at) {
                // If a callback has released and reused a slot, the release must be reported first, so the
                // slot waits for the next drain.
                if (!channel.changed.contains(*at) || awaits_release(channel, *at)) continue;
                channel.changed.erase(*at);
                channel.seen.insert(*at);
                prepare(std::span<const std::uint32_t>(at, 1));
                changed(*at);
            }
            put_back.cancel();
        });
    }

private:
    using List = std::forward_list<Channel>;

    /// The changes that have not been copied to the channels yet. Releases are applied before changes.
    struct Notes {
        SlotSet changed, released;
        std::size_t capacity = 0;
        std::uint64_t marked_channels = 0;  ///< A bit for each channel that `mark_all` was called for.
        bool any_changed = false, any_released = false, all_changed = false, all_released = false;
    };

    /// Returns the list for writing, after copying it if it is shared with another `Channels`.
    List& own_list() {
        if (!list_ || !list_.is_only_owner()) list_ = Shared<List>::make(list_ ? *list_ : List());
        return *list_;
    }

    void grow(Channel& channel) const {
        for (SlotSet* set : {&channel.changed, &channel.released, &channel.seen}) set->grow(notes_.capacity);
    }

    Channel* find(const Subscription& subscription) const noexcept {
        if (!list_ || !subscription.drain_count_) return nullptr;
        for (Channel& channel : *list_)
            if (channel.subscriber == subscription.drain_count_ &&
                channel.drain_count == *subscription.drain_count_)
                return &channel;
        return nullptr;
    }

    bool awaits_release(const Channel& channel, std::uint32_t slot) const noexcept {
        return notes_.all_released || notes_.released.contains(slot) || channel.released.contains(slot);
    }

    Channel& open(Channel& channel, const SlotPool& pool) {
        if (!draining_)
            list_->remove_if(
                [](const Channel& each) { return each.subscriber && each.subscriber.is_only_owner(); });
        for (Channel& each : *list_) grow(each);
        hand_out_notes(pool);
        if (!std::exchange(channel.is_open, true)) pool.insert_used(channel.changed);
        return channel;
    }

    /// Applies the notes to every open channel, and clears them.
    void hand_out_notes(const SlotPool& pool) noexcept {
        const auto for_each_open = [&](auto&& visit) {
            for (Channel& channel : *list_)
                if (channel.is_open) visit(channel);
        };
        for_each_open([&](Channel& channel) {
            channel.settle();
            if (!notes_.all_released) return;
            channel.released.insert_all(channel.seen);
            channel.seen.clear();
            channel.changed.clear();
        });
        if (std::exchange(notes_.any_released, false)) {
            notes_.released.take_words([&](std::size_t word, std::uint64_t bits) {
                for_each_open([&](Channel& channel) {
                    channel.changed.erase_word(word, bits);
                    channel.released.insert_word(word, bits & channel.seen.bits_of(word));
                    channel.seen.erase_word(word, bits);
                });
            });
        }
        if (std::exchange(notes_.any_changed, false)) {
            for_each_open([&](Channel& channel) { channel.changed.insert_all(notes_.changed); });
            notes_.changed.clear();
        }
        for_each_open([&](Channel& channel) {
            const bool marked = channel.number < limit && (notes_.marked_channels >> channel.number & 1) != 0;
            if (marked) channel.filled_slots = 0;
            if (marked || notes_.all_changed) pool.insert_used(channel.changed);
        });
        notes_.marked_channels = 0;
        notes_.all_changed = notes_.all_released = false;
    }

    Shared<List> list_;
    std::size_t count_;
    Notes notes_;

    /// The channel of the innermost drain in progress, or null. Opening it has already settled the outer
    /// drains.
    Channel* draining_ = nullptr;
};

}  // namespace sloth::detail
