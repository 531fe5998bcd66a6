#pragma once

#include <concepts>
#include <cstdint>

#include "../maths/view.hpp"

namespace sloth::detail {

template <Scalar T, AxisConvention Axes>
struct NodeCore;

/// A node has no room for the address of a bridge, so that takes the place of the user data, which moves
/// here.
template <Scalar T>
struct Annex {
    Bridge<T>* bridge = nullptr;
    std::uint64_t user_data = 0;
};

template <class Storage, class Node>
concept CopyStorage = requires(Storage& copy_of, const Node& original) {
    { copy_of(original) } -> std::convertible_to<Node&>;
};

/// How the rest of the library gets from a public type to what lies behind it.
struct Access {
    template <class Node>
    using Core = NodeCore<typename Node::value_type, typename Node::axes_type>;

    template <Scalar T, AxisConvention Axes>
    static NodeCore<T, Axes>& core(Transform<T, Axes>& from) noexcept {
        return from;
    }
    template <Scalar T, AxisConvention Axes>
    static const NodeCore<T, Axes>& core(const Transform<T, Axes>& from) noexcept {
        return from;
    }
    template <Scalar T, AxisConvention Axes>
    static Transform<T, Axes>& node(NodeCore<T, Axes>& from) noexcept {
        return static_cast<Transform<T, Axes>&>(from);
    }

    /// The view of a `NodeRef`, which is of none if its id is stale.
    template <Scalar T, AxisConvention Axes>
    static auto view(const ConstNodeRef<T, Axes>& from) noexcept {
        return from.self();
    }

    template <Scalar T, AxisConvention Axes>
    static auto& arrays(const Hierarchy<T, Axes>& from) noexcept {
        return from.data_;
    }

    /// What a `LocalState` holds.
    template <class State>
    static auto& local(State& state) noexcept {
        return state.local_;
    }
};

/// A `Transform` as the shared maths and tree algorithms see it.
template <Scalar T, AxisConvention Axes>
struct CoreView {
    using value_type = T;
    using axes_type = Axes;

    NodeCore<T, Axes>* core = nullptr;

    explicit operator bool() const noexcept { return core != nullptr; }
    friend bool operator==(CoreView, CoreView) = default;

    Transform<T, Axes>* node() const noexcept { return core ? &Access::node(*core) : nullptr; }
    template <class Item>
    Item as() const noexcept {
        return Access::node(*core);
    }

    CoreView parent() const noexcept { return {core->parent_}; }
    CoreView first_child() const noexcept { return {core->first_child_}; }
    CoreView next() const noexcept { return {core->next_}; }
    CoreView previous() const noexcept { return {core->previous_}; }

    Local<T, Axes> local() const noexcept {
        return {core->packed_trs_, core->rare_parts_.in_use(core->local_flags_), core->local_flags_};
    }
    Inherit inherit() const noexcept { return core->local_flags_.inherit(); }
    const Bridge<T>* bridge() const noexcept { return core->bridged_ ? core->annex_->bridge : nullptr; }

    Frame<T> frame() const noexcept {
        core->resolve();
        return {core->cached_matrix(), core->world_signs_};
    }

    void set_position(const Vec3<T>& position) const noexcept {
        store(core->packed_trs_.position, position);
        core->invalidate();
    }
    void set_rotation(const Quat<T>& rotation) const noexcept {
        store(core->packed_trs_.rotation, rotation);
        core->local_flags_.clear_euler();
        core->invalidate();
    }
    void set_scale(const Vec3<T>& scale) const noexcept {
        store(core->packed_trs_.scale, scale);
        core->invalidate();
    }
    void set_local(const Local<T, Axes>& local) const noexcept {
        core->packed_trs_ = local.trs;
        core->rare_parts_ = local.rare;
        core->local_flags_ = local.flags;
        core->invalidate();
    }

    void invalidate() const noexcept { core->invalidate(); }

    /// Only a node with an annex can have a bridge, and only the one in it.
    void set_annex(Annex<T>& annex) const noexcept {
        core->annex_ = &annex;
        core->has_annex_ = true;
    }
    void set_bridge(const Bridge<T>* bridge) const noexcept { core->bridged_ = bridge != nullptr; }

    void relink(CoreView parent) const noexcept {
        core->unlink();
        core->leave_bridge();
        if (parent) core->link(*parent.core);
        core->invalidate();
    }
    void reorder(CoreView sibling) const noexcept {
        NodeCore<T, Axes>& owner = *core->parent_;
        core->unlink();
        core->link(owner, sibling.core);
    }
};

/// None for null.
template <Scalar T, AxisConvention Axes>
CoreView<T, Axes> view_of(const Transform<T, Axes>* node) noexcept {
    return node ? Access::core(*node).core_view() : CoreView<T, Axes>{};
}

}  // namespace sloth::detail
