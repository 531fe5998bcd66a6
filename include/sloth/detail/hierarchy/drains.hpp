#pragma once

// Drains: reporting a hierarchy's changes to a consumer, through callbacks or into a buffer. Like a read, a
// drain holds the hierarchy's lock while it marks and computes, so drains and reads may run at the same time.

#include <concepts>
#include <span>
#include <utility>

#include <glm/mat3x4.hpp>

#include "../maths/world_getters.hpp"
#include "../same_bits.hpp"
#include "parallel.hpp"

namespace sloth::detail {

/// Returns a channel, brought up to date with all changes so far. `key` is a channel number or a
/// `Subscription`. The caller must hold the lock.
template <Scalar T, AxisConvention Axes, class ChannelKey>
Channel& open_channel(HierarchyStorage<T, Axes>& storage, ChannelKey& key) {
    hand_over_changes(storage);
    return storage.channels.open(key, storage.indices);
}

/// Implements `Hierarchy::drain`. The callbacks run without the lock.
template <Scalar T, AxisConvention Axes, class Changed, class Released>
void drain_channel(HierarchyStorage<T, Axes>& storage, std::size_t number, Changed&& changed,
                   Released&& released) {
    Channel& channel = storage.locked([&]() -> Channel& { return open_channel(storage, number); });
    const auto prepare = [&storage](std::span<const std::uint32_t> batch) {
        storage.locked([&] { compute_batch(storage, batch); });
    };
    const auto visit = [&storage, &changed](std::uint32_t index) {
        // An earlier callback may have made this node dirty again since its batch was computed.
        if (atomic_load<Order::relaxed>(storage.write_state) != WriteState::none) [[unlikely]]
            resolve_node(storage, index);
        // Pass a copy, because the callback may reallocate or free the array.
        Mat4<T> matrix = load_matrix(&storage.worlds[index][0].x);
        changed(index - 1, std::as_const(matrix));
    };
    storage.channels.template drain<batch_size>(channel, prepare, visit,
                                                [&](std::uint32_t index) { released(index - 1); });
}

/// Implements `Hierarchy::drain_local`.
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

// ---- The caller of each function below must hold the lock.

/// Opens a channel for `drain_into`, and stores the zero matrix in the buffer's slots that have no node. If
/// the buffer or `origin` differs from the channel's previous call, every node is listed as changed.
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
    // Also zero the free slots that this buffer has not covered yet. A node that was created and destroyed
    // between two drains is never reported as released.
    for (; channel.filled_slots < storage.slot_count; ++channel.filled_slots)
        if (!storage.indices.is_used(channel.filled_slots + 1)) buffer[channel.filled_slots] = zero;
    return channel;
}

template <Scalar T, AxisConvention Axes, class Store>
void drain_batches(HierarchyStorage<T, Axes>& storage, Channel& channel, Store&& store_batch) {
    const auto ignore = [](std::uint32_t) {};
    storage.channels.template drain<batch_size>(channel, store_batch, ignore, ignore);
}

/// Drains into a buffer of plain matrices. The kernel stores each matrix as it computes it.
template <Scalar T, AxisConvention Axes>
void drain_matrices(HierarchyStorage<T, Axes>& storage, Channel& channel, Mat4<T>* buffer) {
    // An ordinary store first loads its cache line, which pays off only if the line stays in the cache until
    // it is read. So a large world uses non-temporal stores.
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

/// Stores the top three rows.
template <Scalar T>
void store_matrix(const Mat4<T>& matrix, glm::mat<3, 4, T>& to) noexcept {
    Quad<T>::store_rows(reinterpret_cast<const T*>(&matrix), reinterpret_cast<T*>(&to));
}

/// Drains into a buffer by storing `convert(world matrix)`, while each batch is still in the cache.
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

/// Returns the world matrices indexed by slot, with the zero matrix in free slots. Every node must be clean.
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

    // `worlds` is too short, and cannot be reallocated here because lock-free readers may be using it. So
    // return a padded copy. Other threads may also be reading the copy that an earlier call returned, so
    // store only the matrices that differ.
    storage.padded_worlds.resize(storage.slot_count, Mat4<T>(T(0)));
    for (std::size_t index = 1; index < storage.capacity; ++index)
        if (!same_bits(storage.padded_worlds[index - 1], storage.worlds[index]))
            storage.padded_worlds[index - 1] = storage.worlds[index];
    return storage.padded_worlds;
}

}  // namespace sloth::detail
