#pragma once

// Traversals of a hierarchy. They store ids and check them at each step, so a loop's body may edit any node.
// They skip the nodes that were created, reparented or reordered after the loop began, so every loop
// terminates.

#include "../tree/level_stack.hpp"
#include "../tree/range.hpp"
#include "slot_view.hpp"

namespace sloth::detail {

/// The state that `IdWalk` and `RootWalk` share: the current node, and the `link_clock` when the walk began.
template <Scalar T, AxisConvention Axes>
class WalkPosition {
public:
    using View = SlotView<T, Axes>;

    /// The node that a walk starts from. It is stored as an id, so that a range which outlives its node is
    /// empty.
    struct Top {
        Top(View node) noexcept : storage(node.storage), id(node.id()) {}

        HierarchyStorage<T, Axes>* storage;
        NodeId id;
    };

    View node() const noexcept { return {storage_, node_.slot() + 1}; }

    template <class Item>
    Item item() const noexcept {
        return View::template reference<Item>(*storage_, node_);
    }

protected:
    WalkPosition() = default;
    explicit WalkPosition(Top top) noexcept : storage_(top.storage), began_at_(top.storage->link_clock) {}

    /// Returns whether the node was created, reparented or reordered after the walk began.
    bool is_new(std::uint32_t index) noexcept {
        // The clock restarts when it overflows.
        if (began_at_ > storage_->link_clock) began_at_ = 0;
        return storage_->link_clock != began_at_ && storage_->records[index].linked_at > began_at_;
    }

    HierarchyStorage<T, Axes>* storage_ = nullptr;
    NodeId node_;

private:
    std::uint32_t began_at_ = 0;
};

/// Visits the children of a node, or all its descendants, depth first, if `Deep` is true.
template <Scalar T, AxisConvention Axes, bool Deep>
class IdWalk : public WalkPosition<T, Axes> {
    using View = SlotView<T, Axes>;
    using WalkPosition<T, Axes>::storage_;
    using WalkPosition<T, Axes>::node_;

public:
    IdWalk() noexcept {}
    explicit IdWalk(typename IdWalk::Top top) noexcept : WalkPosition<T, Axes>(top), root_(top.id) {
        enter(view(root_));
    }

    void advance() noexcept {
        if constexpr (Deep) {
            const View visited = view(node_);
            const bool has_stayed = in_row(node_) && is_below_root();
            if (skip_new(visited.first_child()) && (has_stayed || is_above(view(root_), visited))) {
                if (row_.following) outer_rows_.push(row_);
                return enter(visited);
            }
        }
        View next = next_in_row();
        while (Deep && !next && back_to_outer_row()) next = next_in_row();
        visit(next);
    }

private:
    /// The walk's position in a *row*, which is the list of one parent's children. `visited` is the current
    /// node, and `following` is the sibling to visit next.
    struct Row {
        NodeId parent, visited, following;
        NodeId previous;            ///< The last sibling before `visited` that stayed in place.
        std::uint32_t relinks = 0;  ///< The hierarchy's `relinks` when `parent` was last seen below the root.
    };

    View view(NodeId id) const noexcept { return {storage_, storage_->index_of(id)}; }

    View skip_new(View sibling) noexcept {
        while (sibling && this->is_new(sibling.index)) sibling = sibling.next();
        return sibling;
    }

    /// Returns the node if it is still in its place in the current row, and a null view otherwise.
    View in_row(NodeId id) noexcept {
        const View found = view(id);
        return found && found.parent().id() == row_.parent && !this->is_new(found.index) ? found : View{};
    }

    bool is_below_root() noexcept {
        if (!storage_->contains(row_.parent)) return false;
        if (row_.parent != root_ && row_.relinks != storage_->relinks &&
            !is_above(view(root_), view(row_.parent)))
            return false;
        row_.relinks = storage_->relinks;
        return true;
    }

    void enter(View parent) noexcept {
        row_ = {parent.id(), {}, {}, {}, storage_->relinks};
        visit(skip_new(parent.first_child()));
    }

    void visit(View next) noexcept {
        row_.visited = node_ = next.id();
        row_.following = skip_new(next.next()).id();
    }

    /// Returns the next sibling to visit, or a null view. The loop's body may have destroyed or moved nodes,
    /// so this continues from whichever of `following`, `visited` and `previous` is still in the row.
    View next_in_row() noexcept {
        if (!row_.following || !is_below_root()) return {};
        if (in_row(row_.visited)) row_.previous = row_.visited;
        if (const View following = in_row(row_.following)) return following;
        if (!row_.previous) return skip_new(view(row_.parent).first_child());
        const View previous = in_row(row_.previous);
        return previous ? skip_new(previous.next()) : View{};
    }

    bool back_to_outer_row() noexcept {
        if (!outer_rows_.empty()) {
            row_ = outer_rows_.pop();
            return true;
        }
        if (!outer_rows_.has_forgotten() || row_.parent == root_ || !is_below_root()) return false;
        const View done = view(row_.parent);
        row_ = {done.parent().id(), done.id(), skip_new(done.next()).id(), done.id(), storage_->relinks};
        return true;
    }

    NodeId root_;
    Row row_;
    LevelStack<Row, Deep ? remembered_levels : 1> outer_rows_;
};

/// Visits the nodes that have no parent, in ascending slot order.
template <Scalar T, AxisConvention Axes>
class RootWalk : public WalkPosition<T, Axes> {
public:
    RootWalk() = default;
    explicit RootWalk(typename RootWalk::Top top) noexcept : WalkPosition<T, Axes>(top) { advance(); }

    void advance() noexcept {
        const auto& storage = *this->storage_;
        std::uint32_t index = this->node().index + 1;
        while (index <= storage.last_index() && (storage.records[index].serial == 0 ||
                                                 storage.links[index].parent != 0 || this->is_new(index)))
            ++index;
        this->node_ = index <= storage.last_index() ? storage.id_of(index) : NodeId();
    }
};

}  // namespace sloth::detail
