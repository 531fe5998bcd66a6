#pragma once

// From one convention of axes to another: right stays right, up stays up, and forward stays forward.
// Components only change places and signs, so nothing is rounded.

#include "detail/requirements.hpp"

#include <initializer_list>
#include <utility>

#include "detail/maths/vectors.hpp"
#include "trs.hpp"

namespace sloth {

/// A position or a direction. A scale has no direction: convert it as part of a `Trs`.
template <AxisConvention From, AxisConvention To, Scalar T>
glm::vec<3, T> convert(const glm::vec<3, T>& v) noexcept {
    glm::vec<3, T> out(T(0));
    for (const auto& [from, to] :
         {std::pair{From::right, To::right}, {From::up, To::up}, {From::forward, To::forward}})
        out[detail::index_of(to)] =
            v[detail::index_of(from)] * T(detail::sign_of(from) * detail::sign_of(to));
    return out;
}

/// The same turn. It runs the other way round its axis if the handedness changes.
template <AxisConvention From, AxisConvention To, Scalar T>
glm::qua<T> convert(const glm::qua<T>& q) noexcept {
    using vec3 = glm::vec<3, T>;
    const auto axis = [](Axis which) { return convert<From, To>(detail::axis_vector<T>(which)); };
    const T handedness = glm::dot(glm::cross(axis(Axis::x), axis(Axis::y)), axis(Axis::z));
    return {q.w, convert<From, To>(vec3(q.x, q.y, q.z)) * handedness};
}

template <AxisConvention From, AxisConvention To, Scalar T>
Trs<T> convert(const Trs<T>& trs) noexcept {
    return {convert<From, To>(trs.position), convert<From, To>(trs.rotation),
            convert<From, To>(trs.scale) * convert<From, To>(glm::vec<3, T>(T(1)))};
}

/// The matrix that does to converted points what `m` does to the original ones.
template <AxisConvention From, AxisConvention To, Scalar T>
glm::mat<4, 4, T> convert(glm::mat<4, 4, T> m) noexcept {
    for (int side = 0; side < 2; ++side) {
        for (glm::length_t i = 0; i < 4; ++i) m[i] = {convert<From, To>(glm::vec<3, T>(m[i])), m[i].w};
        m = glm::transpose(m);
    }
    return m;
}

}  // namespace sloth
