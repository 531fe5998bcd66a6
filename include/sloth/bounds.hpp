#pragma once

// Axis-aligned bounding boxes, for culling.

#include "detail/requirements.hpp"

#include <cstddef>
#include <limits>
#include <span>

#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

#include "detail/simd/baseline.hpp"
#include "fwd.hpp"

namespace sloth {

/// The box from `min` to `max`. A default box is empty, with `min` at the largest value and `max` at the
/// lowest, so you can grow it around points with `glm::min` and `glm::max`.
template <Scalar T>
struct Aabb {
    glm::vec<3, T> min{(std::numeric_limits<T>::max)()};
    glm::vec<3, T> max{std::numeric_limits<T>::lowest()};

    /// A box that holds a single point is not empty.
    bool is_empty() const noexcept { return !(min.x <= max.x && min.y <= max.y && min.z <= max.z); }

    friend bool operator==(const Aabb&, const Aabb&) = default;
};

namespace detail {

/// Transforms each box by the matrix with the same index, and returns one box around all the results. Stops
/// at the end of the shorter array.
///
/// Each matrix column is multiplied by the box's minimum and by its maximum on that axis. The smaller product
/// is added to the result's minimum and the larger one to its maximum. Unlike the method with a centre and an
/// extent, this loses no precision at either end.
template <Scalar T>
Aabb<T> bounds_of(std::span<const glm::mat<4, 4, T>> matrices, std::span<const Aabb<T>> boxes) noexcept {
    using baseline::lane;
    using V = Quad<T>;
    // `max` is loaded as the last four scalars of the box, and its x is in this lane.
    constexpr int max_lane = 4 - static_cast<int>(sizeof(glm::vec<3, T>) / sizeof(T));
    const V highest = V::splat((std::numeric_limits<T>::max)()),
            lowest = V::splat(std::numeric_limits<T>::lowest());
    V low = highest, high = lowest;
    for (std::size_t i = 0; i < matrices.size() && i < boxes.size(); ++i) {
        if (boxes[i].is_empty()) continue;
        const T* const box = reinterpret_cast<const T*>(&boxes[i]);
        // Clamp infinite bounds, since infinity times a zero in the matrix would give NaN.
        const V box_min = V::load(box).greater(lowest),
                box_max = V::load(box + sizeof(Aabb<T>) / sizeof(T) - 4).lesser(highest);

        const auto m = baseline::Columns<V>::repeated(reinterpret_cast<const T*>(&matrices[i]));
        const V x0 = m.x * lane<0>(box_min), y0 = m.y * lane<1>(box_min), z0 = m.z * lane<2>(box_min);
        const V x1 = m.x * lane<max_lane>(box_max), y1 = m.y * lane<max_lane + 1>(box_max),
                z1 = m.z * lane<max_lane + 2>(box_max);
        low = low.lesser(m.origin + (x0.lesser(x1) + y0.lesser(y1) + z0.lesser(z1)));
        high = high.greater(m.origin + (x0.greater(x1) + y0.greater(y1) + z0.greater(z1)));
    }
    T ends[2][4];
    low.store(ends[0]);
    high.store(ends[1]);
    return {{ends[0][0], ends[0][1], ends[0][2]}, {ends[1][0], ends[1][1], ends[1][2]}};
}

}  // namespace detail

/// Returns the tightest axis-aligned box around `box` transformed by the affine `matrix`. An empty box stays
/// empty. The result has the precision of the matrix, so a double-precision world can keep its meshes' boxes
/// in float.
template <Scalar T, Scalar BoxScalar = T>
Aabb<T> transform_aabb(const glm::mat<4, 4, T>& matrix, const Aabb<BoxScalar>& box) noexcept {
    if (box.is_empty()) return {};
    const Aabb<T> converted{glm::vec<3, T>(box.min), glm::vec<3, T>(box.max)};
    return detail::bounds_of<T>({&matrix, 1}, {&converted, 1});
}

}  // namespace sloth
