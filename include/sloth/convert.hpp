#pragma once

// Converts values from one axis convention to another, so that right stays right, up stays up and forward
// stays forward. Components are only reordered and negated, so nothing is rounded.

#include "detail/requirements.hpp"

#include <initializer_list>
#include <utility>

#include "detail/maths/vectors.hpp"
#include "trs.hpp"

namespace sloth {

/// Converts a position or a direction. Do not use this for a scale, whose signs must not change: convert a
/// scale as part of a `Trs`.
template <AxisConvention From, AxisConvention To, Scalar T>
glm::vec<3, T> convert(const glm::vec<3, T>& v) noexcept {
    glm::vec<3, T> out(T(0));
    for (const auto& [from, to] :
         {std::pair{From::right, To::right}, {From::up, To::up}, {From::forward, To::forward}})
        out[detail::index_of(to)] =
            v[detail::index_of(from)] * T(detail::sign_of(from) * detail::sign_of(to));
    return out;
}

/// Converts a rotation. If the handedness changes, the angle about the converted axis changes sign, so the
/// result is the same physical rotation.
template <AxisConvention From, AxisConvention To, Scalar T>
glm::qua<T> convert(const glm::qua<T>& q) noexcept {
    using vec3 = glm::vec<3, T>;
    const auto axis = [](Axis which) { return convert<From, To>(detail::axis_vector<T>(which)); };
    const T handedness = glm::dot(glm::cross(axis(Axis::x), axis(Axis::y)), axis(Axis::z));
    return {q.w, convert<From, To>(vec3(q.x, q.y, q.z)) * handedness};
}

/// Converts a position, a rotation and a scale. The components of the scale are reordered but keep their
/// signs.
template <AxisConvention From, AxisConvention To, Scalar T>
Trs<T> convert(const Trs<T>& trs) noexcept {
    return {convert<From, To>(trs.position), convert<From, To>(trs.rotation),
            convert<From, To>(trs.scale) * convert<From, To>(glm::vec<3, T>(T(1)))};
}

/// Converts a matrix. The result transforms converted points in the way that `m` transforms the original
/// points.
template <AxisConvention From, AxisConvention To, Scalar T>
glm::mat<4, 4, T> convert(glm::mat<4, 4, T> m) noexcept {
    for (int side = 0; side < 2; ++side) {
        for (glm::length_t i = 0; i < 4; ++i) m[i] = {convert<From, To>(glm::vec<3, T>(m[i])), m[i].w};
        m = glm::transpose(m);
    }
    return m;
}

}  // namespace sloth
