#pragma once

// Each slot's route at both ends of the step. It is all that drawing needs, so the nodes may be gone by then.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tracer.hpp"

namespace sloth::detail {

/// How a slot gets through the step. Only the last two follow their anchor, which the same capture found, so
/// their anchors form no cycle even if that capture was cut short.
enum class Passage : unsigned char {
    unseen,
    still,
    in_world,  ///< Its route has changed.
    by_trs,    ///< It has no pieces at either end.
    by_pieces,
};

template <Scalar T>
struct Link {
    PackedTrs<T> from, to;  ///< Each counts unless that end has pieces.
    std::uint32_t anchor = no_slot;
    Passage passage = Passage::unseen;
    bool is_in_doubt = false;  ///< It moves only if its anchor does.
    bool from_has_pieces = false, to_has_pieces = false;
    Signs from_signs, to_signs;  ///< Of the world frames.

    mutable Signs drawn_signs;  ///< Those of the matrix last drawn, or `to_signs` while it stands still.
    mutable T drawn_alpha = 0;  ///< What that matrix is for. None is ever kept for 0.

    bool moves() const noexcept { return passage > Passage::still; }
    bool follows_anchor() const noexcept { return passage > Passage::in_world && anchor != no_slot; }
};

template <Scalar T>
class Links {
public:
    void grow(std::uint32_t count) {
        moving_.reserve(std::bit_ceil(count));
        links_.resize(count);
    }

    /// Room for the captures that may not allocate: a few more slots can then take up pieces.
    void reserve_spares() {
        rows_.reserve(std::bit_ceil(links_.size()));
        spares_.resize(16);
        for (Rows& rows : spares_) rows.reserve(16);
    }

    /// Whether the slot can now record a route of so many pieces.
    SLOTH_DETAIL_NOINLINE bool make_room(std::uint32_t slot, std::size_t pieces, bool may_allocate) {
        if (!may_allocate && rows_.capacity() < links_.size()) return false;
        rows_.resize(links_.size());
        Rows& rows = rows_[slot];
        if (may_allocate) rows.reserve(pieces);
        if (rows.has_room(pieces)) return true;
        if (spares_.empty() || !spares_.back().has_room((std::max)(pieces, rows.to.size()))) return false;
        spares_.back().to.assign(rows.to.begin(), rows.to.end());
        rows = std::move(spares_.back());
        spares_.pop_back();
        return true;
    }

    const Link<T>& operator[](std::uint32_t slot) const noexcept { return links_[slot]; }
    const Link<T>* data() const noexcept { return links_.data(); }

    /// The slots that may leave their place during the step, in rising order.
    std::span<const std::uint32_t> moving() const noexcept { return moving_; }

    /// Calls `visit(from, to)` for each piece of a slot that has kept its route, from the top.
    template <class Visit>
    void for_each_piece(std::uint32_t slot, Visit&& visit) const noexcept {
        const Link<T>& link = links_[slot];
        if (link.from_has_pieces && link.to_has_pieces) {
            const Rows& rows = rows_[slot];
            for (std::size_t i = 0; i < rows.to.size(); ++i) visit(rows.from[i], rows.to[i]);
        } else {
            visit(link.from_has_pieces ? rows_[slot].from[0] : Piece<T>{link.from.unpacked()},
                  link.to_has_pieces ? rows_[slot].to[0] : Piece<T>{link.to.unpacked()});
        }
    }

    /// Calls `stopped(slot)` for each that moved in the last step.
    template <class Stopped>
    void begin_step(Stopped&& stopped) noexcept {
        Link<T>* const links = links_.data();
        for (const std::uint32_t slot : moving_) {
            Link<T>& link = links[slot];
            link.passage = Passage::still;
            link.is_in_doubt = false;
            link.drawn_signs = link.to_signs;
            stopped(slot);
        }
        moving_.clear();
    }

    void release(std::uint32_t slot) noexcept { links_[slot].passage = Passage::unseen; }

    /// The slot stands still on this route, for whose pieces there is room.
    SLOTH_DETAIL_INLINE void record(std::uint32_t slot, const Route<T>& route, Signs world) {
        Link<T>& link = links_[slot];
        if (link.to_has_pieces || !route.pieces.empty()) [[unlikely]]
            record_pieces(slot, route.pieces);
        link.from = link.to;
        route.trs.store(link.to);
        link.from_has_pieces = std::exchange(link.to_has_pieces, !route.pieces.empty());
        link.from_signs = std::exchange(link.to_signs, world);
        link.anchor = route.anchor;
        link.passage = Passage::still;
        link.drawn_signs = world;
        link.drawn_alpha = 0;
    }

    /// It came there from its last route. Slots come in rising order.
    SLOTH_DETAIL_INLINE void set_off(std::uint32_t slot, bool kept_anchor, bool ends_differ) {
        Link<T>& link = links_[slot];
        const bool has_pieces = link.from_has_pieces || link.to_has_pieces;
        const bool kept_route = kept_anchor && (!has_pieces || has_kept_pieces(slot));
        if (!kept_route && !ends_differ) return;
        moving_.push_back(slot);
        link.passage = !kept_route ? Passage::in_world : has_pieces ? Passage::by_pieces : Passage::by_trs;
        // Equal ends do not make it still: it may have undone what its anchor did.
        if (!ends_differ && !has_changed(slot)) link.is_in_doubt = has_doubts_ = true;
    }

    void end_step() noexcept {
        if (!std::exchange(has_doubts_, false)) return;
        for (const std::uint32_t slot : moving_) {
            std::uint32_t top = slot;
            while (top != no_slot && links_[top].is_in_doubt) top = links_[top].anchor;
            const bool moves = top != no_slot && links_[top].moves();
            for (std::uint32_t at = slot; at != top; at = links_[at].anchor) {
                links_[at].is_in_doubt = false;
                if (!moves) links_[at].passage = Passage::still;
            }
        }
        std::erase_if(moving_, [&](std::uint32_t slot) { return !links_[slot].moves(); });
    }

private:
    struct Rows {
        std::vector<Piece<T>> from, to;

        bool has_room(std::size_t pieces) const noexcept {
            return from.capacity() >= pieces && to.capacity() >= pieces;
        }
        void reserve(std::size_t pieces) {
            from.reserve(pieces);
            to.reserve(pieces);
        }
    };

    SLOTH_DETAIL_NOINLINE void record_pieces(std::uint32_t slot, std::span<const Piece<T>> pieces) {
        Rows& rows = rows_[slot];
        rows.from.swap(rows.to);
        rows.to.assign(pieces.begin(), pieces.end());
    }

    /// Whether both ends have the same joints and modes.
    bool has_kept_pieces(std::uint32_t slot) const noexcept {
        const auto count = [](const auto& row) { return (std::max)(row.size(), std::size_t{1}); };
        bool kept = count(rows_[slot].from) == count(rows_[slot].to);
        if (!kept) return false;
        for_each_piece(slot, [&](const Piece<T>& from, const Piece<T>& to) {
            kept = kept && from.mode == to.mode && from.joint == to.joint;
        });
        return kept;
    }

    bool has_changed(std::uint32_t slot) const noexcept {
        const Link<T>& link = links_[slot];
        return link.from != link.to ||
               ((link.from_has_pieces || link.to_has_pieces) && rows_[slot].from != rows_[slot].to);
    }

    std::vector<Link<T>> links_;
    std::vector<Rows> rows_;  ///< Empty until a slot has pieces.
    std::vector<Rows> spares_;
    std::vector<std::uint32_t> moving_;
    bool has_doubts_ = false;
};

}  // namespace sloth::detail
