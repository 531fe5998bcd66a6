#pragma once

// Distances between values of either precision, and the node types that the tests run on.

#include "hooks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <doctest/doctest.h>
#include <sloth/transform.hpp>

template <>
struct doctest::StringMaker<sloth::Status> {
    static String convert(sloth::Status status) { return sloth::to_string(status); }
};

namespace test {

using glm::dmat3, glm::dmat4, glm::dquat, glm::dvec3, glm::dvec4;
using sloth::EulerOrder, sloth::EulerUnit, sloth::Inherit, sloth::Keep, sloth::Space, sloth::Status;

using Node = sloth::Transform<float>;
using BlenderDouble = sloth::Transform<double, sloth::RightHandedZUp>;
using UnrealFloat = sloth::Transform<float, sloth::LeftHandedZUp>;

/// Forward along each axis, and both hands and precisions. Each type adds seconds to every build.
#define EACH_NODE test::Node, test::BlenderDouble, test::UnrealFloat

inline constexpr EulerOrder euler_orders[] = {EulerOrder::xyz, EulerOrder::xzy, EulerOrder::yxz,
                                              EulerOrder::yzx, EulerOrder::zxy, EulerOrder::zyx};
inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr float infinity = std::numeric_limits<float>::infinity();

template <class N>
inline constexpr double epsilon = std::numeric_limits<typename N::value_type>::epsilon();

inline glm::quat wxyz(float w, float x, float y, float z) { return {w, glm::vec3(x, y, z)}; }
inline glm::quat turn(float degrees, const glm::vec3& axis) {
    return glm::angleAxis(glm::radians(degrees), axis);
}
inline glm::quat pitch(float degrees) { return turn(degrees, {1, 0, 0}); }
inline glm::quat yaw(float degrees) { return turn(degrees, {0, 1, 0}); }
inline glm::quat roll(float degrees) { return turn(degrees, {0, 0, 1}); }

/// The same quaternion in another precision.
template <class To, class From>
glm::qua<To> cast(const glm::qua<From>& q) {
    return {static_cast<To>(q.w), glm::vec<3, To>(q.x, q.y, q.z)};
}

// Each `gap` is NaN if a value is, and so fails any `<`.

template <class T>
double gap(const glm::vec<3, T>& actual, const dvec3& expected) {
    return glm::distance(dvec3(actual), expected);
}

/// Up to sign.
template <class T, class U>
double gap(const glm::qua<T>& actual, const glm::qua<U>& expected) {
    const dvec4 a(actual.x, actual.y, actual.z, actual.w), b(expected.x, expected.y, expected.z, expected.w);
    return glm::distance(a, glm::dot(a, b) < 0 ? -b : b);
}

template <glm::length_t N, class T, class U>
double gap(const glm::mat<N, N, T>& actual, const glm::mat<N, N, U>& expected) {
    double sum = 0;
    for (glm::length_t column = 0; column < N; ++column)
        for (glm::length_t row = 0; row < N; ++row)
            sum += std::pow(double{actual[column][row]} - double{expected[column][row]}, 2);
    return std::sqrt(sum);
}

inline double norm(const dmat3& m) { return gap(m, dmat3(0)); }

/// T * R * S, by GLM.
template <class T>
dmat4 matrix_of(const sloth::Trs<T>& trs) {
    dmat4 m = glm::mat4_cast(glm::normalize(cast<double>(trs.rotation)));
    for (int i = 0; i < 3; ++i) m[i] *= double{trs.scale[i]};
    m[3] = dvec4(dvec3(trs.position), 1);
    return m;
}

template <class Range>
auto addresses(const Range& range) {
    std::vector<const std::remove_cvref_t<decltype(*range.begin())>*> found;
    for (const auto& node : range) found.push_back(&node);
    return found;
}

using Addresses = std::vector<const Node*>;

template <class N, class... Rest>
std::vector<const N*> these(const N& first, const Rest&... rest) {
    return {&first, &rest...};
}

/// Links the nodes so that each is the child of the one before.
template <class Nodes>
void chain(Nodes& nodes) {
    for (std::size_t i = 1; i < std::size(nodes); ++i) nodes[i - 1].add_child(nodes[i]);
}

}  // namespace test
