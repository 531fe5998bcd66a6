#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "../../status.hpp"
#include "slot_set.hpp"

namespace sloth::detail {

/// For each consumer, the slots that have changed or gone since it last asked.
class Channels {
public:
    Channels() = default;
    explicit Channels(std::size_t count) : channels_(count) {}

    std::size_t size() const noexcept { return channels_.size(); }

    /// Makes room for the slots below `capacity`. Nothing else allocates.
    void grow(std::size_t capacity) {
        for (Channel& channel : channels_) channel.grow(capacity);
    }

    /// Keeps the first `count` channels, or adds new ones.
    void resize(std::size_t count, std::size_t capacity) {
        Channel added;
        if (count > size()) added.grow(capacity);
        channels_.resize(count, added);
    }

    /// A copy that is made inside a drain must not share its batch.
    void settle() noexcept {
        for (Channel& channel : channels_) channel.settle();
    }

    void insert_word(std::size_t word, std::uint64_t bits) noexcept {
        for (Channel& channel : channels_) {
            channel.settle();
            channel.changed.insert_word(word, bits);
        }
    }

    /// Takes these slots as reported, without a drain.
    void deliver_word(std::size_t channel, std::size_t word, std::uint64_t bits) noexcept {
        Channel& mine = channels_[channel];
        mine.settle();
        mine.released.erase_word(word, bits);
        mine.changed.erase_word(word, bits);
        mine.seen.insert_word(word, bits);
    }

    void release(std::uint32_t slot) noexcept {
        for (Channel& channel : channels_) {
            channel.settle();
            channel.changed.erase(slot);
            if (channel.seen.erase(slot)) channel.released.insert(slot);
        }
    }

    /// Whether the channel has reported the node that has the slot now.
    bool has_seen(std::size_t channel, std::uint32_t slot) const noexcept {
        return channel < size() && channels_[channel].seen.contains(slot);
    }

    /// A slot in use that the channel has not seen is on its way there already.
    Status mark_all(std::size_t channel) noexcept {
        if (channel >= size()) return Status::bad_index;
        channels_[channel].settle();
        channels_[channel].changed.insert_all(channels_[channel].seen);
        return Status::ok;
    }

    /// `ChangeTracker::drain` has the contract. `prepare` hears of about `Batch` changed slots before they
    /// are visited.
    template <std::size_t Batch, class Prepare, class Changed, class Released>
    void drain(std::size_t channel, Prepare&& prepare, Changed&& changed, Released&& released) {
        Channel& mine = channels_[channel];
        mine.settle();
        mine.disturbed = false;
        const OnExit done([&] { mine.disturbed = true; });
        mine.released.drain(released);
        mine.changed.template for_each_batch<Batch>([&](std::span<const std::uint32_t> batch) {
            prepare(batch);
            const std::uint32_t* at = batch.data();
            const std::uint32_t* const end = at + batch.size();
            OnExit put_back([&] {
                mine.settle();
                if (mine.seen.contains(*at)) mine.changed.insert(*at);
            });
            if (!mine.disturbed) {
                mine.first_visited = at;
                for (; at != end && !mine.disturbed; ++at) {
                    mine.last_visited = at;
                    changed(*at);
                }
            }
            if (std::exchange(mine.first_visited, nullptr))
                mine.changed.move_words(batch.front() / 64, batch.back() / 64, mine.seen);
            for (; at != end; ++at) {
                // A slot that a callback has released and reused waits, since its release has to come first.
                if (mine.released.contains(*at) || !mine.changed.erase(*at)) continue;
                mine.seen.insert(*at);
                changed(*at);
            }
            put_back.cancel();
        });
    }

private:
    /// As long as its callbacks leave the channel alone, a drain does the books of a batch at its end, by the
    /// word.
    struct Channel {
        SlotSet changed, released, seen;
        const std::uint32_t* first_visited = nullptr;
        const std::uint32_t* last_visited = nullptr;
        bool disturbed = true;

        /// Comes before any other change.
        void settle() noexcept {
            if (disturbed) [[likely]]
                return;
            disturbed = true;
            for (const std::uint32_t* at = std::exchange(first_visited, nullptr); at && at <= last_visited;
                 ++at) {
                changed.erase(*at);
                seen.insert(*at);
            }
        }

        void grow(std::size_t capacity) {
            for (SlotSet* set : {&changed, &released, &seen}) set->grow(capacity);
        }
    };

    std::vector<Channel> channels_;
};

}  // namespace sloth::detail
