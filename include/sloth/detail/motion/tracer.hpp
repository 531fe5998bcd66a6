#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "address_map.hpp"
#include "folder.hpp"
#include "sources.hpp"

namespace sloth::detail {

/// How a node hangs from its anchor at one moment. Most need only `trs`, and have no pieces.
template <Scalar T>
struct Route {
    std::uint32_t anchor;  ///< `no_slot` for the world.
    QuadTrs<T> trs;
    std::span<const Piece<T>> pieces{};
};

/// Finds the routes of one capture. It passes each untracked node once, however many hang below it.
template <class Node>
class Tracer {
    using T = typename Node::value_type;
    using View = typename Following<Node>::View;

public:
    /// Room for the captures that may not allocate.
    void reserve() {
        ways_.reserve(spare_room);
        shared_.reserve(spare_room);
        climbed_.reserve(spare_room);
        row_.reserve(spare_room);
    }

    /// Starts a capture: nodes may have changed since the last.
    void begin(bool may_allocate) noexcept {
        ways_.clear();
        shared_.clear();
        folder_node_ = {};
        may_allocate_ = may_allocate;
        is_starved_ = !may_allocate && (shared_.capacity() == 0 || row_.capacity() == 0);
    }

    bool may_allocate() const noexcept { return may_allocate_; }

    /// It has run out of room. The last route means nothing, and no other may be asked for in this capture.
    bool is_starved() const noexcept { return is_starved_; }

    /// For a node that is unusual or has an untracked parent. The pieces are valid until the next call.
    SLOTH_DETAIL_INLINE Route<T> route_of(Following<Node> in, View node) {
        if (in.is_general(node)) return trace(in, node);
        if (node.parent() != folder_node_) open_folder(in, node.parent());
        if (!folder_is_plain_) return trace(in, node);
        return {folder_anchor_, folder_.join(QuadTrs<T>::load(in.trs(node)))};
    }

private:
    static constexpr std::size_t none = ~std::size_t{0}, spare_room = 64;

    /// The pieces from an anchor down to an untracked node, as a list that ends at `shared_[last]`.
    struct Way {
        std::uint32_t anchor;
        std::size_t last = none;
    };
    struct Shared {
        Piece<T> piece;
        std::size_t before;
    };

    template <class Item>
    void append(std::vector<Item>& list, const std::type_identity_t<Item>& item) {
        is_starved_ |= !may_allocate_ && list.size() == list.capacity();
        if (may_allocate_ || list.size() < list.capacity()) list.push_back(item);
    }

    static View carrier_of(View node) noexcept {
        return node.inherit() == Inherit::none ? View{} : node.parent();
    }

    static bool is_plain(const Piece<T>& piece) noexcept {
        return !piece.is_skewed && (piece.mode == Inherit::all || piece.mode == Inherit::none);
    }

    SLOTH_DETAIL_NOINLINE void open_folder(Following<Node> in, View node) {
        const Way way = way_to(in, node);
        folder_is_plain_ = false;
        if (is_starved_) return;
        const auto& [piece, before] = shared_[way.last];
        folder_node_ = node;
        folder_anchor_ = way.anchor;
        folder_is_plain_ = before == none && is_plain(piece) && is_even(piece.trs.scale);
        if (folder_is_plain_) folder_ = Folder<T>(piece.trs);
    }

    SLOTH_DETAIL_NOINLINE Route<T> trace(Following<Node> in, View node) {
        const Way way = way_to(in, carrier_of(node));
        row_.clear();
        for (std::size_t at = way.last; at != none; at = shared_[at].before) append(row_, shared_[at].piece);
        std::reverse(row_.begin(), row_.end());
        extend_row(node);
        const auto trs = QuadTrs<T>::load(PackedTrs<T>::of(row_.back().trs));
        if (row_.size() == 1 && is_plain(row_[0])) return {way.anchor, trs};
        // With the world for an anchor the two modes are the same.
        if (row_[0].mode == Inherit::none) row_[0].mode = Inherit::all;
        return {way.anchor, trs, row_};
    }

    Way way_to(Following<Node> in, View node) {
        if constexpr (!Following<Node>::tracks_all) {
            if (node && in.slot_of(node) == no_slot) {
                const Way* const known = ways_.find(node.core);
                return known ? *known : find_way_to(in, node);
            }
        }
        return {in.slot_of(node)};
    }

    SLOTH_DETAIL_NOINLINE Way find_way_to(Following<Node> in,
                                          View node) requires(!Following<Node>::tracks_all) {
        climbed_.clear();
        for (; node && in.slot_of(node) == no_slot && !ways_.find(node.core); node = carrier_of(node)) {
            // A capture that may not allocate may not cost much more than the nodes that moved, either.
            is_starved_ |= !may_allocate_ && climbed_.size() == spare_room;
            append(climbed_, node);
            if (is_starved_) return {no_slot};
        }
        Way way = way_to(in, node);
        for (; !climbed_.empty(); climbed_.pop_back()) {
            row_.clear();
            if (way.last != none) {
                append(row_, shared_[way.last].piece);
                way.last = shared_[way.last].before;
            }
            extend_row(climbed_.back());
            for (const Piece<T>& piece : row_) {
                append(shared_, {piece, way.last});
                way.last = shared_.size() - 1;
            }
            is_starved_ |= !may_allocate_ && ways_.is_full();
            if (!is_starved_) ways_.insert(climbed_.back().core, way);
        }
        // A later capture may climb at one go what this one climbed in parts.
        if (may_allocate_) climbed_.reserve(std::bit_ceil(ways_.size()));
        return way;
    }

    /// `row_` ends at the node's parent.
    void extend_row(View node) {
        const auto local = node.local();
        Piece<T> piece{local.trs.unpacked(), carrier_of(node) ? node.inherit() : Inherit::none,
                       local.flags.is_sheared()};
        if (piece.is_skewed) piece.skew = local.rare.shear.matrix();
        if (piece.mode == Inherit::rigid) piece.base = above(node).rotation();
        if (node.attachment() && piece.mode != Inherit::none) add_joints(*node.attachment());

        if (!row_.empty() && can_fold(row_.back(), piece))
            fold(row_.back(), piece);
        else
            append(row_, piece);
    }

    void add_joints(const Attachment& attachment) {
        const auto first = static_cast<std::ptrdiff_t>(row_.size());
        for (std::size_t at = attachment.joint(); attachment.pose() && at != JointLocal::no_parent;) {
            const auto [trs, id, parent] = attachment.pose()->joint_local(at);
            append(row_, {.trs = {Vec3<T>(trs.position), with_precision<T>(trs.rotation), Vec3<T>(trs.scale)},
                          .joint = id});
            at = parent;
        }
        std::reverse(row_.begin() + first, row_.end());
    }

    AddressMap<Way> ways_;
    std::vector<Shared> shared_;
    std::vector<View> climbed_;
    std::vector<Piece<T>> row_;
    bool may_allocate_ = true, is_starved_ = false;

    // The untracked parent last met, whose ordinary children may need no pieces.
    View folder_node_;
    std::uint32_t folder_anchor_ = no_slot;
    bool folder_is_plain_ = false;
    Folder<T> folder_;
};

}  // namespace sloth::detail
