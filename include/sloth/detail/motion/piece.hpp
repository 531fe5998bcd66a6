#pragma once

// What lies between a tracked node and its anchor, the nearest tracked ancestor, is a row of pieces.

#include <cmath>
#include <cstdint>

#include "../maths/above.hpp"
#include "../maths/between.hpp"

namespace sloth::detail {

/// A joint, a node's local, or the locals of several nodes in one: translation * rotation * skew * scale.
/// The skew is any matrix with unit columns, so that nothing has to be decomposed to make one of two.
template <Scalar T>
struct Piece {
    Trs<T> trs{};
    Inherit mode = Inherit::all;
    bool is_skewed = false;
    std::uintptr_t joint = 0;  ///< Its `Stage::id`, if this is a joint.
    Mat3<T> skew{T(1)};
    Quat<T> base = no_turn<T>();  ///< In `Inherit::rigid`, the world rotation of the frame above.

    Mat3<T> axes() const noexcept {
        const Mat3<T> turn = glm::mat3_cast(trs.rotation);
        return scaled(is_skewed ? turn * skew : turn, trs.scale);
    }
    Frame<T> frame() const noexcept { return {make_affine(axes(), trs.position), Signs::of(trs.scale)}; }

    friend bool operator==(const Piece&, const Piece&) = default;
};

/// -1 or 1 for each axis.
template <Scalar T>
Vec3<T> mirrors_of(const Vec3<T>& scale) noexcept {
    return {scale.x < 0 ? T(-1) : T(1), scale.y < 0 ? T(-1) : T(1), scale.z < 0 ? T(-1) : T(1)};
}

/// The axis of a rotation as it is seen in the mirrors of `scale`.
template <Scalar T>
Vec3<T> mirrored_axis(const Vec3<T>& scale, const Vec3<T>& axis) noexcept {
    const Vec3<T> mirrors = mirrors_of(scale);
    return axis * mirrors * (mirrors.x * mirrors.y * mirrors.z);
}

/// above * below, where that has no skew.
template <Scalar T>
Trs<T> joined(const Trs<T>& above, const Trs<T>& below) noexcept {
    const Quat<T> own = below.rotation, seen(own.w, mirrored_axis(above.scale, Vec3<T>(own.x, own.y, own.z)));
    const Quat<T> turn = above.rotation * seen;
    // A step of Newton's method keeps a long product at unit length.
    return {above.position + above.rotation * (above.scale * below.position),
            turn * (T(1.5) - glm::dot(turn, turn) / 2), above.scale * below.scale};
}

template <Scalar T>
bool is_even(const Vec3<T>& scale) noexcept {
    return std::abs(scale.x) == std::abs(scale.y) && std::abs(scale.x) == std::abs(scale.z);
}

/// Whether `below` takes nothing from the frame above `above` that `above` does not pass on whole.
template <Scalar T>
bool can_fold(const Piece<T>& above, const Piece<T>& below) noexcept {
    return above.joint == 0 && above.mode >= below.mode;
}

/// Makes `above` stand for both.
template <Scalar T>
void fold(Piece<T>& above, const Piece<T>& below) noexcept {
    if (below.mode != Inherit::all) {
        above.trs = {above.trs.position, glm::conjugate(above.base) * below.base};
        above.is_skewed = false;
        above.skew = Mat3<T>(T(1));
    }
    Trs<T> both = joined(above.trs, below.trs);
    const Quat<T> turn = below.trs.rotation;
    const bool turns = turn.x != 0 || turn.y != 0 || turn.z != 0;
    if (above.is_skewed || below.is_skewed || (turns && !is_even(above.trs.scale))) {
        const Mat3<T> axes = above.axes();
        const Mat3<T> stretch = glm::transpose(glm::mat3_cast(both.rotation)) * axes * below.axes();
        const Vec3<T> mirrors = mirrors_of(above.trs.scale) * mirrors_of(below.trs.scale);
        both.position = above.trs.position + axes * below.trs.position;
        for (glm::length_t i = 0; i < 3; ++i) {
            // The careful way costs twice as much, and is needed only at the ends of the range.
            const T square = glm::dot(stretch[i], stretch[i]);
            const Vec3<T> direction = std::isnormal(square) ? stretch[i] * (mirrors[i] / std::sqrt(square))
                                                            : direction_of(stretch[i]) * mirrors[i];
            both.scale[i] = glm::dot(stretch[i], direction);
            above.skew[i] = is_zero(direction) ? Mat3<T>(T(1))[i] : direction;
        }
        above.is_skewed = true;
    }
    above.trs = both;
}

template <Scalar T>
Piece<T> between(const Piece<T>& from, Piece<T> to, T alpha) noexcept {
    to.trs = between(from.trs, to.trs, alpha);
    to.is_skewed = to.is_skewed || from.is_skewed;
    if (to.is_skewed) to.skew = from.skew + (to.skew - from.skew) * alpha;
    if (to.mode == Inherit::rigid) to.base = glm::normalize(glm::slerp(from.base, to.base, alpha));
    return to;
}

/// The way from one world frame to another, for a node that has no one frame above it all the while.
template <AxisConvention Axes, Scalar T>
Frame<T> between_in_world(const Frame<T>& from, const Frame<T>& to, T alpha) noexcept {
    // Where zero scales leave one end's rotation open, it takes the other end's and so does not spin.
    const Basis<T, Axes> start(from.linear(), from.signs, Basis<T, Axes>(to.linear(), to.signs).rotation);
    const Basis<T, Axes> end(to.linear(), to.signs, start.rotation);
    const auto piece = [](const Basis<T, Axes>& basis, const Vec3<T>& origin) {
        const Trs<T> trs{origin, glm::normalize(glm::quat_cast(basis.rotation)), basis.scale};
        return Piece<T>{.trs = trs, .is_skewed = true, .skew = basis.shear};
    };
    return between(piece(start, from.origin()), piece(end, to.origin()), alpha).frame();
}

/// A frame on its own, as a root for `FrameAbove` to hang a piece from.
template <Scalar T, AxisConvention Axes>
struct FrameView {
    using value_type = T;
    using axes_type = Axes;

    const Frame<T>* world = nullptr;

    explicit operator bool() const noexcept { return world != nullptr; }
    Frame<T> frame() const noexcept { return *world; }
    static FrameView parent() noexcept { return {}; }
    static Local<T, Axes> local() noexcept { return {}; }
    static Inherit inherit() noexcept { return Inherit::all; }
    static const Attachment* attachment() noexcept { return nullptr; }
};

/// The world frame of a piece that hangs from `parent`.
template <AxisConvention Axes, Scalar T>
Frame<T> placed(const Frame<T>& parent, const Piece<T>& piece) noexcept {
    return FrameAbove<FrameView<T, Axes>>{{&parent}, nullptr, piece.mode, &piece.base}.frame() *
           piece.frame();
}

}  // namespace sloth::detail
