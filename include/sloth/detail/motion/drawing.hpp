#pragma once

// A `Drawing` computes and caches the interpolated world matrices of a step's movers at one alpha. Each
// matrix is computed once, after its parent's.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "../blending/kernels.hpp"
#include "step.hpp"

namespace sloth::detail {

template <Scalar T, AxisConvention Axes>
class Drawing {
public:
    static constexpr std::size_t batch_size = 64;

    LineVector<Mat4<T>> matrices;  ///< Indexed by mover.

    void grow(std::size_t movers) {
        grow_to(matrices, movers);
        grow_to(stamps_, movers);
        grow_to(order_, movers);
    }

    /// Sets the alpha and invalidates all cached matrices, by starting a new epoch.
    void start(T alpha) noexcept {
        alpha_ = alpha;
        epoch_ += one_epoch;
        if (epoch_ != 0) return;
        std::fill(stamps_.begin(), stamps_.end(), 0);
        epoch_ = one_epoch;
    }

    T alpha() const noexcept { return alpha_; }
    bool has(std::uint32_t mover) const noexcept { return stamps_[mover] >= epoch_; }
    Frame<T> frame(std::uint32_t mover) const noexcept { return {matrices[mover], signs(mover)}; }

    /// Computes the movers `wanted(0)` to `wanted(count - 1)` and their moving ancestors, skipping those that
    /// are already cached.
    template <class Wanted>
    SLOTH_DETAIL_INLINE void compute(const Step<T, Axes>& step, std::size_t count, Wanted wanted) noexcept {
        const Mover* const movers = step.movers().data();
        const std::uint32_t epoch = epoch_;
        std::uint32_t* const stamps = stamps_.data();
        std::uint32_t* end = order_.data();
        for (std::size_t i = 0; i < count; ++i) {
            std::uint32_t* const path = end;
            for (std::uint32_t at = wanted(i); at != no_index && stamps[at] < epoch;
                 at = step.mover_of(movers[at].parent)) {
                SLOTH_DETAIL_VISIT();
                stamps[at] = epoch;
                *end++ = at;
            }
            if (end - path > 1) std::reverse(path, end);
        }
        for (std::span<const std::uint32_t> rest(order_.data(), end); !rest.empty();) {
            const std::size_t size = (std::min)(batch_size, rest.size());
            compute_batch(step, rest.first(size));
            rest = rest.subspan(size);
        }
    }

private:
    using V = Quad<T>;
    using Four = baseline::Four<V>;

    // The size and member offsets of a `PackedTrs`, in scalars. The position is at offset 0.
    static constexpr std::size_t local_size = sizeof(PackedTrs<T>) / sizeof(T);
    static constexpr std::size_t scale_at = offsetof(PackedTrs<T>, scale) / sizeof(T);
    static constexpr std::size_t rotation_at = offsetof(PackedTrs<T>, rotation) / sizeof(T);

    /// A mover's *stamp* holds the epoch in which it was last computed. The stamp's low four bits hold the
    /// `Signs` of its matrix, so epochs count in steps of 16.
    static constexpr std::uint32_t one_epoch = 16;

    Signs signs(std::uint32_t mover) const noexcept {
        return {static_cast<unsigned char>(stamps_[mover] % one_epoch)};
    }

    /// Computes a batch of movers. Parents must come before their children.
    SLOTH_DETAIL_NOINLINE void compute_batch(const Step<T, Axes>& step,
                                             std::span<const std::uint32_t> batch) noexcept {
        if (!(alpha_ > 0 && alpha_ < 1)) {
            for (const std::uint32_t number : batch) compute_general(step, number);
            return;
        }
        const Mover* const movers = step.movers().data();
        // This is an array of scalars because an array of `PackedTrs` would be initialised on every call.
        T blended[batch_size * local_size];
        blend_locals(step, batch, blended);
        const T* next_blended = blended;
        for (const std::uint32_t number : batch) {
            const Mover& mover = movers[number];
            // Select the unchanged or the interpolated local without a branch, because the branch would be
            // unpredictable.
            const T* const locals[] = {reinterpret_cast<const T*>(&step[mover.entry].end_trs), next_blended};
            const T* const local = locals[mover.local_changed];
            next_blended += mover.local_changed * local_size;
            if (!mover.is_plain) [[unlikely]] {
                compute_general(step, number);
                continue;
            }
            const T* parent = identity_matrix<T>;
            Signs parent_signs;
            if (const std::uint32_t above = step.mover_of(mover.parent); above != no_index) {
                parent = &matrices[above][0].x;
                parent_signs = signs(above);
            } else if (mover.parent != no_entry) {
                parent = &step.end_matrix(mover.parent)[0].x;
                parent_signs = mover.start_signs;
            }
            compose(parent, local, local + rotation_at, local + scale_at, &matrices[number][0].x);
            stamps_[number] = epoch_ | parent_signs.bits;
        }
    }

