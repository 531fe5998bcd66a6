#pragma once

// Axis-aligned boxes, for culling.

#include "detail/requirements.hpp"

#include <cstddef>
#include <limits>
#include <span>

#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

#include "detail/simd/baseline.hpp"
#include "fwd.hpp"

namespace sloth {

/// The points from `min` to `max`. Empty by default, in such a way that `glm::min` and `glm::max` grow it
/// around the first point.
template <Scalar T>
struct Aabb {
    glm::vec<3, T> min{(std::numeric_limits<T>::max)()};
    glm::vec<3, T> max{std::numeric_limits<T>::lowest()};

    /// A single point is not empty.
    bool is_empty() const noexcept { return !(min.x <= max.x && min.y <= max.y && min.z <= max.z); }

    friend bool operator==(const Aabb&, const Aabb&) = default;
};

namespace detail {

/// The box around each of `boxes` moved by its matrix, as far as both arrays go.
///
/// Each column of a matrix moves the ends by its product with the box's low or high side, whichever is less
/// or more. Unlike a centre and an extent, that loses no digits of either end.
template <Scalar T>
Aabb<T> bounds_of(std::span<const glm::mat<4, 4, T>> matrices, std::span<const Aabb<T>> boxes) noexcept {
    using baseline::lane;
    using V = Quad<T>;
    // The quad that ends a box holds its `max` from this lane on.
    constexpr int x = 4 - static_cast<int>(sizeof(glm::vec<3, T>) / sizeof(T));
    const V highest = V::splat((std::numeric_limits<T>::max)()),
            lowest = V::splat(std::numeric_limits<T>::lowest());
    V low = highest, high = lowest;
    for (std::size_t i = 0; i < matrices.size() && i < boxes.size(); ++i) {
        if (boxes[i].is_empty()) continue;
        const T* const box = reinterpret_cast<const T*>(&boxes[i]);
        // An infinite side would give NaN beside a zero of the matrix.
        const V from = V::load(box).greater(lowest),
                to = V::load(box + sizeof(Aabb<T>) / sizeof(T) - 4).lesser(highest);

        const auto m = baseline::Columns<V>::repeated(reinterpret_cast<const T*>(&matrices[i]));
        const V x0 = m.x * lane<0>(from), y0 = m.y * lane<1>(from), z0 = m.z * lane<2>(from);
        const V x1 = m.x * lane<x>(to), y1 = m.y * lane<x + 1>(to), z1 = m.z * lane<x + 2>(to);
        low = low.lesser(m.origin + (x0.lesser(x1) + y0.lesser(y1) + z0.lesser(z1)));
        high = high.greater(m.origin + (x0.greater(x1) + y0.greater(y1) + z0.greater(z1)));
    }
    T ends[2][4];
    low.store(ends[0]);
    high.store(ends[1]);
    return {{ends[0][0], ends[0][1], ends[0][2]}, {ends[1][0], ends[1][1], ends[1][2]}};
}

}  // namespace detail

/// The tightest box around `box` once the affine `matrix` has moved it. An empty box stays empty. The result
/// has the precision of the matrix, so a world in double can keep its meshes' boxes in float.
template <Scalar T, Scalar BoxScalar = T>
Aabb<T> transform_aabb(const glm::mat<4, 4, T>& matrix, const Aabb<BoxScalar>& box) noexcept {
    if (box.is_empty()) return {};
    const Aabb<T> same_box{glm::vec<3, T>(box.min), glm::vec<3, T>(box.max)};
    return detail::bounds_of<T>({&matrix, 1}, {&same_box, 1});
}

}  // namespace sloth
