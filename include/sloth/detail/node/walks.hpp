#pragma once

// Walks over `Transform`s. They hold plain pointers, and cannot ask whether a node still exists. So before
// the loop's body runs, they note the visited node's next sibling and the last of its row. Afterwards they
// follow only links of nodes that had to stay, and compare the other pointers by address.

#include "../tree/level_stack.hpp"
#include "../tree/range.hpp"
#include "core.hpp"

namespace sloth::detail {

/// The children of a node, or with `Deep` all its descendants.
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
        if (last_below_ && (has_stayed || is_elsewhere_in_reach()) && node_.first_child()) {
            if (following_) outer_rows_.push(row_);
            return enter(node_, last_below_);
        }
        visit(following_ ? following_ : next_in_outer_row());
    }

private:
    /// The children of one parent.
    struct Row {
        View parent;
        View last;  ///< The last child when the row was entered. What lies behind it came during the loop.
        View previous;  ///< The child in front of the next to visit, or none.
        unsigned moves = 0;

        View current() const noexcept { return previous ? previous.next() : parent.first_child(); }
    };

    static View last_child(View parent) noexcept {
        return parent.first_child() ? parent.first_child().previous() : View{};
    }

    /// It compares addresses, so `child` may dangle. It searches from both ends at once.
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
        if constexpr (Deep) last_below_ = last_child(next);
    }

    /// Passes over the visited node and whatever the loop has put beside it. Returns whether it is still
    /// there.
    bool skip_to_following() noexcept {
        const View before = row_.previous;
        bool has_stayed = false;
        View at = row_.current();
        for (; at && at != following_; at = at.next()) {
            has_stayed |= at == node_;
            row_.previous = at;
        }
        if (!at) [[unlikely]] {
            // The next sibling has gone too, so the walk goes on with what stands behind the visited node
            // now.
            row_.previous = has_stayed ? node_ : before;
            following_ = row_.current();
        }
        return has_stayed;
    }

    /// Whether the visited node was the last of its row and is still in it, or was moved to either end of the
    /// row, or to the end of the root's children as in flattening. Searching any further would make it
    /// quadratic to destroy many nodes. Its own children tell it from another node at the same address.
    bool is_elsewhere_in_reach() const noexcept {
        const bool is_there = following_
                                  ? last_child(row_.parent) == node_ || row_.parent.first_child() == node_
                                  : has_child(row_.parent, node_);
        if (is_there && !following_ && previous_sibling(node_) == row_.previous) return true;
        return (is_there || last_child(root_) == node_) && has_child(node_, last_below_);
    }

    /// Whether a node that the walk points to may have been moved in memory.
    bool may_have_moved() const noexcept {
        return row_.moves != row_.parent.core->child_moves() ||
               (following_is_last_ && last_child(row_.parent) != following_);
    }

    /// Checks the walk's pointers, and returns whether it can go on. It follows one node's move into the
    /// place of the visited one, as in a pool's swap-and-pop.
    SLOTH_DETAIL_NOINLINE bool repair() noexcept {
        const View parent = row_.parent;
        const unsigned moves = NodeCore<T, Axes>::moves_between(row_.moves, parent.core->child_moves());
        row_.moves = parent.core->child_moves();
        bool is_intact = moves <= 1 || has_child(parent, row_.last);
        if (following_ && !has_child(parent, following_)) {
            is_intact = moves <= 1 && has_child(parent, node_);
            if (row_.last == following_) row_.last = node_;
            following_ = node_;
            last_below_ = {};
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
            for (View done = row_.parent; outer_rows_.has_forgotten() && done != root_;
                 done = done.parent()) {
                if (!done.next()) continue;
                row_ = {done.parent(), last_child(done.parent()), done, done.parent().core->child_moves()};
                return done.next();
            }
        }
        return {};
    }

    View root_, node_, following_;
    View last_below_;  ///< The visited node's last child, before the body ran.
    bool following_is_last_ = false;
    Row row_;
    LevelStack<Row, Deep ? remembered_levels : 1> outer_rows_;
};

template <class Item, bool Deep, Scalar T, AxisConvention Axes>
TreeRange<LinkWalk<T, Axes, Deep>, Item> range_below(CoreView<T, Axes> top) noexcept {
    return TreeRange<LinkWalk<T, Axes, Deep>, Item>(top);
}

}  // namespace sloth::detail
