#pragma once

// Axis conventions: which directions are right, up and forward, and the default order of Euler angles.

#include "detail/requirements.hpp"

#include <concepts>

namespace sloth {

/// The order of three Euler rotations, named as their matrix product is written. `yxz` is Ry * Rx * Rz, which
/// rotates a vector about Z first.
enum class EulerOrder { xyz, xzy, yxz, yzx, zxy, zyx };

/// A direction along a coordinate axis.
enum class Axis { x, y, z, negative_x, negative_y, negative_z };

namespace detail {
constexpr int coordinate_of(Axis axis) noexcept { return static_cast<int>(axis) % 3; }
constexpr int sign_of(Axis axis) noexcept { return axis < Axis::negative_x ? 1 : -1; }
}  // namespace detail

/// A struct that defines the directions right, up and forward, and the default Euler order. The directions
/// must lie along three different coordinate axes, and they determine the handedness. For an engine with
/// other axes, define a struct like the four below.
template <class Axes>
concept AxisConvention = std::same_as<decltype(Axes::euler_order), const EulerOrder> &&
    ((1 << detail::coordinate_of(Axes::right) | 1 << detail::coordinate_of(Axes::up) |
      1 << detail::coordinate_of(Axes::forward)) == 7);

/// The axes of glTF cameras, OpenGL and Godot.
struct RightHandedYUp {
    static constexpr Axis right = Axis::x, up = Axis::y, forward = Axis::negative_z;
    static constexpr EulerOrder euler_order = EulerOrder::yxz;
};

/// The axes of DirectXMath and Unity.
struct LeftHandedYUp {
    static constexpr Axis right = Axis::x, up = Axis::y, forward = Axis::z;
    static constexpr EulerOrder euler_order = EulerOrder::yxz;
};

/// The world axes of Blender.
struct RightHandedZUp {
    static constexpr Axis right = Axis::x, up = Axis::z, forward = Axis::y;
    static constexpr EulerOrder euler_order = EulerOrder::zxy;
};

/// The axes of Unreal.
struct LeftHandedZUp {
    static constexpr Axis right = Axis::y, up = Axis::z, forward = Axis::x;
    static constexpr EulerOrder euler_order = EulerOrder::zyx;
};

}  // namespace sloth
