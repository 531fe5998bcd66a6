#pragma once

// World matrices inside a step. Those of the alpha last asked for are kept, so that siblings share their
// ancestors' work. A lock guards them, and is never held while a caller's code runs.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "../atomics.hpp"
#include "../blending/kernels.hpp"
#include "step.hpp"

namespace sloth::detail {

template <Scalar T, AxisConvention Axes>
class Interpolator {
public:
    void grow(EntryCounts counts) {
        grow_to(order_, counts.slots + counts.intermediates);
        grow_to(under_way_.slots, counts.slots);
        grow_to(moving_.slots, counts.slots);
        drawn_.grow(counts);
    }

    /// The step has changed.
    void forget() noexcept {
        ++version_;
        ++epoch_;
    }

    std::span<const std::uint32_t> moving(const Step<T, Axes>& step) noexcept {
        const LockGuard guard(lock_);
        return list(step, step.moving, moving_);
    }

    SLOTH_DETAIL_INLINE Frame<T> frame(const Step<T, Axes>& step, std::uint32_t slot, T alpha) noexcept {
        if (alpha == 0) return step.start(slot);
        if (alpha == 1 || !step[slot].moves()) return step.end(slot);
        const LockGuard guard(lock_);
        if (alpha != alpha_ || drawn_[slot].epoch != epoch_) draw(step, {&slot, 1}, alpha);
        return drawn_[slot].frame;
    }

    /// Calls `visit(slot, matrix)` for the slots under way. If that changes the step, the slots behind it
    /// come from the new one.
    template <class Visit>
    void for_each_moving(const Step<T, Axes>& step, T alpha, Visit&& visit) {
        Batch batch;
        for (std::uint32_t next = 0; fill(batch, step, next, alpha);) {
            const std::uint64_t version = version_;
            for (std::size_t i = 0; i < batch.size && version == version_; ++i) {
                next = batch.slots[i] + 1;
                visit(batch.slots[i], std::as_const(batch.matrices[i]));
            }
        }
    }

private:
    static constexpr std::size_t batch_size = 64;

    struct Batch {
        Mat4<T> matrices[batch_size];
        std::uint32_t slots[batch_size];
        std::size_t size;
    };
    struct Drawn {
        Frame<T> frame;
        std::uint64_t epoch = 0;
    };
    struct List {
        std::vector<std::uint32_t> slots;
        std::size_t size = 0;
        std::uint64_t version = 0;
    };

    std::span<const std::uint32_t> list(const Step<T, Axes>& step, const SlotSet& set,
                                        List& listed) noexcept {
        if (listed.version != version_) {
            std::uint32_t* end = listed.slots.data();
            for (std::size_t group = 0; 4096 * group < step.size().slots; ++group)
                set.for_each_in_group(group, [&](std::uint32_t slot) { *end++ = slot; });
            listed.size = static_cast<std::size_t>(end - listed.slots.data());
            listed.version = version_;
        }
        return {listed.slots.data(), listed.size};
    }

    /// With the next slots under way, from `first` on. False if there are none.
    SLOTH_DETAIL_NOINLINE bool fill(Batch& batch, const Step<T, Axes>& step, std::uint32_t first,
                                    T alpha) noexcept {
        const LockGuard guard(lock_);
        const std::span<const std::uint32_t> all = list(step, step.under_way.slots, under_way_);
        std::span<const std::uint32_t> slots = all.subspan(
            static_cast<std::size_t>(std::lower_bound(all.begin(), all.end(), first) - all.begin()));
        slots = slots.first(batch.size = (std::min)(batch_size, slots.size()));
        if (alpha != 0 && alpha != 1) draw(step, slots, alpha);
        for (std::size_t i = 0; i < slots.size(); ++i) {
            const Motion<T, Axes>& ends = step.motion(batch.slots[i] = slots[i]);
            batch.matrices[i] = alpha == 0   ? ends.previous
                                : alpha == 1 ? ends.current
                                             : drawn_[slots[i]].frame.matrix;
        }
        return !slots.empty();
    }