    /// Interpolates the local of each mover with `local_changed` set, and stores the results consecutively in
    /// `out`.
    SLOTH_DETAIL_INLINE void blend_locals(const Step<T, Axes>& step, std::span<const std::uint32_t> batch,
                                          T* out) const noexcept {
        const Mover* const movers = step.movers().data();
        const PackedTrs<T>*from[batch_size + 4], *to[batch_size + 4];
        std::size_t count = 0;
        for (const std::uint32_t number : batch) {
            from[count] = &step.start_trs(number);
            to[count] = &step[movers[number].entry].end_trs;
            count += movers[number].local_changed;
        }
        if (count == 0) return;
        // The rotations are processed four at a time, so pad the arrays by repeating the last one.
        std::fill_n(from + count, 3, from[count - 1]);
        std::fill_n(to + count, 3, to[count - 1]);

        const V alpha = V::splat(alpha_);
        const auto rotations = [](const PackedTrs<T>* const* four) {
            return Four{V::load(four[0]->rotation), V::load(four[1]->rotation), V::load(four[2]->rotation),
                        V::load(four[3]->rotation)}
                .transposed();
        };
        T turned[4 * batch_size];
        for (std::size_t i = 0; i < count; i += 4)
            baseline::along_arc(rotations(from + i), rotations(to + i), alpha).store(turned + 4 * i);
        // Normalising has its own loop, because the CPU's out-of-order window is too small to overlap
        // iterations that hold both long dependency chains.
        for (std::size_t i = 0; i < count; i += 4)
            baseline::normalised(Four::load(turned + 4 * i)).transposed().store(turned + 4 * i);

        // This form of lerp is exact when both ends are equal, so a node that only rotates does not jitter
        // far from the origin. The position and scale stores each spill one scalar into the next member, so
        // the order of the stores matters.
        const auto mix = [&](const T* a, const T* b) {
            return V::load(a).plus(V::load(b) - V::load(a), alpha);
        };
        for (std::size_t i = 0; i < count; ++i) {
            mix(from[i]->position, to[i]->position).store(out + i * local_size);
            mix(from[i]->scale, to[i]->scale).store(out + i * local_size + scale_at);
            V::load(turned + 4 * i).store(out + i * local_size + rotation_at);
        }
    }

    /// The scalar path, for movers that are not `is_plain` and for alphas that are not strictly between 0 and
    /// 1.
    SLOTH_DETAIL_NOINLINE void compute_general(const Step<T, Axes>& step, std::uint32_t number) noexcept {
        const Mover& mover = step.movers()[number];
        const Entry entry = mover.entry;
        Frame<T> drawn;
        if (alpha_ == 0 || alpha_ == 1) {
            drawn = alpha_ == 0 ? step.start_frame(entry) : step.end_frame(entry);
        } else if (mover.in_world) {
            drawn = between_in_world<Axes>(step.start_frame(entry), step.end_frame(entry), alpha_);
        } else {
            const Frame<T> parent =
                step.moves(mover.parent) ? frame(step.mover_of(mover.parent)) : step.end_frame(mover.parent);
            drawn = place_under(step.through_joint(entry, parent, alpha_), step.start_local(entry),
                                step.end_local(entry), alpha_);
        }
        matrices[number] = drawn.matrix;
        stamps_[number] = epoch_ | drawn.signs.bits;
    }

    std::vector<std::uint32_t> stamps_;
    std::vector<std::uint32_t> order_;  ///< The movers that `compute` has yet to compute, parents first.
    std::uint32_t epoch_ = one_epoch;
    T alpha_ = 0;
};

}  // namespace sloth::detail
