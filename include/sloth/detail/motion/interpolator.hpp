#pragma once

// World matrices inside a step. Those of the alpha last asked for are kept, so that siblings share their
// ancestors' work. A lock guards them, and is never held while a caller's code runs.

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "../atomics.hpp"
#include "../blending/kernels.hpp"
#include "step.hpp"

namespace sloth::detail {

template <Scalar T, AxisConvention Axes>
class Interpolator {
public:
    void grow(EntryCounts counts) {
        grow_to(order_, counts.tracked + counts.intermediates);
        grow_to(animated_.items, counts.tracked);
        grow_to(moving_.items, counts.tracked);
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
        if (alpha != alpha_ || drawn_[slot].epoch != epoch_) evaluate(step, {&slot, 1}, alpha);
        return drawn_[slot].frame;
    }

    /// Calls `visit(slot, matrix)` for the animated slots. If that changes the step, the slots behind it
    /// come from the new one.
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
    using V = Quad<T>;
    static constexpr std::size_t batch_size = 64;

    struct Batch {
        Mat4<T> matrices[batch_size];
        std::uint32_t slot[batch_size];
        std::size_t size;
    };
    struct Drawn {
        Frame<T> frame;
        std::uint64_t epoch = 0;
    };
    struct List {
        std::vector<std::uint32_t> items;
        std::size_t size = 0;
        std::uint64_t version = 0;
    };

    std::span<const std::uint32_t> list(const Step<T, Axes>& step, const SlotSet& set,
                                        List& listed) noexcept {
        if (listed.version != version_) {
            std::uint32_t* end = listed.items.data();
            for (std::size_t group = 0; 4096 * group < step.size().tracked; ++group)
                set.for_each_in_group(group, [&](std::uint32_t slot) { *end++ = slot; });
            listed.size = static_cast<std::size_t>(end - listed.items.data());
            listed.version = version_;
        }
        return {listed.items.data(), listed.size};
    }

    /// Fills `batch` with the next animated slots, from `first` on. False if there are none.
    SLOTH_DETAIL_NOINLINE bool fill(Batch& batch, const Step<T, Axes>& step, std::uint32_t first,
                                    T alpha) noexcept {
        const LockGuard guard(lock_);
        const std::span<const std::uint32_t> all = list(step, step.animated.tracked, animated_);
        const auto rest =
            all.last(static_cast<std::size_t>(all.end() - std::lower_bound(all.begin(), all.end(), first)));
        batch.size = (std::min)(batch_size, rest.size());
        const std::span<const std::uint32_t> wanted = rest.first(batch.size);
        if (wanted.empty()) return false;
        std::copy(wanted.begin(), wanted.end(), batch.slot);
        if (alpha == 0 || alpha == 1) {
            for (std::size_t i = 0; i < wanted.size(); ++i)
                batch.matrices[i] =
                    alpha == 0 ? step.motion(wanted[i]).previous : step.motion(wanted[i]).current;
        } else {
            const bool are_scattered = wanted.back() - wanted.front() > 2 * wanted.size();
            for (std::size_t i = 0; are_scattered && i < wanted.size(); ++i) {
                prefetch(step[wanted[i]]);
                prefetch(drawn_[wanted[i]]);
            }
            evaluate(step, wanted, alpha);
            for (std::size_t i = 0; i < wanted.size(); ++i)
                batch.matrices[i] = drawn_[wanted[i]].frame.matrix;
        }
        return true;
    }

    /// Computes these slots and their moving ancestors, unless they are already there for this alpha.
    SLOTH_DETAIL_NOINLINE void evaluate(const Step<T, Axes>& step, std::span<const std::uint32_t> wanted,
                                        T alpha) noexcept {
        if (std::exchange(alpha_, alpha) != alpha) ++epoch_;
        for (std::span<const Entry> rest = schedule(step, wanted); !rest.empty();) {
            const std::span<const Entry> entries = rest.first((std::min)(batch_size, rest.size()));
            rest = rest.subspan(entries.size());
            T rotations[4 * batch_size];
            slerp_rotations(step, entries, V::splat(alpha), rotations);
            for (std::size_t i = 0; i < entries.size(); ++i)
                place(step, entries[i], rotations + 4 * i, alpha);
        }
    }