    /// Computes these slots and their moving ancestors, unless they are already there for this alpha.
    SLOTH_DETAIL_NOINLINE void draw(const Step<T, Axes>& step, std::span<const std::uint32_t> slots,
                                    T alpha) noexcept {
        if (std::exchange(alpha_, alpha) != alpha) ++epoch_;
        for (std::span<const Entry> rest = schedule(step, slots); !rest.empty();) {
            const std::span<const Entry> entries = rest.first((std::min)(batch_size, rest.size()));
            rest = rest.subspan(entries.size());
            for (std::size_t i = 0; i < entries.size(); ++i) {
                from_[i] = step[entries[i]].from;
                blended_[i] = step[entries[i]].to;
            }
            fade_joints<T>(from_, {blended_, std::clamp(alpha, T(0), T(1))}, entries.size(), blended_);
            for (std::size_t i = 0; i < entries.size(); ++i) place(step, entries[i], blended_[i], alpha);
        }
    }

    /// What has yet to be computed, parents first.
    std::span<const Entry> schedule(const Step<T, Axes>& step,
                                    std::span<const std::uint32_t> slots) noexcept {
        Entry* end = order_.data();
        for (Entry at : slots) {
            Entry* const path = end;
            while (at != no_entry && step[at].moves() && std::exchange(drawn_[at].epoch, epoch_) != epoch_) {
                SLOTH_DETAIL_VISIT();
                *end++ = at;
                at = step[at].way == Way::with_parent ? step[at].parent : no_entry;
            }
            std::reverse(path, end);
        }
        return {order_.data(), end};
    }

    SLOTH_DETAIL_INLINE void place(const Step<T, Axes>& step, Entry entry, const Trs<T>& blended,
                                   T alpha) noexcept {
        const Record<T>& own = step[entry];
        const Vec3<T> scales = own.from.scale * own.to.scale;
        const bool is_plain = own.way == Way::with_parent && !own.from_has_extras && !own.to_has_extras &&
                              scales.x > 0 && scales.y > 0 && scales.z > 0 && alpha > 0 && alpha < 1;
        if (!is_plain) [[unlikely]]
            return place_general(step, entry, alpha);

        const T* parent = identity_matrix<T>;
        Signs signs = Signs::of(own.to.scale);
        if (own.parent != no_entry) {
            const bool moves = step[own.parent].moves();
            parent = reinterpret_cast<const T*>(moves ? &drawn_[own.parent].frame.matrix
                                                      : &step.motion(own.parent).current);
            signs = signs * (moves ? drawn_[own.parent].frame.signs : step[own.parent].to_signs);
        }
        // In this form a position that stays is exact, so a node that turns far from the origin does not
        // shake.
        const Vec3<T> moved = own.from.position + (own.to.position - own.from.position) * alpha;
        const T position[] = {moved.x, moved.y, moved.z, 0};
        T rotation[4];
        store(rotation, blended.rotation);
        Frame<T>& world = drawn_[entry].frame;
        compose(parent, position, rotation, reinterpret_cast<const T*>(&blended.scale),
                reinterpret_cast<T*>(&world.matrix));
        world.signs = signs;
    }

    SLOTH_DETAIL_NOINLINE void place_general(const Step<T, Axes>& step, Entry entry, T alpha) noexcept {
        const Entry parent = step[entry].parent;
        if (step[entry].way == Way::in_world) {
            drawn_[entry].frame = between_in_world<Axes>(step.start(entry), step.end(entry), alpha);
        } else {
            const Frame<T> above =
                parent != no_entry && step[parent].moves() ? drawn_[parent].frame : step.end(parent);
            drawn_[entry].frame = place_under(above, step.from(entry), step.to(entry), alpha);
        }
    }

    SpinLock lock_;
    T alpha_ = 0;
    std::uint64_t version_ = 1;  ///< Of the step.
    std::uint64_t epoch_ = 1;    ///< Of the step and the alpha.
    EntryTable<Drawn> drawn_;
    List under_way_, moving_;
    std::vector<Entry> order_;
    Trs<T> from_[batch_size],
        blended_[batch_size + 1];  ///< With a spare, since `compose` reads past a scale.
};

}  // namespace sloth::detail
