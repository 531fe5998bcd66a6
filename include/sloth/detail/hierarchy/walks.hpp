#pragma once

// Walks over a hierarchy. They keep ids and check them at each step, so a loop may edit any node.

#include "../tree/range.hpp"
#include "slot_view.hpp"

namespace sloth::detail {

/// The children of a node, or with `Deep` all its descendants.
template <Scalar T, AxisConvention Axes, bool Deep>
class IdWalk {
    using View = SlotView<T, Axes>;

public:
    IdWalk() = default;
    explicit IdWalk(View root) noexcept : in_(root.in), root_(root.id()), parent_(root_) {}

    void start() noexcept {
        relinks_ = in_->relinks;
        visit(view(root_).first_child());
    }

    View node() const noexcept { return {in_, node_.slot() + 1}; }

    template <class Item>
    Item item() const noexcept {
        return View::template reference<Item>(*in_, node_);
    }

    void advance() noexcept {
        if (!is_below_root()) return visit({});
        if constexpr (!Deep) {
            if (!following_ || child(following_)) {
                if (child(node_)) previous_ = node_;
                return visit(child(following_));
            }
        }
        View next = at_place();
        if (next.id() == node_) {
            const bool descends = Deep && next.first_child();
            if (descends) parent_ = node_;
            previous_ = descends ? NodeId() : node_;
            next = descends ? next.first_child() : next.next();
        }
        while (!next && parent_ != root_) {
            const View done = view(parent_);
            previous_ = parent_;
            parent_ = done.parent().id();
            next = done.next();
        }
        visit(next);
    }

private:
    View view(NodeId id) const noexcept { return {in_, in_->index_of(id)}; }

    /// None unless it is still among the siblings that are being walked.
    View child(NodeId id) const noexcept {
        const View found = view(id);
        return found.parent().id() == parent_ ? found : View{};
    }

    bool is_below_root() noexcept {
        if (!in_->contains(parent_)) return false;
        if (parent_ == root_ || std::exchange(relinks_, in_->relinks) == in_->relinks) return true;
        return is_above(view(root_), view(parent_));
    }

    /// What stands where the visited node did.
    View at_place() const noexcept {
        if (!previous_) return view(parent_).first_child();
        if (const View previous = child(previous_)) return previous.next();
        return child(node_) ? child(node_) : child(following_);
    }

    void visit(View next) noexcept {
        node_ = next.id();
        following_ = next.next().id();
    }

    HierarchyStorage<T, Axes>* in_ = nullptr;
    NodeId root_, parent_, node_, following_;
    NodeId previous_;  ///< The last sibling that was visited and stayed.
    std::uint32_t relinks_ = 0;
};

/// The nodes that have no parent, by rising slot.
template <Scalar T, AxisConvention Axes>
class RootWalk {
    using View = SlotView<T, Axes>;

public:
    RootWalk() = default;
    explicit RootWalk(View none) noexcept : in_(none.in) {}

    void start() noexcept {
        last_ = in_->last_index();
        advance();
    }

    View node() const noexcept { return {in_, node_.slot() + 1}; }

    template <class Item>
    Item item() const noexcept {
        return View::template reference<Item>(*in_, node_);
    }

    void advance() noexcept {
        std::uint32_t index = node().index + 1;
        while (index <= last_ && (in_->serial_at(index) == 0 || in_->links[index].parent != 0)) ++index;
        node_ = index <= last_ ? in_->id_of(index) : NodeId();
    }

private:
    HierarchyStorage<T, Axes>* in_ = nullptr;
    NodeId node_;
    std::uint32_t last_ = 0;  ///< As at the start, so that a loop which adds roots comes to an end.
};

}  // namespace sloth::detail
