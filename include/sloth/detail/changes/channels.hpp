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

    void insert_word(std::size_t word, std::uint64_t bits) noexcept {
        for (Channel& channel : channels_) channel.changed.insert_word(word, bits);
    }

    void release(std::uint32_t slot) noexcept {
        for (Channel& channel : channels_) {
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
        channels_[channel].changed.insert_all(channels_[channel].seen);
        return Status::ok;
    }

    /// `ChangeTracker::drain` has the contract. `prepare` hears of about `Batch` changed slots before they
    /// are visited.
    template <std::size_t Batch, class Prepare, class Changed, class Released>
    void drain(std::size_t channel, Prepare&& prepare, Changed&& changed, Released&& released) {
        Channel& mine = channels_[channel];
        mine.released.drain(released);
        mine.changed.template for_each_batch<Batch>([&](std::span<const std::uint32_t> batch) {
            prepare(batch);
            for (const std::uint32_t slot : batch) {
                // A slot that a callback has released and reused waits, since its release has to come first.
                if (mine.released.contains(slot) || !mine.changed.erase(slot)) continue;
                mine.seen.insert(slot);
                attempt([&] { changed(slot); },
                        [&] {
                            if (mine.seen.contains(slot)) mine.changed.insert(slot);
                        });
            }
        });
    }

private:
    struct Channel {
        SlotSet changed, released, seen;

        void grow(std::size_t capacity) {
            for (SlotSet* set : {&changed, &released, &seen}) set->grow(capacity);
        }
    };

    std::vector<Channel> channels_;
};

}  // namespace sloth::detail