    /// What has yet to be computed, parents first.
    std::span<const Entry> schedule(const Step<T, Axes>& step,
                                    std::span<const std::uint32_t> wanted) noexcept {
        Entry* end = order_.data();
        const std::uint64_t epoch = epoch_;
        for (Entry at : wanted) {
            Entry* const path = end;
            while (at != no_entry && step[at].moves() && std::exchange(drawn_[at].epoch, epoch) != epoch) {
                SLOTH_DETAIL_VISIT();
                *end++ = at;
                at = step[at].blending == Blending::local ? step[at].parent : no_entry;
            }
            std::reverse(path, end);
        }
        return {order_.data(), end};
    }

    /// Slerps the local rotations, four at a time. `out` has room for a whole last four.
    SLOTH_DETAIL_INLINE static void slerp_rotations(const Step<T, Axes>& step, std::span<const Entry> entries,
                                                    V alpha, T* out) noexcept {
        using Four = baseline::Four<V>;
        for (std::size_t first = 0; first < entries.size(); first += 4) {
            const auto at = [&](std::size_t i) {
                return &step[entries[(std::min)(first + i, entries.size() - 1)]];
            };
            const Record<T>*a = at(0), *b = at(1), *c = at(2), *d = at(3);
            const Four from{V::load(a->from.rotation), V::load(b->from.rotation), V::load(c->from.rotation),
                            V::load(d->from.rotation)};
            const Four to{V::load(a->to.rotation), V::load(b->to.rotation), V::load(c->to.rotation),
                          V::load(d->to.rotation)};
            baseline::along_arc(from.transposed(), to.transposed(), alpha).store(out + 4 * first);
        }
        // On its own, since a processor does not look far enough ahead to overlap two long chains.
        for (std::size_t first = 0; first < entries.size(); first += 4)
            baseline::normalised(Four::load(out + 4 * first)).transposed().store(out + 4 * first);
    }

    /// Blends position and scale, and multiplies by the parent's interpolated matrix.
    SLOTH_DETAIL_INLINE void place(const Step<T, Axes>& step, Entry entry, const T* rotation,
                                   T alpha) noexcept {
        const Record<T>& own = step[entry];
        const bool is_plain = own.blending == Blending::local && !own.from_has_extras && !own.to_has_extras &&
                              alpha > 0 && alpha < 1 &&
                              (V::load(own.from.scale) * V::load(own.to.scale)).xyz_positive();
        if (!is_plain) [[unlikely]]
            return place_general(step, entry, alpha);

        // This lerp is exact for equal ends, so a node that turns far from the origin does not shake.
        const auto mix = [&](const T* from, const T* to) {
            return V::load(from).plus(V::load(to) - V::load(from), V::splat(alpha));
        };
        const V scale = mix(own.from.scale, own.to.scale);
        Signs signs = scale.xyz_positive() ? Signs{} : Signs::of(load(own.to.scale));
        const T* parent = identity_matrix<T>;
        if (own.parent != no_entry) {
            const bool moves = step[own.parent].moves();
            const Frame<T>& drawn = drawn_[own.parent].frame;
            parent = reinterpret_cast<const T*>(moves ? &drawn.matrix : &step.motion(own.parent).current);
            signs = signs * (moves ? drawn.signs : step[own.parent].to_signs);
        }
        Frame<T>& world = drawn_[entry].frame;
        T* const out = reinterpret_cast<T*>(&world.matrix);
        baseline::compose(&parent, mix(own.from.position, own.to.position), V::load(rotation), scale, &out);
        world.signs = signs;
    }

    SLOTH_DETAIL_NOINLINE void place_general(const Step<T, Axes>& step, Entry entry, T alpha) noexcept {
        const Entry parent = step[entry].parent;
        if (step[entry].blending == Blending::world) {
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
    List animated_, moving_;
    std::vector<Entry> order_;
};

}  // namespace sloth::detail
