#pragma once

// For each consumer of a tracker or a hierarchy, the slots that have changed or gone since it last asked.
//
// The source notes each change once. The next drain of any channel hands those notes to all of them, so only
// drains touch a channel, and only they and growth allocate.

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <span>
#include <utility>

#include "../../status.hpp"
#include "../shared.hpp"
#include "slot_pool.hpp"

namespace sloth::detail {

/// The claim to a private channel, which is dropped once its claim has gone. A copy claims nothing.
class Subscription {
public:
    Subscription() = default;
    Subscription(const Subscription&) noexcept {}
    Subscription(Subscription&&) = default;
    Subscription& operator=(Subscription other) noexcept {
        drain_count_ = std::move(other.drain_count_);
        return *this;
    }

    /// Makes the next drain that of a new channel. Until then, the source still knows that it is followed.
    void start_over() noexcept {
        if (drain_count_) ++*drain_count_;
    }
    explicit operator bool() const noexcept { return static_cast<bool>(drain_count_); }

private:
    friend class Channels;
    Shared<std::uint64_t> drain_count_;
};

struct Channel {
    static constexpr std::size_t no_number = ~std::size_t{0};

    std::size_t number = no_number;
    Shared<std::uint64_t> subscriber{};
    std::uint64_t drain_count =
        0;  ///< A private channel that has missed one of its subscriber's is out of date.
    bool is_open = false;

    SlotSet changed{}, released{};
    SlotSet seen{};  ///< The slots whose present node the consumer knows.

    // Which buffer `drain_into` last wrote to, and what it has left there.
    std::uintptr_t buffer = 0;
    std::size_t matrix_bytes = 0;
    double origin[3] = {0, 0, 0};
    std::uint32_t filled_slots = 0;

    /// A drain moves a batch from `changed` to `seen` at its end, by the word, and until then only notes how
    /// far it has come. A callback that releases a slot or drains disturbs it: it then goes slot by slot.
    const std::uint32_t* first_visited = nullptr;
    const std::uint32_t* last_visited = nullptr;
    bool is_interrupted = true;

    /// Moves the slots visited so far to `seen`. It comes before any other change to the sets.
    void settle() noexcept {
        is_interrupted = true;
        for (const std::uint32_t* at = std::exchange(first_visited, nullptr); at && at <= last_visited;
             ++at) {
            changed.erase(*at);
            seen.insert(*at);
        }
    }

    /// Takes all that is pending as reported, for a consumer that has read the sets itself.
    void deliver_all() noexcept {
        released.clear();
        seen.insert_all(changed);
        changed.clear();
    }

    /// Takes these slots as reported, without a drain.
    void deliver_word(std::size_t word, std::uint64_t bits) noexcept {
        changed.erase_word(word, bits);
        seen.insert_word(word, bits);
    }
};

class Channels {
public:
    static constexpr std::size_t limit = 64;

    explicit Channels(std::size_t reserved) : count_(reserved < limit ? reserved : limit) {
        for (std::size_t number = 0; number < count_; ++number) own_list().push_front({number});
    }

    /// Both go on with the consumers of `other`, where every slot is released. They share one list until
    /// either changes it, since a move may not allocate.
    Channels(Channels&& other) noexcept
        // NOLINTNEXTLINE(performance-move-constructor-init)
        : list_(other.list_), count_(other.count_), notes_(std::exchange(other.notes_, {})) {
        other.notes_.marked_channels = notes_.marked_channels;
        other.release_all();
    }
    Channels& operator=(Channels&&) = delete;

    /// One more than the highest number that was reserved or drained.
    std::size_t count() const noexcept { return count_; }

    bool has_consumers() const noexcept {
        if (list_)
            for (const Channel& channel : *list_)
                if (channel.is_open) return true;
        return false;
    }

    /// The highest slot that any consumer knows or has yet to hear the release of, or 0. A history that
    /// follows the source may report any slot, and makes it `if_subscribed`.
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

    // ---- The source's side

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

    /// This source has taken over the nodes of `other`'s, and has released those of its own that went.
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

    // ---- The consumers' side. `pool` is the source's.

    Status mark_all(std::size_t number) noexcept {
        if (number >= limit) return Status::bad_index;
        notes_.marked_channels |= std::uint64_t{1} << number;
        return Status::ok;
    }

    /// The channel of a number below `limit`, up to date. A new one holds every slot in use.
    Channel& open(std::size_t number, const SlotPool& pool) {
        if (number >= count_) count_ = number + 1;
        for (Channel& channel : own_list())
            if (channel.number == number) return open(channel, pool);
        return open(list_->emplace_front(Channel{number}), pool);
    }

    /// Whether the next drain for this subscription follows on its last. If not, it reports every slot in
    /// use, and releases none.
    bool continues(const Subscription& subscription) const noexcept { return find(subscription) != nullptr; }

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

    /// `ChangeTracker::drain` has the contract. `prepare` hears of about `Batch` changed slots before they
    /// are visited.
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
                // A slot that a callback has released and reused waits, since its release has to come first.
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

    /// What no channel has heard of yet. The releases come first.
    struct Notes {
        SlotSet changed, released;
        std::size_t capacity = 0;
        std::uint64_t marked_channels = 0;
        bool any_changed = false, any_released = false, all_changed = false, all_released = false;
    };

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
    Channel* draining_ = nullptr;  ///< The innermost. Opening it has settled the others.
};

}  // namespace sloth::detail
