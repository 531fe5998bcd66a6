#pragma once

// The iteration behind `Transform::children` and `Transform::descendants`. A *row* is the list of one
// parent's children.
//
// The loop's body may destroy or move the visited node, and a raw pointer cannot tell whether its node still
// exists. So before the body runs, the walk saves the visited node's next sibling and the last node of its
// row. Afterwards it dereferences only nodes that the body had to leave in place, and just compares the other
// pointers by address.

#include "../tree/level_stack.hpp"
#include "../tree/range.hpp"
#include "core.hpp"

namespace sloth::detail {

/// Iterates over a node's children, or over all its descendants if `Deep` is true.
template <Scalar T, AxisConvention Axes, bool Deep>
class LinkWalk {
    using View = CoreView<T, Axes>;

public:
    using Top = View;

    LinkWalk() noexcept {}
    explicit LinkWalk(View root) noexcept : root_(root) { enter(root, last_child(root)); }

    View node() const noexcept { return node_; }

    template <class Item>
    Item item() const noexcept {
        return *node_.node();
    }

    void advance() noexcept {
        if ((Deep || following_) && may_have_moved() && !repair()) [[unlikely]] {
            node_ = {};
            return;
        }
        if constexpr (!Deep) return visit(following_);

        const bool has_stayed = following_ && skip_to_following();
        if (saved_last_child_ && (has_stayed || is_node_still_in_walk()) && node_.first_child()) {
            if (following_) outer_rows_.push(row_);
            return enter(node_, saved_last_child_);
        }
        visit(following_ ? following_ : next_in_outer_row());
    }

private:
    /// The walk's position in one row.
    struct Row {
        View parent;
        View last;  ///< The last child when the walk entered the row. Any later child was added by the loop.
        View previous;       ///< The sibling before the next child to visit, or null.
        unsigned moves = 0;  ///< The parent's `child_moves()` when the walk last checked it.

        View current() const noexcept { return previous ? previous.next() : parent.first_child(); }
    };

    static View last_child(View parent) noexcept {
        return parent.first_child() ? parent.first_child().previous() : View{};
    }

    /// Returns whether `child` is a child of `parent`. It only compares addresses, so `child` may dangle. It
    /// searches from both ends of the row at once.
    static bool has_child(View parent, View child) noexcept {
        View front = parent.first_child();
        for (View back = last_child(parent); front && front != child && back != child; back = back.previous())
            front = front.next();
        return static_cast<bool>(front);
    }

    void enter(View parent, View last) noexcept {
        row_ = {parent, last, {}, parent.core->child_moves()};
        visit(parent.first_child());
    }

    void visit(View next) noexcept {
        node_ = next;
        if (!next) return;
        following_ = next == row_.last ? View{} : next.next();
        following_is_last_ = following_ && !following_.next();
        if constexpr (Deep) saved_last_child_ = last_child(next);
    }

    /// Advances `row_.previous` past the visited node and any nodes that the body inserted before
    /// `following_`. Returns whether the visited node was among them.
    bool skip_to_following() noexcept {
        const View before = row_.previous;
        bool has_stayed = false;
        View at = row_.current();
        for (; at && at != following_; at = at.next()) {
            has_stayed |= at == node_;
            row_.previous = at;
        }
        if (!at) [[unlikely]] {
            // The saved next sibling has left the row, so continue with whichever node now follows the
            // visited node's position.
            row_.previous = has_stayed ? node_ : before;
            following_ = row_.current();
        }
        return has_stayed;
    }

    /// Returns whether the walk should still descend into a visited node that `skip_to_following` did not
    /// find. That is so if the node was the last of its row and is still in the row, if it was moved to
    /// either end of the row, or if it became the root's last child, as when a loop flattens the tree. A
    /// wider search would make a loop that destroys many nodes quadratic. A different node may now be at the
    /// same address, so the saved last child confirms the node's identity.
    bool is_node_still_in_walk() const noexcept {
        const bool is_there = following_
                                  ? last_child(row_.parent) == node_ || row_.parent.first_child() == node_
                                  : has_child(row_.parent, node_);
        if (is_there && !following_ && previous_sibling(node_) == row_.previous) return true;
        return (is_there || last_child(root_) == node_) && has_child(node_, saved_last_child_);
    }

    /// Returns whether a node that the walk points to may have been moved in memory.
    bool may_have_moved() const noexcept {
        return row_.moves != row_.parent.core->child_moves() ||
               (following_is_last_ && last_child(row_.parent) != following_);
    }

    /// Checks and fixes the saved pointers after a move in memory, and returns whether the walk can continue.
    /// It can recover if one sibling was moved to the visited node's address, as in a pool's swap-and-pop.
    SLOTH_DETAIL_NOINLINE bool repair() noexcept {
        const View parent = row_.parent;
        const unsigned moves = NodeCore<T, Axes>::moves_between(row_.moves, parent.core->child_moves());
        row_.moves = parent.core->child_moves();
        bool is_intact = moves <= 1 || has_child(parent, row_.last);
        if (following_ && !has_child(parent, following_)) {
            is_intact = moves <= 1 && has_child(parent, node_);
            if (row_.last == following_) row_.last = node_;
            following_ = node_;
            saved_last_child_ = {};
        }
        SLOTH_ASSERT(
            is_intact,
            "Transform::children, descendants: the loop has moved or destroyed a node other than the visited "
            "one, as when a vector grows or shifts. Collect the nodes first, and do that after the loop");
        if (is_intact && row_.previous && !has_child(parent, row_.previous)) {
            row_.previous = following_ ? previous_sibling(following_) : last_child(parent);
            if (row_.previous != node_) return true;
            row_.previous = previous_sibling(node_);
        }
        return is_intact;
    }

    /// Climbs to the nearest row that still has a child to visit, and returns that child. Returns null at the
    /// end of the walk.
    View next_in_outer_row() noexcept {
        if constexpr (Deep) {
            while (!outer_rows_.empty()) {
                row_ = outer_rows_.pop();
                const bool is_intact = row_.moves == row_.parent.core->child_moves() || !row_.previous ||
                                       has_child(row_.parent, row_.previous);
                row_.moves = row_.parent.core->child_moves();
                SLOTH_ASSERT(
                    is_intact,
                    "Transform::descendants: nodes were moved in memory during the loop, as by a pool's "
                    "swap-and-pop. Collect them first, and move them after the loop");
                if (!is_intact) return {};
                if (row_.current()) return row_.current();
            }
            // If the stack has overflowed, find the dropped rows by climbing the parent links.
            for (View done = row_.parent; outer_rows_.has_forgotten() && done != root_;
                 done = done.parent()) {
                if (!done.next()) continue;
                row_ = {done.parent(), last_child(done.parent()), done, done.parent().core->child_moves()};
                return done.next();
            }
        }
        return {};
    }

    /// `node_` is the visited node, and `following_` is the sibling to visit after it, or null.
    View root_, node_, following_;
    View saved_last_child_;  ///< The visited node's last child, saved before the body ran.
    bool following_is_last_ = false;
    Row row_;
    LevelStack<Row, Deep ? remembered_levels : 1> outer_rows_;
};

template <class Item, bool Deep, Scalar T, AxisConvention Axes>
TreeRange<LinkWalk<T, Axes, Deep>, Item> range_below(CoreView<T, Axes> top) noexcept {
    return TreeRange<LinkWalk<T, Axes, Deep>, Item>(top);
}

}  // namespace sloth::detail
