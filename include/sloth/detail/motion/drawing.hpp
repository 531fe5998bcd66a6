#pragma once

// World matrices between two captures. Each is kept with its alpha, for the slots that hang from it.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "../blending/kernels.hpp"
#include "links.hpp"

namespace sloth::detail {

template <Scalar T>
struct DrawingCache {
    std::vector<Mat4<T>> matrices;
    std::vector<std::uint32_t> order;

    void grow(std::uint32_t count) {
        matrices.resize(count);
        order.resize(count);
    }
};

/// The step as it is at one finite alpha.
template <Scalar T, AxisConvention Axes>
class Drawing {
public:
    Drawing(const Links<T>& links, const Motion<T, Axes>* motions, DrawingCache<T>& cache, T alpha) noexcept
        : step_(&links),
          links_(links.data()),
          motions_(motions),
          matrices_(cache.matrices.data()),
          order_(cache.order.data()),
          alpha_(alpha) {}

    SLOTH_DETAIL_INLINE Mat4<T> matrix(std::uint32_t slot) const noexcept {
        if (links_[slot].moves() && is_off_the_ends()) {
            if (links_[slot].drawn_alpha != alpha_) [[unlikely]]
                draw(*this, {&slot, 1});
            return load_matrix(scalars(matrices_[slot]));
        }
        return load_matrix(scalars(alpha_ == 0 ? motions_[slot].previous : motions_[slot].current));
    }

    template <class Visit>
    void for_each_moving(Visit& visit) const {
        for (std::span<const std::uint32_t> rest = step_->moving(); !rest.empty();) {
            const auto wanted = rest.first((std::min)(batch, rest.size()));
            rest = rest.subspan(wanted.size());
            if (is_off_the_ends()) draw(*this, wanted);
            for (const std::uint32_t slot : wanted) {
                // Asked for again and copied, since `visit` may draw any slot at another alpha.
                const Mat4<T> found = matrix(slot);
                visit(slot, found);
            }
        }
    }

private:
    using V = Quad<T>;
    static constexpr std::size_t batch = 64;

    static const T* scalars(const Mat4<T>& matrix) noexcept { return reinterpret_cast<const T*>(&matrix); }

    bool is_off_the_ends() const noexcept { return alpha_ != 0 && alpha_ != 1; }

    /// For a slot that has been drawn, or stands still.
    const Mat4<T>& drawn(std::uint32_t slot) const noexcept {
        return links_[slot].moves() ? matrices_[slot] : motions_[slot].current;
    }

    /// By value, or each store of a vector would make the compiler load every member again.
    SLOTH_DETAIL_NOINLINE static void draw(Drawing at, std::span<const std::uint32_t> wanted) noexcept {
        const bool extrapolates = at.alpha_ < 0 || at.alpha_ > 1;
        const V share = V::splat(at.alpha_);
        for (std::span<const std::uint32_t> rest = at.schedule(wanted); !rest.empty();) {
            const auto part = rest.first((std::min)(batch, rest.size()));
            rest = rest.subspan(part.size());
            T rotations[4 * batch];
            at.turn(part, share, rotations);
            for (std::size_t i = 0; i < part.size(); ++i) {
                const Link<T>& link = at.links_[part[i]];
                const bool keeps_signs = (V::load(link.from.scale) * V::load(link.to.scale)).xyz_positive();
                if (link.passage != Passage::by_trs || !keeps_signs || extrapolates) [[unlikely]]
                    Drawing(at).draw_otherwise(part[i]);
                else
                    at.draw_by_trs(part[i], share, rotations + 4 * i);
            }
        }
    }

    /// Those of the slots and of their anchors that have yet to be drawn, each after its anchor.
    SLOTH_DETAIL_INLINE std::span<const std::uint32_t> schedule(
        std::span<const std::uint32_t> wanted) const noexcept {
        std::uint32_t* end = order_;
        for (std::uint32_t slot : wanted) {
            std::uint32_t* const path = end;
            for (; links_[slot].moves() && links_[slot].drawn_alpha != alpha_; slot = links_[slot].anchor) {
                links_[slot].drawn_alpha = alpha_;
                *end++ = slot;
                if (!links_[slot].follows_anchor()) break;
            }
            std::reverse(path, end);
        }
        return {order_, end};
    }

    /// The local rotations, four at a time. `out` has room for a whole last four.
    SLOTH_DETAIL_INLINE void turn(std::span<const std::uint32_t> part, V share, T* out) const noexcept {
        for (std::size_t first = 0; first < part.size(); first += 4) {
            const auto at = [&](std::size_t i) {
                return &links_[part[(std::min)(first + i, part.size() - 1)]];
            };
            const Link<T>*a = at(0), *b = at(1), *c = at(2), *d = at(3);
            const baseline::Four<V> from{V::load(a->from.rotation), V::load(b->from.rotation),
                                         V::load(c->from.rotation), V::load(d->from.rotation)};
            const baseline::Four<V> to{V::load(a->to.rotation), V::load(b->to.rotation),
                                       V::load(c->to.rotation), V::load(d->to.rotation)};
            baseline::along_arc(from.transposed(), to.transposed(), share).store(out + 4 * first);
        }
        // On its own, since a processor does not look far enough ahead to overlap two long chains.
        for (std::size_t first = 0; first < part.size(); first += 4)
            baseline::normalised(baseline::Four<V>::load(out + 4 * first))
                .transposed()
                .store(out + 4 * first);
    }

    SLOTH_DETAIL_INLINE void draw_by_trs(std::uint32_t slot, V share, const T* rotation) const noexcept {
        const Link<T>& link = links_[slot];
        const auto mix = [&](const T* from, const T* to) {
            return V::load(from).plus(V::load(to) - V::load(from), share);
        };
        const T* const parent = link.anchor == no_slot ? identity_matrix<T> : scalars(drawn(link.anchor));
        T* const out = reinterpret_cast<T*>(&matrices_[slot]);
        const V scale = mix(link.from.scale, link.to.scale);
        Signs signs = link.anchor == no_slot ? Signs{} : links_[link.anchor].drawn_signs;
        if (!scale.xyz_positive()) signs = signs * Signs::of(load(link.to.scale));
        baseline::compose(&parent, mix(link.from.position, link.to.position), V::load(rotation), scale, &out);
        link.drawn_signs = signs;
    }

    SLOTH_DETAIL_NOINLINE void draw_otherwise(std::uint32_t slot) const noexcept {
        const Link<T>& link = links_[slot];
        Frame<T> world;
        if (link.follows_anchor()) world = {drawn(link.anchor), links_[link.anchor].drawn_signs};
        if (link.passage == Passage::in_world) {
            world = between_in_world<Axes, T>({motions_[slot].previous, link.from_signs},
                                              {motions_[slot].current, link.to_signs}, alpha_);
        } else {
            step_->for_each_piece(slot, [&](const Piece<T>& from, const Piece<T>& to) {
                world = placed<Axes>(world, between(from, to, alpha_));
            });
        }
        matrices_[slot] = world.matrix;
        link.drawn_signs = world.signs;
    }

    const Links<T>* step_;
    const Link<T>* links_;
    const Motion<T, Axes>* motions_;
    Mat4<T>* matrices_;
    std::uint32_t* order_;
    T alpha_;
};

}  // namespace sloth::detail
