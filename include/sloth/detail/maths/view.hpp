#pragma once

// What the maths asks of a storage.

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "local.hpp"

namespace sloth::detail {

/// One of the locals whose product is a bridge.
template <Scalar T>
struct Stage {
    static constexpr std::size_t none = ~std::size_t{0};

    Trs<T> local;
    std::uintptr_t id;   ///< Not zero, and the stage's own for as long as it exists.
    std::size_t before;  ///< The number of the stage above it, or `none`.
};

/// Something between a node and its parent, which counts as part of the parent.
template <Scalar T>
class Bridge {
public:
    /// Relative to the parent.
    virtual Frame<T> frame() const noexcept = 0;

    /// The product of the rotations in `frame()`, for where its matrix has lost them.
    virtual Quat<T> rotation() const noexcept = 0;

    /// The factors of `frame()`, to be read from the last one up.
    virtual std::size_t last_stage() const noexcept = 0;
    virtual Stage<T> stage(std::size_t number) const noexcept = 0;

    /// The node's parent changes, and a bridge means nothing under another.
    virtual void cut() noexcept = 0;

protected:
    ~Bridge() = default;
};

/// Points at one node of some storage, or at none, and is passed by value. `frame()` is the world frame, up
/// to date. `bridge()` may be null.
///
/// The setters also need `set_position(v)`, `set_rotation(unit)`, `set_scale(v)` and `set_local(local)`,
/// which store without a check and mark the subtree.
template <class V>
concept NodeView = requires(const V node) {
    static_cast<bool>(node);
    { node.parent() } -> std::same_as<V>;
    { node.local() } -> std::same_as<Local<typename V::value_type, typename V::axes_type>>;
    { node.frame() } -> std::same_as<Frame<typename V::value_type>>;
    { node.inherit() } -> std::same_as<Inherit>;
    { node.bridge() } -> std::convertible_to<const Bridge<typename V::value_type>*>;
};

template <class V>
using ScalarOf = typename V::value_type;
template <class V>
using AxesOf = typename V::axes_type;
template <class V>
using Vec3Of = Vec3<ScalarOf<V>>;
template <class V>
using QuatOf = Quat<ScalarOf<V>>;
template <class V>
using Mat3Of = Mat3<ScalarOf<V>>;
template <class V>
using Mat4Of = Mat4<ScalarOf<V>>;
template <class V>
using FrameOf = Frame<ScalarOf<V>>;
template <class V>
using BasisOf = Basis<ScalarOf<V>, AxesOf<V>>;
template <class V>
using LocalOf = Local<ScalarOf<V>, AxesOf<V>>;
template <class V>
using InverseOf = InverseFrame<ScalarOf<V>, AxesOf<V>>;

}  // namespace sloth::detail
