#pragma once

// Handing a hierarchy's changes to a consumer: by callbacks, or into a buffer. A drain marks and computes
// under the hierarchy's lock, as a read does, so the two may run at the same time.

#include <concepts>
#include <span>
#include <utility>

#include <glm/mat3x4.hpp>

#include "../maths/world_getters.hpp"
#include "../same_bits.hpp"
#include "parallel.hpp"

namespace sloth::detail {

/// `key` is a channel's number or a `Subscription`. The caller holds the lock.
template <Scalar T, AxisConvention Axes, class ChannelKey>
Channel& open_channel(HierarchyStorage<T, Axes>& storage, ChannelKey& key) {
    hand_over_changes(storage);
    return storage.channels.open(key, storage.indices);
}

/// Calls `changed(slot, world matrix)` and `released(slot)`. They run without the lock.
template <Scalar T, AxisConvention Axes, class Changed, class Released>
void drain_channel(HierarchyStorage<T, Axes>& storage, std::size_t number, Changed&& changed,
                   Released&& released) {
    Channel& channel = storage.locked([&]() -> Channel& { return open_channel(storage, number); });
    const auto prepare = [&storage](std::span<const std::uint32_t> batch) {
        storage.locked([&] { compute_batch(storage, batch); });
    };
    const auto visit = [&storage, &changed](std::uint32_t index) {
        // An earlier callback may have written.
        if (atomic_load<Order::relaxed>(storage.write_state) != WriteState::none) [[unlikely]]
            resolve_node(storage, index);
        // A copy, since the callback may make the array grow or go.
        const Mat4<T> matrix = load_matrix(&storage.worlds[index][0].x);
        changed(index - 1, matrix);
    };
    storage.channels.template drain<batch_size>(channel, prepare, visit,
                                                [&](std::uint32_t index) { released(index - 1); });
}

/// Calls `changed(slot)` and `released(slot)` for a channel of `drain_local`.
template <Scalar T, AxisConvention Axes, class Changed, class Released>
void drain_edits(HierarchyStorage<T, Axes>& storage, std::size_t number, Changed&& changed,
                 Released&& released) {
    Channels& channels = storage.local_channels;
    channels.grow(storage.capacity);
    storage.tracks_edits = true;
    storage.locked([&] {
        mark(storage);
        storage.edited.take_words([&](std::size_t word, std::uint64_t bits) {
            channels.change_word(word, bits & storage.indices.used_bits(word));
        });
    });
    channels.drain<32>(
        channels.open(number, storage.indices), [](std::span<const std::uint32_t>) {},
        [&](std::uint32_t index) { changed(index - 1); }, [&](std::uint32_t index) { released(index - 1); });
}

// ---- The callers of the rest hold the lock.

/// Opens a channel for a buffer that is relative to `origin`, and stores zero in its slots that have no node.
template <Scalar T, AxisConvention Axes, class Matrix>
Channel& open_buffer(HierarchyStorage<T, Axes>& storage, std::size_t number, std::span<Matrix> buffer,
                     const Vec3<T>& origin) {
    Channel& channel = open_channel(storage, number);
    const auto address = reinterpret_cast<std::uintptr_t>(buffer.data());
    const bool is_other_buffer = channel.buffer != address || channel.matrix_bytes != sizeof(Matrix);
    if (is_other_buffer || !same(load(channel.origin), Vec3<double>(origin)))
        storage.indices.insert_used(channel.changed);
    channel.filled_slots = is_other_buffer ? 0 : (std::min)(channel.filled_slots, storage.slot_count);
    channel.buffer = address;
    channel.matrix_bytes = sizeof(Matrix);
    store(channel.origin, Vec3<double>(origin));

    const Matrix zero(typename Matrix::value_type(0));
    channel.released.drain([&](std::uint32_t index) { buffer[index - 1] = zero; });
    // A node that came and went between two drains is never released.
    for (; channel.filled_slots < storage.slot_count; ++channel.filled_slots)
        if (!storage.indices.is_used(channel.filled_slots + 1)) buffer[channel.filled_slots] = zero;
    return channel;
}

template <Scalar T, AxisConvention Axes, class Store>
void drain_batches(HierarchyStorage<T, Axes>& storage, Channel& channel, Store&& store_batch) {
    const auto ignore = [](std::uint32_t) {};
    storage.channels.template drain<batch_size>(channel, store_batch, ignore, ignore);
}

/// The kernel stores each matrix as it computes it.
template <Scalar T, AxisConvention Axes>
void drain_matrices(HierarchyStorage<T, Axes>& storage, Channel& channel, Mat4<T>* buffer) {
    // An ordinary store first fetches its line, which pays only if that stays in the cache until it is read.
    const bool streams =
        storage.last_index() > large_world && reinterpret_cast<std::uintptr_t>(buffer) % 64 == 0;
    drain_batches(storage, channel, [&](std::span<const std::uint32_t> batch) {
        if constexpr (std::same_as<T, float>) {
            if (streams) return compute_batch<Output::streamed>(storage, batch, buffer);
        }
        compute_batch<Output::stored>(storage, batch, buffer);
    });
}

template <Scalar T>
void store_matrix(const Mat4<T>& matrix, Mat4<T>& to) noexcept {
    to = matrix;
}

/// The top three rows.
template <Scalar T>
void store_matrix(const Mat4<T>& matrix, glm::mat<3, 4, T>& to) noexcept {
    Quad<T>::store_rows(reinterpret_cast<const T*>(&matrix), reinterpret_cast<T*>(&to));
}

/// Stores `convert(world matrix)`, while each batch is still in the cache.
template <Scalar T, AxisConvention Axes, class Matrix, class Convert>
void drain_converted(HierarchyStorage<T, Axes>& storage, Channel& channel, Matrix* buffer, Convert convert) {
    drain_batches(storage, channel, [&](std::span<const std::uint32_t> batch) {
        compute_batch(storage, batch);
        for (std::size_t i = 0; i < batch.size(); ++i) {
            if (i + 16 < batch.size()) SLOTH_DETAIL_PREFETCH(&buffer[batch[i + 16] - 1]);
            store_matrix(convert(storage.worlds[batch[i]]), buffer[batch[i] - 1]);
        }
    });
}

/// The matrices by slot, with zero in the free ones. All nodes are clean.
template <Scalar T, AxisConvention Axes>
std::span<const Mat4<T>> matrices_by_slot(HierarchyStorage<T, Axes>& storage) {
    const SlotRange stale_worlds = std::exchange(storage.stale_worlds, {});
    for (std::size_t word = stale_worlds.first / 64;
         word <= stale_worlds.last / 64 && word < storage.capacity / 64; ++word) {
        for_each_bit(word, ~storage.indices.used_bits(word), [&](std::uint32_t index) {
            if (index >= stale_worlds.first && index <= stale_worlds.last)
                storage.worlds[index] = Mat4<T>(T(0));
        });
    }
    if (storage.slot_count < storage.capacity)
        return std::span(storage.worlds).subspan(1, storage.slot_count);

    // Readers that take no lock may be using the hierarchy's own array, so that cannot grow here. They may
    // also be using what an earlier call gave, so only the matrices that differ are stored.
    storage.padded_worlds.resize(storage.slot_count, Mat4<T>(T(0)));
    for (std::size_t index = 1; index < storage.capacity; ++index)
        if (!same_bits(storage.padded_worlds[index - 1], storage.worlds[index]))
            storage.padded_worlds[index - 1] = storage.worlds[index];
    return storage.padded_worlds;
}

}  // namespace sloth::detail
