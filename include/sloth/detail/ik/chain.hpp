#pragma once

// `solve_two_bone`, for any storage: from three joints to a `Limb` and back. ik.hpp has the contract.

#include "limb.hpp"
#include "pivot.hpp"

namespace sloth::detail::ik {

/// What the turn of one joint carries along, in that joint's space before its shear and scale.
struct Bone {
    Status status = Status::ok;
    Vector end{0.0};
    Matrix axes{1.0};    ///< Of the frame above the joint at the end.
    Vector adrift{0.0};  ///< In the world: from `end` to a tip that follows it without turning.
};

/// For a bone with nodes that inherit in part, which no product of locals describes.
template <NodeView V>
Bone bone_from_frames(V top, V bottom, bool ends_in_tip) noexcept {
    const Pivot pivot(top);
    if (pivot.status != Status::ok) return {pivot.status};
    const Vector last(bottom.frame().origin());
    Vector end = last;
    Status rigid = Status::ok;
    for (V node = bottom; !(node == top); node = node.parent()) {
        const FrameAbove<V> place = above(node);
        if (place.mode == Inherit::none) return {Status::not_chain};
        if (place.mode == Inherit::position) {
            if (!ends_in_tip || (place.parent == top && !place.attachment)) return {Status::not_chain};
            end = Vector(place.frame().origin());
            rigid = Status::ok;
        } else if (place.mode == Inherit::rigid) {
            // A world rotation turns as the joint does only if the joint's turn is rigid in the world too.
            const Status whole = FrameAbove<V>{place.parent, place.attachment, Inherit::all}.inverse().status;
            if (rigid == Status::ok) rigid = is_even(pivot.shape) ? whole : Status::not_chain;
        }
    }
    const Matrix back = glm::mat3_cast(glm::conjugate(rotation_in(top.local())));
    return {rigid, back * pivot.point(end), back * pivot.inverse * Matrix(above(bottom).frame().linear()),
            last - end};
}

/// From the locals where it can, since those keep their digits far from the world's origin.
template <NodeView V>
Bone bone_between(V top, V bottom, bool ends_in_tip) noexcept {
    Bone bone{Status::ok, Vector(bottom.local().position())};
    const auto carry = [&](const Matrix& axes, const Vec3Of<V>& position) {
        bone.end = axes * bone.end + Vector(position);
        if (!ends_in_tip) bone.axes = axes * bone.axes;
    };
    bool whole = true;
    for (V node = bottom;;) {
        whole = whole && node.inherit() == Inherit::all;
        if (const auto* const attachment = node.attachment()) {
            const FrameOf<V> frame = attachment->template frame<ScalarOf<V>>();
            carry(Matrix(frame.linear()), frame.origin());
        }
        node = node.parent();
        if (!node) return {Status::not_chain};
        const LocalOf<V> local = node.local();
        if (node == top) {
            carry(stretch_in(local), Vec3Of<V>(ScalarOf<V>(0)));
            return whole ? bone : bone_from_frames(top, bottom, ends_in_tip);
        }
        carry(glm::mat3_cast(rotation_in(local)) * stretch_in(local), local.position());
    }
}

/// Whether the upper joint's turn carries the lower bone along as one body.
template <NodeView V>
bool turns_with(const Pivot& upper, V middle, V tip) noexcept {
    bool rigid = false;
    for (V node = tip; !(node == middle); node = node.parent())
        if (node.inherit() != Inherit::all) rigid = node.inherit() == Inherit::rigid;
    return !rigid || is_even(upper.shape);
}

template <NodeView V>
Status solve_chain(V upper, V middle, V tip, const TwoBoneGoal<ScalarOf<V>>& goal) noexcept {
    using T = ScalarOf<V>;
    if (!is_finite(goal.target, goal.pole, goal.hinge)) return Status::not_finite;
    if (const Status status = check_weight(goal.weight); status != Status::ok) return status;
    const Bone first = bone_between(upper, middle, false), second = bone_between(middle, tip, true);
    const Pivot pivot(upper);
    for (const Status status : {first.status, second.status, pivot.status})
        if (status != Status::ok) return status;
    if (!turns_with(pivot, middle, tip)) return Status::not_chain;

    const Rotation upper_was = rotation_in(upper.local()), middle_was = rotation_in(middle.local());
    const Matrix middle_axes = first.axes * glm::mat3_cast(middle_was);
    const double length = glm::length(first.end) + size_of(middle_axes) * glm::length(second.end);
    if (!is_finite(length)) return Status::not_finite;
    if (goal.weight == 0 || length == 0) return Status::ok;

    const double shrink = 1 / length;
    const bool has_pole = !same(goal.pole, TwoBoneGoal<T>{}.pole);
    LimbTurns turns = solve_limb(
        {first.end * shrink, middle_axes, second.end * shrink, upper_was, pivot.shape},
        pivot.point(Vector(goal.target) - second.adrift) * shrink,
        has_pole ? pivot.point(Vector(goal.pole)) * shrink : Vector(0.0), direction(Vector(goal.hinge)));
    if (goal.weight < 1)
        turns = {glm::slerp(upper_was, turns.upper, double{goal.weight}),
                 glm::slerp(no_turn<double>(), turns.bend, double{goal.weight})};

    Quat<T> upper_is = with_precision<T>(turns.upper), middle_is = with_precision<T>(middle_was * turns.bend);
    if (normalise(upper_is) != Status::ok || normalise(middle_is) != Status::ok) return Status::not_finite;
    upper.set_rotation(upper_is);
    middle.set_rotation(middle_is);
    return Status::ok;
}

}  // namespace sloth::detail::ik
