#pragma once

#include "../../fwd.hpp"

namespace sloth::detail {

template <Scalar T, AxisConvention Axes>
struct NodeCore;

/// How the rest of the library gets from a `Transform` to its private base and back.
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
    template <Scalar T, AxisConvention Axes>
    static const Transform<T, Axes>& node(const NodeCore<T, Axes>& from) noexcept {
        return static_cast<const Transform<T, Axes>&>(from);
    }
};

}  // namespace sloth::detail
