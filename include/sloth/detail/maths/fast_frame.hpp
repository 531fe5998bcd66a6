#pragma once

// The SIMD fast paths of the world getters and setters. There are two:
// - `UniformFrame` handles a coordinate frame with only rotation, translation and uniform scale.
// - `FastFrame` also handles non-uniform scale, mirroring and moderate shear.
//
// Each class has a test that the frame must pass first. Its results then match the general `Decomposition` to
// within rounding.

#include <cstddef>

#include "../simd/baseline.hpp"
#include "decomposition.hpp"

namespace sloth::detail {

template <Scalar T>
inline constexpr T identity_matrix[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

/// A reference to a frame's matrix inside its storage, with a copy of its signs. Valid until the next write.
template <Scalar T>
struct FrameRef {
    const T* matrix = identity_matrix<T>;
    Signs signs{};

    SLOTH_DETAIL_INLINE Quad<T> column(glm::length_t index) const noexcept {
        return Quad<T>::load(matrix + 4 * static_cast<std::size_t>(index));
    }
    SLOTH_DETAIL_INLINE Vec3<T> origin() const noexcept { return {matrix[12], matrix[13], matrix[14]}; }

    /// Returns whether two frames have exactly the same axes and signs. Their origins may differ.
    bool has_axes_of(FrameRef other) const noexcept {
        for (int i = 0; i < 11; ++i)
            if (matrix[i] != other.matrix[i]) return false;
        return signs.bits == other.signs.bits;
    }
};

/// Vector and quaternion maths on a `Quad`. A 3D vector has zero in its last lane, and a quaternion is (x, y,
/// z, w).
namespace quad {

template <Scalar T>
SLOTH_DETAIL_INLINE Quad<T> of(const Vec3<T>& v) noexcept {
    return Quad<T>::of(v.x, v.y, v.z, 0);
}

template <Scalar T>
SLOTH_DETAIL_INLINE Quad<T> of(const Quat<T>& q) noexcept {
    return Quad<T>::of(q.x, q.y, q.z, q.w);
}

template <class Q, class T = typename Q::value_type>
SLOTH_DETAIL_INLINE T first(Q v) noexcept {
    T lanes[4];
    v.store(lanes);
    return lanes[0];
}

template <class Q, class T = typename Q::value_type>
SLOTH_DETAIL_INLINE Quat<T> to_quat(Q q) noexcept {
    T lanes[4];
    q.store(lanes);
    return make_quat(lanes[0], lanes[1], lanes[2], lanes[3]);
}

template <class Q, class T = typename Q::value_type>
SLOTH_DETAIL_INLINE Vec3<T> to_vec3(Q v) noexcept {
    T lanes[4];
    v.store(lanes);
    return {lanes[0], lanes[1], lanes[2]};
}

template <class Q>
SLOTH_DETAIL_INLINE Q yzx(Q v) noexcept {
    return v.template shuffle<1, 2, 0, 3>();
}

template <class Q>
SLOTH_DETAIL_INLINE Q cross(Q a, Q b) noexcept {
    return yzx(a * yzx(b) - yzx(a) * b);
}

/// Returns the sum of all four lanes, in every lane.
template <class Q>
SLOTH_DETAIL_INLINE Q sum(Q v) noexcept {
    const Q pairs = v + v.template shuffle<2, 3, 0, 1>();
    return pairs + pairs.template shuffle<1, 0, 3, 2>();
}

/// Returns (sum of a, sum of b, sum of c, sum of d).
template <class Q>
SLOTH_DETAIL_INLINE Q sums(Q a, Q b, Q c, Q d) noexcept {
    const Q ac = a.zip_low(c) + a.zip_high(c), bd = b.zip_low(d) + b.zip_high(d);
    return ac.zip_low(bd) + ac.zip_high(bd);
}

template <class Q>
SLOTH_DETAIL_INLINE Q normalised(Q v) noexcept {
    return v / sum(v * v).sqrt();
}

/// Multiplies `v` by the matrix whose columns are `x`, `y` and `z`.
template <class Q>
SLOTH_DETAIL_INLINE Q combine(Q x, Q y, Q z, Q v) noexcept {
    return x * baseline::lane<0>(v) + y * baseline::lane<1>(v) + z * baseline::lane<2>(v);
}

/// Returns the quaternion conjugate(p) * q.
template <class Q>
SLOTH_DETAIL_INLINE Q relative_rotation(Q p, Q q) noexcept {
    const Q i = q.template shuffle<3, 2, 1, 0>() * Q::of(-1, 1, -1, 1);
    const Q j = q.template shuffle<2, 3, 0, 1>() * Q::of(-1, -1, 1, 1);
    const Q k = q.template shuffle<1, 0, 3, 2>() * Q::of(1, -1, -1, 1);
    return (i * baseline::lane<0>(p) + j * baseline::lane<1>(p)) +
           (k * baseline::lane<2>(p) + q * baseline::lane<3>(p));
}

/// Converts the rotation matrix with the columns m / scale to a quaternion. The result is not normalised: its
/// length is between 2 and 4 times `scale`.
template <class Q, class T = typename Q::value_type>
SLOTH_DETAIL_INLINE Q scaled_quat(const Q (&m)[3], Q scale) noexcept {
    // a + b + c + d equals 4w * (x, y, z, w) times the scale, which is inaccurate if w is small. In that
    // case, negate two columns. This gives the quaternion of a rotation that differs by a half turn, and a
    // shuffle with sign changes undoes the half turn.
    const Q a = m[0].template shuffle<3, 2, 1, 0>() * Q::of(0, -1, 1, 1);
    const Q b = m[1].template shuffle<2, 3, 0, 1>() * Q::of(1, 0, -1, 1);
    const Q c = m[2].template shuffle<1, 0, 3, 2>() * Q::of(-1, 1, 0, 1);
    const Q d = scale * Q::of(0, 0, 0, 1);
    const T xx = first(m[0]), yy = first(baseline::lane<1>(m[1])), zz = first(baseline::lane<2>(m[2]));
    if (zz >= 0) {
        if (xx + yy >= 0) return (c + (a + b)) + d;
        return ((c - (a + b)) + d).template shuffle<1, 0, 3, 2>() * Q::of(1, -1, 1, -1);
    }
    if (xx >= yy) return ((a - (b + c)) + d).template shuffle<3, 2, 1, 0>() * Q::of(1, 1, -1, -1);
    return ((b - (a + c)) + d).template shuffle<2, 3, 0, 1>() * Q::of(-1, 1, 1, -1);
}

/// Returns the quaternion of the rotation whose forward column points along `forward`, and whose
/// cross(forward, up) points along `normal`. The two arguments must be perpendicular, and the product of
/// their lengths must be between 1e-15 and 1e18. The result is not normalised: its length is between 2 and 4
/// times that product.
template <AxisConvention Axes, class Q>
SLOTH_DETAIL_INLINE Q rotation_from(Q forward, Q normal) noexcept {
    constexpr int f = coordinate_of(Axes::forward), u = coordinate_of(Axes::up),
                  r = coordinate_of(Axes::right);
    const Q ff = forward * forward, nn = normal * normal, pairs = ff.zip_low(nn) + ff.zip_high(nn);
    const Q lengths = (pairs + pairs.template shuffle<2, 3, 0, 1>()).sqrt();
    Q m[3];
    m[f] = forward * baseline::lane<1>(lengths);
    m[r] = ((r + 1) % 3 == f ? normal : Q::splat(0) - normal) * baseline::lane<0>(lengths);
    m[u] = cross(normal, forward);
    return scaled_quat(m, lengths * lengths.template shuffle<1, 0, 3, 2>());
}

/// Returns whether the squared difference is at most `limit` in every lane.
template <class Q>
SLOTH_DETAIL_INLINE bool is_close(Q a, Q b, Q limit) noexcept {
    return ((a - b) * (a - b)).all_at_most(limit);
}

}  // namespace quad

/// Returns whether two unit quaternions differ by at most `tolerance` in every component, treating q and -q
/// as equal.
template <Scalar T>
SLOTH_DETAIL_INLINE bool is_same_rotation(const Quat<T>& a, const Quat<T>& b, T tolerance) noexcept {
    const Quad<T> p = quad::of(a), q = quad::of(b);
    return quad::is_close(p.flipped_by(quad::sum(p * q)), q, Quad<T>::splat(tolerance * tolerance));
}

/// The fast path for a frame with uniform scale. Its results are valid only if `is_uniform` returns true,
/// except that `inverse_vector` and `inverse_point` are also valid if `can_invert` does.
template <Scalar T>
class UniformFrame {
    using Q = Quad<T>;

public:
    SLOTH_DETAIL_INLINE explicit UniformFrame(FrameRef<T> frame) noexcept
        : signs_(frame.signs),
          m_{frame.column(0), frame.column(1), frame.column(2)},
          origin_(frame.column(3)),
          squares_(m_[0] * m_[0] + m_[1] * m_[1] + m_[2] * m_[2]) {}

    /// Returns whether the frame is finite, has no negative or zero scale, and has axes that are
    /// perpendicular and equally long to within rounding. The scale must also be between about 1e-6 and 1e6.
    SLOTH_DETAIL_INLINE bool is_uniform() const noexcept {
        // Test the rows, which needs no transpose. If the rows are perpendicular and equally long, so are the
        // columns. Multiplying the origin by 0 gives NaN if it is not finite, which fails the test.
        const Q dots = (m_[0] * quad::yzx(m_[0]) + m_[1] * quad::yzx(m_[1])) +
                       (m_[2] * quad::yzx(m_[2]) + origin_ * Q::splat(0));
        const Q gaps = squares_ - quad::yzx(squares_);
        // `lower_guard` makes a tiny scale fail the test, and `upper_guard` makes a huge scale fail.
        constexpr T tolerance = 4 * rounding<T> * rounding<T>, lower_guard = tolerance * T(1e-24),
                    upper_guard = tolerance * T(1e-12);
        const Q error = dots * dots + (gaps * gaps + Q::of(lower_guard, lower_guard, lower_guard, 0));
        const Q allowed = Q::of(tolerance, tolerance, tolerance, 0) -
                          squares_ * Q::of(upper_guard, upper_guard, upper_guard, 0);
        return signs_.bits == 0 && error.all_at_most(squares_ * squares_ * allowed);
    }

    SLOTH_DETAIL_INLINE T scale() const noexcept { return quad::first(squares_.sqrt()); }

    /// Returns the frame's rotation as a quaternion whose length is between 2 and 4 times the scale.
    SLOTH_DETAIL_INLINE Q scaled_rotation() const noexcept {
        return quad::scaled_quat(m_, baseline::lane<0>(squares_).sqrt());
    }

    SLOTH_DETAIL_INLINE Q origin() const noexcept { return origin_; }

    /// Returns whether the local position `computed`, which was derived from the world position `world`,
    /// might differ from `present` only by rounding. Far from the world's origin, a world position has a much
    /// larger rounding error than a local one.
    SLOTH_DETAIL_INLINE bool may_be_rounding(Q computed, Q present, Q world) const noexcept {
        const Q step = computed - present, scale = baseline::lane<0>(squares_);
        const Q size = quad::sum(world * world + present * present * scale * Q::splat(1024));
        return (step * step * scale).all_at_most(size * Q::splat(rounding<T> * rounding<T>));
    }

    /// Converts a world vector into this frame by Cramer's rule. Multiplying by the transpose would be off by
    /// as much as the tolerance of `is_uniform`, which is visible at long distances.
    SLOTH_DETAIL_INLINE Q inverse_vector(Q world) const noexcept {
        const Q parts = determinants(world);
        return parts * Q::of(1, 1, -1, 0) / baseline::lane<3>(parts);
    }

    /// Returns whether `inverse_vector` is accurate for this frame. The test is cheaper and less strict than
    /// `is_uniform`: the frame may be mirrored, or stretched by a small factor. It takes the vector only so
    /// that the compiler can share the determinants with `inverse_vector`.
    SLOTH_DETAIL_INLINE bool can_invert(Q world) const noexcept {
        const T size = quad::first(quad::sum(squares_ + origin_ * Q::splat(0)));
        if (signs_.has_zero() || !is_at_most(size, T(1e11))) return false;
        const T volume = quad::first(baseline::lane<3>(determinants(world)));
        return size * size * size + T(1e-30) < 1024 * volume * volume;
    }
    SLOTH_DETAIL_INLINE Q inverse_point(Q world) const noexcept { return inverse_vector(world - origin_); }

private:
    /// Returns Cramer's four determinants: det[v,y,z], det[x,v,z], -det[x,y,v] and det[x,y,z].
    SLOTH_DETAIL_INLINE Q determinants(Q v) const noexcept {
        const Q yz = quad::cross(m_[1], m_[2]), xv = quad::cross(m_[0], v);
        return quad::sums(v * yz, m_[2] * xv, m_[1] * xv, m_[0] * yz);
    }

    Signs signs_;
    Q m_[3], origin_, squares_;
};

/// The fast path for a frame with non-uniform scale, mirroring or moderate shear. Its results are valid only
/// if `is_well_conditioned` returns true.
template <Scalar T>
class FastFrame {
    using Q = Quad<T>;

public:
    SLOTH_DETAIL_INLINE explicit FastFrame(FrameRef<T> frame) noexcept : frame_(frame) {
        // The last lane of each row is zero, or NaN if the origin is not finite.
        const Q x = frame.column(0), y = frame.column(1), z = frame.column(2),
                w = frame.column(3) * Q::splat(0);
        const Q xz = x.zip_low(z), yw = y.zip_low(w);
        rows_[0] = xz.zip_low(yw);
        rows_[1] = xz.zip_high(yw);
        rows_[2] = x.zip_high(z).zip_low(y.zip_high(w));
        squared_lengths_ = rows_[0] * rows_[0] + rows_[1] * rows_[1] + rows_[2] * rows_[2];
        determinant_ = quad::sum(rows_[0] * quad::cross(rows_[1], rows_[2]));
    }

    /// Returns whether inverting the frame by cofactors is accurate, which also rules out a singular
    /// ancestor. All of these must hold:
    /// - The frame is finite.
    /// - Its axes are between 1e-5 and 1e6 long.
    /// - Its normalised axes span a volume above 1/64.
    /// - It is not squashed by more than about 8,000 to 1.
    SLOTH_DETAIL_INLINE bool is_well_conditioned() const noexcept {
        if (frame_.signs.has_zero() || !squared_lengths_.all_at_most(Q::splat(T(1e12)))) return false;
        // The squared determinant must be at least the product of the three squared lengths, divided by 4096.
        // Each lane computes that product after adding a small fraction of its own squared length to the
        // other two. In the lane of the longest axis, that inflates a much shorter axis, so a squashed frame
        // fails the test.
        const Q own = squared_lengths_, share = own * Q::splat(T(0x1p-14));
        const Q product = own * Q::splat(T(0x1p-12)) *
                          ((quad::yzx(own) + share) * (own.template shuffle<2, 0, 1, 3>() + share));
        return product.all_at_most(determinant_ * determinant_) &&
               Q::of(T(1e-10), T(1e-10), T(1e-10), 0).all_at_most(own);
    }

    /// Returns whether the frame is well conditioned, its axes are perpendicular to within rounding, and its
    /// signs agree with its determinant.
    SLOTH_DETAIL_INLINE bool is_unsheared() const noexcept {
        if (!is_well_conditioned() || determinant_.xyz_positive() == frame_.signs.mirrored()) return false;
        const Q dots =
            rows_[0] * quad::yzx(rows_[0]) + rows_[1] * quad::yzx(rows_[1]) + rows_[2] * quad::yzx(rows_[2]);
        constexpr T cosine = 2 * rounding<T>;
        return (dots * dots)
            .all_at_most(squared_lengths_ * quad::yzx(squared_lengths_) * Q::splat(cosine * cosine));
    }

    SLOTH_DETAIL_INLINE Vec3<T> scale() const noexcept {
        const Vec3<T> lengths = quad::to_vec3(squared_lengths_.sqrt());
        const Signs signs = frame_.signs;
        return signs.bits == 0 ? lengths : lengths * Vec3<T>(signs[0], signs[1], signs[2]);
    }

    template <AxisConvention Axes>
    SLOTH_DETAIL_INLINE Quat<T> rotation() const noexcept {
        Q forward = frame_.column(index_of(Axes::forward)), up = frame_.column(index_of(Axes::up));
        if (frame_.signs.bits != 0) [[unlikely]] {
            forward = forward * Q::splat(T(frame_.signs[index_of(Axes::forward)]));
            up = up * Q::splat(T(frame_.signs[index_of(Axes::up)]));
        }
        return quad::to_quat(quad::normalised(quad::rotation_from<Axes>(forward, quad::cross(forward, up))));
    }

    SLOTH_DETAIL_INLINE Vec3<T> inverse_vector(const Vec3<T>& world) const noexcept {
        return quad::to_vec3(solve(quad::of(world)));
    }
    SLOTH_DETAIL_INLINE Vec3<T> inverse_point(const Vec3<T>& world) const noexcept {
        return inverse_vector(world - frame_.origin());
    }

    /// Returns the squared distance, in this frame's space, by which rounding can displace the world position
    /// `world`. The bound allows for shear, under which large terms of matrix * position cancel.
    SLOTH_DETAIL_INLINE T squared_rounding_error(const Vec3<T>& world) const noexcept {
        const Q point = quad::of(world), origin = frame_.column(3) * Q::of(1, 1, 1, 0);
        const Q columns = inverse_column(0) * inverse_column(0) + inverse_column(1) * inverse_column(1) +
                          inverse_column(2) * inverse_column(2);
        const Q offset = point - origin, size = point * point + offset * offset * Q::splat(4096);
        return quad::first(quad::sum(columns) * quad::sum(size)) * (rounding<T> * rounding<T>);
    }

    SLOTH_DETAIL_INLINE Mat3<T> inverse() const noexcept {
        return {quad::to_vec3(inverse_column(0)), quad::to_vec3(inverse_column(1)),
                quad::to_vec3(inverse_column(2))};
    }

    /// Returns the local rotation of a child whose world matrix should have its forward column along
    /// `forward`, and cross(forward, up) along `normal`. See `quad::rotation_from`.
    template <AxisConvention Axes>
    SLOTH_DETAIL_INLINE Q local_rotation(Q forward, Q normal) const noexcept {
        // A normal is converted from world to local space by the transpose, not by the inverse.
        normal = quad::combine(rows_[0], rows_[1], rows_[2], normal).flipped_by(determinant_);
        return quad::normalised(quad::rotation_from<Axes>(solve(forward), normal));
    }

    /// Returns the local rotation that gives a child of this frame the world rotation `world`.
    template <AxisConvention Axes>
    SLOTH_DETAIL_INLINE Quat<T> local_rotation(const Quat<T>& world) const noexcept {
        constexpr glm::length_t f = index_of(Axes::forward), u = index_of(Axes::up),
                                r = index_of(Axes::right);
        Vec3<T> forward = column_of<f>(world), normal = column_of<r>(world);
        if constexpr ((r + 1) % 3 != f) normal = -normal;
        if (frame_.signs.bits != 0) [[unlikely]] {
            forward *= T(frame_.signs[f]);
            normal *= T(frame_.signs[f] * frame_.signs[u]);
        }
        return quad::to_quat(local_rotation<Axes>(quad::of(forward), quad::of(normal)));
    }

private:
    /// Returns column I of the rotation matrix of `q`, multiplied by half the squared length of `q`. In this
    /// form, an error in the length of `q` does not change the column's direction.
    template <glm::length_t I>
    SLOTH_DETAIL_INLINE static Vec3<T> column_of(const Quat<T>& q) noexcept {
        constexpr glm::length_t j = (I + 1) % 3, k = (I + 2) % 3;
        const Vec3<T> v(q.x, q.y, q.z);
        Vec3<T> column;
        column[I] = ((q.w * q.w + v[I] * v[I]) - (v[j] * v[j] + v[k] * v[k])) / 2;
        column[j] = v[I] * v[j] + q.w * v[k];
        column[k] = v[I] * v[k] - q.w * v[j];
        return column;
    }

    SLOTH_DETAIL_INLINE Q inverse_column(int i) const noexcept {
        return quad::cross(rows_[(i + 1) % 3], rows_[(i + 2) % 3]) / determinant_;
    }
    SLOTH_DETAIL_INLINE Q solve(Q world) const noexcept {
        return quad::combine(inverse_column(0), inverse_column(1), inverse_column(2), world);
    }

    FrameRef<T> frame_;
    Q rows_[3], squared_lengths_, determinant_;
};

}  // namespace sloth::detail
