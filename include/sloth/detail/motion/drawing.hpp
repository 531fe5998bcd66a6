#pragma once

// World matrices between two captures. Each is kept with its alpha, for the slots that hang from it.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "links.hpp"

// The blending maths on the baseline vectors alone: the wide ones' header takes too long to compile.
namespace sloth::detail::narrow {
using baseline::gather, baseline::lane, baseline::scatter;
template <Scalar T>
struct TrsLayout;
#include "../pose/lanes.inl"

#include "../blending/rotations.inl"
}  // namespace sloth::detail::narrow

namespace sloth::detail {

template <Scalar T>
struct DrawingCache {
    std::vector<Mat4<T>> matrices;
    std::vector<std::uint32_t> path;

    void grow(std::uint32_t count) {
        matrices.resize(count);
        path.resize(count);
    }
};

/// The step as it is at one alpha.
template <Scalar T, AxisConvention Axes>
struct Drawing {
    const Links<T>& links;
    const Motion<T, Axes>* motions;
    DrawingCache<T>& cache;
    T alpha;

    Mat4<T> matrix(std::uint32_t slot) const noexcept {
        if (alpha == 0) return motions[slot].previous;
        if (alpha == 1) return motions[slot].current;
        if (is_due(slot)) draw_path(slot);
        return drawn(slot);
    }

    template <class Visit>
    void for_each_moving(Visit& visit) const {
        constexpr std::size_t batch = 64;
        for (std::span<const std::uint32_t> rest = links.moving(); !rest.empty();) {
            const auto group = rest.first((std::min)(batch, rest.size()));
            rest = rest.subspan(group.size());
            T rotations[batch][4];
            turn(group, rotations);
            for (std::size_t i = 0; i < group.size(); ++i) {
                const Link<T>& link = links[group[i]];
                if (takes_kernel(link) && link.drawn_alpha != alpha) {
                    if (link.anchor != no_slot && is_due(link.anchor)) draw_path(link.anchor);
                    draw_by_trs(group[i], rotations[i]);
                }
                // A copy, since `visit` may draw the slot at another alpha.
                const Mat4<T> found = matrix(group[i]);
                visit(group[i], found);
            }
        }
    }

private:
    using V = Quad<T>;

    bool is_due(std::uint32_t slot) const noexcept {
        return links[slot].moves() && links[slot].drawn_alpha != alpha;
    }
    bool takes_kernel(const Link<T>& link) const noexcept {
        return link.passage == Passage::by_trs && alpha > 0 && alpha < 1;
    }

    // These three are for a slot that is not due.
    const Mat4<T>& drawn(std::uint32_t slot) const noexcept {
        return links[slot].moves() ? cache.matrices[slot] : motions[slot].current;
    }
    Signs signs(std::uint32_t slot) const noexcept {
        return links[slot].moves() ? links[slot].drawn_signs : links[slot].to_signs;
    }
    Frame<T> frame(std::uint32_t slot) const noexcept { return {drawn(slot), signs(slot)}; }

    /// The slots' local rotations, four at a time. `out` has room for a whole last group.
    SLOTH_DETAIL_NOINLINE void turn(std::span<const std::uint32_t> group, T (*out)[4]) const noexcept {
        for (std::size_t first = 0; first < group.size(); first += 4) {
            const auto at = [&](std::size_t i) {
                return &links[group[(std::min)(first + i, group.size() - 1)]];
            };
            const Link<T>*a = at(0), *b = at(1), *c = at(2), *d = at(3);
            const narrow::Four<V> from{V::load(a->from.rotation), V::load(b->from.rotation),
                                       V::load(c->from.rotation), V::load(d->from.rotation)};
            const narrow::Four<V> to{V::load(a->to.rotation), V::load(b->to.rotation),
                                     V::load(c->to.rotation), V::load(d->to.rotation)};
            const auto turned =
                narrow::normalised(narrow::along_arc(from.transposed(), to.transposed(), V::splat(alpha)))
                    .transposed();
            turned.x.store(out[first]);
            turned.y.store(out[first + 1]);
            turned.z.store(out[first + 2]);
            turned.w.store(out[first + 3]);
        }
    }

    /// Draws a slot that is due, and the anchors above it that are.
    SLOTH_DETAIL_NOINLINE void draw_path(std::uint32_t slot) const noexcept {
        std::size_t count = 0;
        cache.path[count++] = slot;
        while (links[slot].follows_anchor() && is_due(links[slot].anchor))
            cache.path[count++] = slot = links[slot].anchor;
        while (count > 0) {
            const std::size_t size = (std::min)(count, std::size_t{4});
            count -= size;
            T rotations[4][4];
            turn({&cache.path[count], size}, rotations);
            for (std::size_t i = size; i-- > 0;) {
                const std::uint32_t next = cache.path[count + i];
                takes_kernel(links[next]) ? draw_by_trs(next, rotations[i]) : draw_otherwise(next);
            }
        }
    }

    SLOTH_DETAIL_INLINE void draw_by_trs(std::uint32_t slot, const T* rotation) const noexcept {
        const Link<T>& link = links[slot];
        const auto mix = [&](const T* from, const T* to) {
            return V::load(from).plus(V::load(to) - V::load(from), V::splat(alpha));
        };
        const bool is_root = link.anchor == no_slot;
        const T* const parent =
            is_root ? identity_matrix<T> : reinterpret_cast<const T*>(&drawn(link.anchor));
        T* const out = reinterpret_cast<T*>(&cache.matrices[slot]);
        const V scale = mix(link.from.scale, link.to.scale);
        baseline::compose(&parent, mix(link.from.position, link.to.position), V::load(rotation), scale, &out);
        link.drawn_signs = is_root ? Signs{} : signs(link.anchor);
        if (!scale.xyz_positive()) link.drawn_signs = link.drawn_signs * Signs::of(load(link.to.scale));
        link.drawn_alpha = alpha;
    }

    SLOTH_DETAIL_NOINLINE void draw_otherwise(std::uint32_t slot) const noexcept {
        const Link<T>& link = links[slot];
        Frame<T> world = link.follows_anchor() ? frame(link.anchor) : Frame<T>{};
        if (link.passage == Passage::in_world) {
            world = between_in_world<Axes, T>({motions[slot].previous, link.from_signs},
                                              {motions[slot].current, link.to_signs}, alpha);
        } else {
            links.for_each_piece(slot, [&](const Piece<T>& from, const Piece<T>& to) {
                world = placed<Axes>(world, between(from, to, alpha));
            });
        }
        cache.matrices[slot] = world.matrix;
        link.drawn_signs = world.signs;
        link.drawn_alpha = alpha;
    }
};

}  // namespace sloth::detail
