#pragma once

#include "../../fwd.hpp"
#include "arrays.hpp"

namespace sloth::detail {

template <Scalar T, AxisConvention Axes>
SLOTH_DETAIL_INLINE void resolve_node(Arrays<T, Axes>& in, std::uint32_t node) noexcept;

/// A node of a hierarchy as the shared maths and tree algorithms see it. None reads as an identity root.
template <Scalar T, AxisConvention Axes>
struct SlotView {
    using value_type = T;
    using axes_type = Axes;

    Arrays<T, Axes>* in = nullptr;
    std::uint32_t index = 0;

    explicit operator bool() const noexcept { return index != 0; }
    friend bool operator==(SlotView a, SlotView b) noexcept { return a.index == b.index; }

    NodeId id() const noexcept { return index ? in->id_of(index) : NodeId(); }
    template <class Item>
    Item as() const noexcept {
        return Item(*in, id());
    }

    SlotView parent() const noexcept { return {in, index ? in->parents[index] : 0}; }
    SlotView first_child() const noexcept { return {in, index ? in->links[index].first_child : 0}; }
    SlotView next() const noexcept { return {in, index ? in->links[index].next : 0}; }
    SlotView previous() const noexcept { return {in, in->previous[index]}; }

    PackedTrs<T> trs() const noexcept { return index ? in->locals[index] : PackedTrs<T>{}; }
    Inherit inherit() const noexcept { return index ? in->flags[index].inherit() : Inherit::all; }
    Bridge<T>* bridge() const noexcept {
        return index && !in->bridges.empty() ? in->bridges[index] : nullptr;
    }

    Local<T, Axes> local() const noexcept {
        if (!index) return {};
        const LocalFlags flags = in->flags[index];
        return {in->locals[index],
                flags.has_rare_parts() ? in->rare[index].in_use(flags) : RareParts<T, Axes>{}, flags};
    }

    Frame<T> frame() const noexcept {
        if (!index) return {};
        resolve_node(*in, index);
        return {in->worlds[index], {static_cast<unsigned char>(in->states[index].get(SlotState::signs))}};
    }

    void invalidate() const noexcept { in->post(index); }

    void set_position(const Vec3<T>& position) const noexcept {
        store(in->locals[index].position, position);
        invalidate();
    }
    void set_rotation(const Quat<T>& rotation) const noexcept {
        store(in->locals[index].rotation, rotation);
        if (!in->rare.empty()) in->flags[index].clear_euler();
        invalidate();
    }
    void set_scale(const Vec3<T>& scale) const noexcept {
        store_scale(scale);
        invalidate();
    }

    /// Also clears the shear.
    SLOTH_DETAIL_INLINE void set_trs(const Vec3<T>& position, const Quat<T>& rotation,
                                     const Vec3<T>& scale) const noexcept {
        store(in->locals[index].position, position);
        store(in->locals[index].rotation, rotation);
        store_scale(scale);
        if (!in->rare.empty() && in->flags[index].has_rare_parts()) [[unlikely]] {
            in->flags[index].clear_rare_parts();
            note_frame();
        }
        invalidate();
    }

    void set_local(const Local<T, Axes>& local) const {
        if (local.flags.has_rare_parts()) {
            in->add_rare_parts();
            in->rare[index] = local.rare;
        }
        in->locals[index] = local.trs;
        in->flags[index] = local.flags;
        note_frame();
        set_scale(local.scale());
    }

    void set_bridge(Bridge<T>* bridge) const noexcept {
        in->bridges[index] = bridge;
        note_frame();
    }

    SLOTH_DETAIL_INLINE void relink(SlotView parent) const noexcept {
        unlink();
        if (parent) link(parent.index, 0);
        invalidate();
    }
    void reorder(SlotView sibling) const noexcept {
        const std::uint32_t owner = in->parents[index];
        leave_siblings(owner);
        link(owner, sibling.index);
    }

    SLOTH_DETAIL_INLINE void unlink() const noexcept {
        const std::uint32_t owner = in->parents[index];
        if (!owner) return;
        leave_siblings(owner);
        in->parents[index] = in->links[index].next = 0;
        if (Bridge<T>* const own = bridge()) own->cut();
    }

private:
    void store_scale(Vec3<T> scale) const noexcept {
        store(in->locals[index].scale, scale);
        in->states[index].set(SlotState::odd_scale, !(scale.x > 0 && scale.y > 0 && scale.z > 0));
    }

    void note_frame() const noexcept {
        in->states[index].set(SlotState::odd_frame, in->flags[index].is_unusual() || bridge());
    }

    /// Before `sibling`, or else last.
    SLOTH_DETAIL_INLINE void link(std::uint32_t owner, std::uint32_t sibling) const noexcept {
        const std::uint32_t first = in->links[owner].first_child;
        const std::uint32_t follower = sibling ? sibling : first ? first : index;
        const std::uint32_t before = in->previous[follower];
        in->previous[index] = before;
        in->previous[follower] = index;
        in->parents[index] = owner;
        in->links[index].next = sibling;
        (sibling == first ? in->links[owner].first_child : in->links[before].next) = index;
    }

    SLOTH_DETAIL_INLINE void leave_siblings(std::uint32_t owner) const noexcept {
        const std::uint32_t first = in->links[owner].first_child;
        const std::uint32_t before = in->previous[index], after = in->links[index].next;
        in->previous[after ? after : first] = before;
        (first == index ? in->links[owner].first_child : in->links[before].next) = after;
    }
};

}  // namespace sloth::detail
