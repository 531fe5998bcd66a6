#pragma once

// Axis-aligned boxes, for culling.

#include <limits>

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

/// The box around some moved ones.
template <Scalar T>
class BoundsSum {
public:
    /// Each column of the matrix moves the ends by its product with the box's near or far side, whichever is
    /// less or more. Unlike a centre and an extent, that loses no digits of either end.
    SLOTH_DETAIL_INLINE void add(const glm::mat<4, 4, T>& matrix, const Aabb<T>& box) noexcept {
        if (box.is_empty()) return;
        using baseline::lane;
        // The quad that ends the box holds its `max` from this lane on.
        constexpr int x = 4 - static_cast<int>(sizeof box.max / sizeof(T));
        const T* const scalars = reinterpret_cast<const T*>(&box);
        // An infinite side would give NaN beside a zero of the matrix.
        const V from = V::load(scalars).greater(V::splat(-limit));
        const V to = V::load(scalars + sizeof box / sizeof(T) - 4).lesser(V::splat(limit));

        const auto m = baseline::Columns<V>::repeated(reinterpret_cast<const T*>(&matrix));
        const V x0 = m.x * lane<0>(from), y0 = m.y * lane<1>(from), z0 = m.z * lane<2>(from);
        const V x1 = m.x * lane<x>(to), y1 = m.y * lane<x + 1>(to), z1 = m.z * lane<x + 2>(to);
        low_ = low_.lesser(m.origin + (x0.lesser(x1) + y0.lesser(y1) + z0.lesser(z1)));
        high_ = high_.greater(m.origin + (x0.greater(x1) + y0.greater(y1) + z0.greater(z1)));
    }

    Aabb<T> box() const noexcept {
        T low[4], high[4];
        low_.store(low);
        high_.store(high);
        return {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
    }

private:
    using V = Quad<T>;
    static constexpr T limit = (std::numeric_limits<T>::max)();
    V low_ = V::splat(limit), high_ = V::splat(-limit);
};

}  // namespace detail

/// The tightest box around `box` once the affine `matrix` has moved it. An empty box stays empty. The result
/// has the precision of the matrix, so a world in double can keep its meshes' boxes in float.
template <Scalar T, Scalar BoxScalar = T>
Aabb<T> transform_aabb(const glm::mat<4, 4, T>& matrix, const Aabb<BoxScalar>& box) noexcept {
    if (box.is_empty()) return {};
    detail::BoundsSum<T> sum;
    sum.add(matrix, {glm::vec<3, T>(box.min), glm::vec<3, T>(box.max)});
    return sum.box();
}

}  // namespace sloth
