#pragma once

#include "detail/requirements.hpp"

#include <concepts>

namespace sloth {

/// The product as written: `yxz` is Ry * Rx * Rz, which turns a vector about Z first.
enum class EulerOrder { xyz, xzy, yxz, yzx, zxy, zyx };

/// A direction along a coordinate axis.
enum class Axis { x, y, z, negative_x, negative_y, negative_z };

namespace detail {
constexpr int coordinate_of(Axis axis) noexcept { return static_cast<int>(axis) % 3; }
constexpr int sign_of(Axis axis) noexcept { return axis < Axis::negative_x ? 1 : -1; }
}  // namespace detail

/// Says which way is right, up and forward, and which Euler order is the default. Handedness follows from
/// the three directions. An engine with other axes defines its own struct like the four below.
template <class Axes>
concept AxisConvention = std::same_as<decltype(Axes::euler_order), const EulerOrder> &&
    ((1 << detail::coordinate_of(Axes::right) | 1 << detail::coordinate_of(Axes::up) |
      1 << detail::coordinate_of(Axes::forward)) == 7);

/// glTF cameras, OpenGL, Godot.
struct RightHandedYUp {
    static constexpr Axis right = Axis::x, up = Axis::y, forward = Axis::negative_z;
    static constexpr EulerOrder euler_order = EulerOrder::yxz;
};

/// DirectXMath, Unity.
struct LeftHandedYUp {
    static constexpr Axis right = Axis::x, up = Axis::y, forward = Axis::z;
    static constexpr EulerOrder euler_order = EulerOrder::yxz;
};

/// Blender's world.
struct RightHandedZUp {
    static constexpr Axis right = Axis::x, up = Axis::z, forward = Axis::y;
    static constexpr EulerOrder euler_order = EulerOrder::zxy;
};

/// Unreal's axes.
struct LeftHandedZUp {
    static constexpr Axis right = Axis::y, up = Axis::z, forward = Axis::x;
    static constexpr EulerOrder euler_order = EulerOrder::zyx;
};

}  // namespace sloth
