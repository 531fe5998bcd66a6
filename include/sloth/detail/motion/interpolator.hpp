#pragma once

// `Interpolator` is the cache behind a history's const members. It keeps the matrices for the most recent
// alpha, so that siblings do not compute their shared ancestors again. A lock guards the cache, and is never
// held while a user's callback runs.

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "../atomics.hpp"
#include "drawing.hpp"

namespace sloth::detail {

template <Scalar T, AxisConvention Axes>
class Interpolator {
public:
    void grow(std::size_t movers) {
        grow_to(animated_.items, movers);
        grow_to(moving_.items, movers);
        drawing_.grow(movers);
    }

    /// Discards the cache. Call it whenever the step changes.
    void invalidate() noexcept {
        ++version_;
        drawing_.start(0);
    }

    std::span<const std::uint32_t> moving(const Step<T, Axes>& step) noexcept {
        const LockGuard guard(lock_);
        return list(step, moving_, true);
    }

    SLOTH_DETAIL_INLINE Frame<T> frame(const Step<T, Axes>& step, std::uint32_t slot, T alpha) noexcept {
        if (alpha == 0) return step.start_frame(slot);
        const std::uint32_t mover = step.mover_of(slot);
        if (alpha == 1 || mover == no_index) return step.end_frame(slot);
        const LockGuard guard(lock_);
        if (alpha != drawing_.alpha() || !drawing_.has(mover)) compute(step, {&slot, 1}, alpha);
        return drawing_.frame(mover);
    }

    /// Calls `visit(slot, matrix)` for each slot in `step.animated`. If `visit` changes the step, the
    /// remaining slots come from the changed step.
    template <class Visit>
    void for_each_animated(const Step<T, Axes>& step, T alpha, Visit&& visit) {
        Batch batch;
        for (std::uint32_t next = 0; fill(batch, step, next, alpha);) {
            const std::uint64_t version = version_;
            for (std::size_t i = 0; i < batch.size && version == version_; ++i) {
                next = batch.slot[i] + 1;
                visit(batch.slot[i], std::as_const(batch.matrices[i]));
            }
        }
    }

private:
    static constexpr std::size_t batch_size = Drawing<T, Axes>::batch_size;

    struct Batch {
        Mat4<T> matrices[batch_size];
        std::uint32_t slot[batch_size];
        std::size_t size;
    };
    struct List {
        std::vector<std::uint32_t> items;
        std::size_t size = 0;
        std::uint64_t version = 0;
    };

    /// Returns the animated slots in ascending order, cached in `listed`. With `must_differ`, it returns only
    /// the slots whose two world matrices differ.
    std::span<const std::uint32_t> list(const Step<T, Axes>& step, List& listed, bool must_differ) noexcept {
        if (std::exchange(listed.version, version_) != version_) {
            listed.size = 0;
            step.animated.for_each([&](std::uint32_t slot) {
                if (!must_differ || step.movers()[step.mover_of(slot)].ends_differ)
                    listed.items[listed.size++] = slot;
            });
        }
        return {listed.items.data(), listed.size};
    }

    /// Fills `batch` with the next animated slots, from `first` on. Returns false if there are none.
    SLOTH_DETAIL_NOINLINE bool fill(Batch& batch, const Step<T, Axes>& step, std::uint32_t first,
                                    T alpha) noexcept {
        const LockGuard guard(lock_);
        const std::span<const std::uint32_t> all = list(step, animated_, false);
        const std::span<const std::uint32_t> rest(std::lower_bound(all.begin(), all.end(), first), all.end());
        batch.size = (std::min)(batch_size, rest.size());
        // Prefetch the next batch only if its slots are far apart. The hardware prefetcher handles slots that
        // are close together.
        if (rest.size() >= 2 * batch_size && rest[2 * batch_size - 1] - rest[batch_size] > 2 * batch_size)
            for (const std::uint32_t slot : rest.subspan(batch_size, batch_size))
                step.prefetch_mover(step.mover_of(slot));
        compute(step, rest.first(batch.size), alpha);
        for (std::size_t i = 0; i < batch.size; ++i) {
            batch.slot[i] = rest[i];
            batch.matrices[i] = drawing_.matrices[step.mover_of(rest[i])];
        }
        return batch.size != 0;
    }

    SLOTH_DETAIL_NOINLINE void compute(const Step<T, Axes>& step, std::span<const std::uint32_t> items,
                                       T alpha) noexcept {
        if (alpha != drawing_.alpha()) drawing_.start(alpha);
        drawing_.compute(step, items.size(), [&](std::size_t i) { return step.mover_of(items[i]); });
    }

    SpinLock lock_;
    std::uint64_t version_ = 1;  ///< Incremented whenever the step changes.
    Drawing<T, Axes> drawing_;
    List animated_, moving_;
};

}  // namespace sloth::detail
