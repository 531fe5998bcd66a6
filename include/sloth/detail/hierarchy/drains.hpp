#pragma once

// Handing a hierarchy's changes to a consumer: by callbacks, or into a buffer.

#include <concepts>
#include <cstring>
#include <span>
#include <utility>

#include <glm/mat3x4.hpp>

#include "../maths/world_getters.hpp"
#include "parallel.hpp"

namespace sloth::detail {

/// `which` is a channel's number or a `Subscription`.
template <Scalar T, AxisConvention Axes, class Which>
Channel& open_channel(HierarchyStorage<T, Axes>& in, Which& which) {
    hand_over_changes(in);
    return in.channels.open(which, in.indices);
}

/// Calls `changed(slot, world matrix)` and `released(slot)`.
template <Scalar T, AxisConvention Axes, class Which, class Changed, class Released>
void drain_channel(HierarchyStorage<T, Axes>& in, Which& which, Changed&& changed, Released&& released) {
    Channel& channel = open_channel(in, which);
    std::vector<LineVector<Mat4<T>>> outgrown;
    const OnExit unpin([&, outer = in.outgrown] { in.outgrown = outer; });
    if (!in.outgrown) in.outgrown = &outgrown;
    const auto prepare = [&in](std::span<const std::uint32_t> batch) { compute_batch(in, batch); };
    const auto visit = [&in, &changed](std::uint32_t index) {
        // An earlier callback may have written.
        if (in.write_state != WriteState::none) [[unlikely]]
            resolve_node(in, index);
        changed(index - 1, std::as_const(in.worlds[index]));
    };
    in.channels.template drain<batch_size>(channel, prepare, visit,
                                           [&](std::uint32_t index) { released(index - 1); });
}

/// Opens a channel for a buffer that is relative to `origin`, and stores zero in its slots that have no node.
template <Scalar T, AxisConvention Axes, class Matrix>
Channel& open_buffer(HierarchyStorage<T, Axes>& in, std::size_t number, std::span<Matrix> buffer,
                     const Vec3<T>& origin) {
    Channel& channel = open_channel(in, number);
    if (!same(load(channel.origin), Vec3<double>(origin))) {
        store(channel.origin, Vec3<double>(origin));
        in.indices.insert_used(channel.changed);
    }
    const Matrix zero(typename Matrix::value_type(0));
    channel.released.drain([&](std::uint32_t index) { buffer[index - 1] = zero; });
    // A node that came and went between two drains is never released.
    for (; channel.filled_slots < in.slot_count; ++channel.filled_slots)
        if (!in.indices.is_used(channel.filled_slots + 1)) buffer[channel.filled_slots] = zero;
    return channel;
}

template <Scalar T, AxisConvention Axes, class Store>
void drain_batches(HierarchyStorage<T, Axes>& in, Channel& channel, Store&& store_batch) {
    const auto ignore = [](std::uint32_t) {};
    in.channels.template drain<batch_size>(channel, store_batch, ignore, ignore);
}

/// The kernel stores each matrix as it computes it.
template <Scalar T, AxisConvention Axes>
void drain_matrices(HierarchyStorage<T, Axes>& in, Channel& channel, Mat4<T>* buffer) {
    // An ordinary store first fetches its line, which pays only if that stays in the cache until it is read.
    const bool streams = in.last_index() > large_world && reinterpret_cast<std::uintptr_t>(buffer) % 64 == 0;
    drain_batches(in, channel, [&](std::span<const std::uint32_t> batch) {
        if constexpr (std::same_as<T, float>) {
            if (streams) return compute_batch<Output::streamed>(in, batch, buffer);
        }
        compute_batch<Output::stored>(in, batch, buffer);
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
void drain_converted(HierarchyStorage<T, Axes>& in, Channel& channel, Matrix* buffer, Convert convert) {
    drain_batches(in, channel, [&](std::span<const std::uint32_t> batch) {
        compute_batch(in, batch);
        for (std::size_t i = 0; i < batch.size(); ++i) {
            if (i + 16 < batch.size()) SLOTH_DETAIL_PREFETCH(&buffer[batch[i + 16] - 1]);
            store_matrix(convert(in.worlds[batch[i]]), buffer[batch[i] - 1]);
        }
    });
}

}  // namespace sloth::detail
