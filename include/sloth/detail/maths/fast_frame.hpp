#pragma once

// The fast paths of the world getters and setters, in four-lane vectors. A `UniformFrame` only turns, moves
// and scales uniformly; a `FastFrame` may also be stretched, mirrored and somewhat sheared. Each has a test
// that a frame must pass, and then agrees with the general decomposition to rounding.

#include <cstddef>

#include "../simd/baseline.hpp"
#include "decomposition.hpp"

namespace sloth::detail {

template <Scalar T>
inline constexpr T identity_matrix[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

/// A frame where its storage keeps it. It holds until the next write.
template <Scalar T>
struct FrameRef {
    const T* matrix = identity_matrix<T>;
    Signs signs{};

    SLOTH_DETAIL_INLINE Quad<T> column(glm::length_t index) const noexcept {
        return Quad<T>::load(matrix + 4 * static_cast<std::size_t>(index));
    }
    SLOTH_DETAIL_INLINE Vec3<T> origin() const noexcept { return {matrix[12], matrix[13], matrix[14]}; }

    bool has_axes_of(FrameRef other) const noexcept {
        for (int i = 0; i < 11; ++i)
            if (matrix[i] != other.matrix[i]) return false;
        return signs.bits == other.signs.bits;
    }
};

/// Vectors of three in a `Quad`, whose last lane is zero.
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

/// Of all four lanes, in each.
template <class Q>
SLOTH_DETAIL_INLINE Q sum(Q v) noexcept {
    const Q pairs = v + v.template shuffle<2, 3, 0, 1>();
    return pairs + pairs.template shuffle<1, 0, 3, 2>();
}

/// The sum of each, in a lane of its own.
template <class Q>
SLOTH_DETAIL_INLINE Q sums(Q a, Q b, Q c, Q d) noexcept {
    const Q ac = a.zip_low(c) + a.zip_high(c), bd = b.zip_low(d) + b.zip_high(d);
    return ac.zip_low(bd) + ac.zip_high(bd);
}

template <class Q>
SLOTH_DETAIL_INLINE Q normalised(Q v) noexcept {
    return v / sum(v * v).sqrt();
}

/// The matrix with these columns, times `v`.
template <class Q>
SLOTH_DETAIL_INLINE Q combine(Q x, Q y, Q z, Q v) noexcept {
    return x * baseline::lane<0>(v) + y * baseline::lane<1>(v) + z * baseline::lane<2>(v);
}

/// conjugate(p) * q.
template <class Q>
SLOTH_DETAIL_INLINE Q relative_rotation(Q p, Q q) noexcept {
    const Q i = q.template shuffle<3, 2, 1, 0>() * Q::of(-1, 1, -1, 1);
    const Q j = q.template shuffle<2, 3, 0, 1>() * Q::of(-1, -1, 1, 1);
    const Q k = q.template shuffle<1, 0, 3, 2>() * Q::of(1, -1, -1, 1);
    return (i * baseline::lane<0>(p) + j * baseline::lane<1>(p)) +
           (k * baseline::lane<2>(p) + q * baseline::lane<3>(p));
}

/// The quaternion of the rotation with the columns m / scale, at a length of 2 to 4 times that scale.
template <class Q, class T = typename Q::value_type>
SLOTH_DETAIL_INLINE Q scaled_quat(const Q (&m)[3], Q scale) noexcept {
    // These add up to 4w * (x, y, z, w). Where w is small, negating two columns gives the same for the
    // rotation that differs by a half turn, which a shuffle undoes.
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

/// The rotation whose forward column is along `forward`, and for which forward x up is along `normal`. The
/// two are perpendicular, and the product of their lengths lies within 1e-15 to 1e18. The result is 2 to 4
/// times that long.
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

/// Whether no lane differs by more than the square root of `limit`.
template <class Q>
SLOTH_DETAIL_INLINE bool is_close(Q a, Q b, Q limit) noexcept {
    return ((a - b) * (a - b)).all_at_most(limit);
}

}  // namespace quad

/// Whether no part of two unit quaternions differs by more than `tolerance`, up to their sign.
template <Scalar T>
SLOTH_DETAIL_INLINE bool is_same_rotation(const Quat<T>& a, const Quat<T>& b, T tolerance) noexcept {
    const Quad<T> p = quad::of(a), q = quad::of(b);
    return quad::is_close(p.flipped_by(quad::sum(p * q)), q, Quad<T>::splat(tolerance * tolerance));
}

/// Its answers hold only for a frame that has passed `is_uniform`.
template <Scalar T>
class UniformFrame {
    using Q = Quad<T>;

public:
    SLOTH_DETAIL_INLINE explicit UniformFrame(FrameRef<T> frame) noexcept
        : signs_(frame.signs),
          m_{frame.column(0), frame.column(1), frame.column(2)},
          origin_(frame.column(3)),
          squares_(m_[0] * m_[0] + m_[1] * m_[1] + m_[2] * m_[2]) {}

    /// Whether the frame is finite, has no negative scale, and its axes are perpendicular and equally long to
    /// rounding, within about 1e-6 to 1e6.
    SLOTH_DETAIL_INLINE bool is_uniform() const noexcept {
        // That holds for the columns if it does for the rows, which need no transposing.
        const Q dots = (m_[0] * quad::yzx(m_[0]) + m_[1] * quad::yzx(m_[1])) +
                       (m_[2] * quad::yzx(m_[2]) + origin_ * Q::splat(0));
        const Q gaps = squares_ - quad::yzx(squares_);
        constexpr T tolerance = 4 * rounding<T> * rounding<T>, least = tolerance * T(1e-24),
                    fade = tolerance * T(1e-12);
        const Q error = dots * dots + (gaps * gaps + Q::of(least, least, least, 0));
        const Q allowed = Q::of(tolerance, tolerance, tolerance, 0) - squares_ * Q::of(fade, fade, fade, 0);
        return signs_.bits == 0 && error.all_at_most(squares_ * squares_ * allowed);
    }

    SLOTH_DETAIL_INLINE T scale() const noexcept { return quad::first(squares_.sqrt()); }

    /// At a length of 2 to 4 times the scale.
    SLOTH_DETAIL_INLINE Q scaled_rotation() const noexcept {
        return quad::scaled_quat(m_, baseline::lane<0>(squares_).sqrt());
    }

    SLOTH_DETAIL_INLINE Q origin() const noexcept { return origin_; }

    /// Whether the local position `found`, which was worked out from `world`, may differ from `present` only
    /// by rounding. Far from the world's origin, a world position has much more of that than a local one.
    SLOTH_DETAIL_INLINE bool may_be_rounding(Q found, Q present, Q world) const noexcept {
        const Q step = found - present, scale = baseline::lane<0>(squares_);
        const Q size = quad::sum(world * world + present * present * scale * Q::splat(1024));
        return (step * step * scale).all_at_most(size * Q::splat(rounding<T> * rounding<T>));
    }

    /// By Cramer's rule. The transpose would be off by the whole tolerance, which shows at a distance.
    SLOTH_DETAIL_INLINE Q inverse_vector(Q world) const noexcept {
        const Q parts = volumes(world);
        return parts * Q::of(1, 1, -1, 0) / baseline::lane<3>(parts);
    }

    /// Whether that is accurate for the frame. This asks less than `is_uniform`, and costs less: the frame
    /// may be mirrored, or stretched a few times. It takes the vector so that the two share their work.
    SLOTH_DETAIL_INLINE bool can_invert(Q world) const noexcept {
        const T size = quad::first(quad::sum(squares_ + origin_ * Q::splat(0)));
        if (signs_.has_zero() || !is_at_most(size, T(1e11))) return false;
        const T volume = quad::first(baseline::lane<3>(volumes(world)));
        return size * size * size + T(1e-30) < 1024 * volume * volume;
    }
    SLOTH_DETAIL_INLINE Q inverse_point(Q world) const noexcept { return inverse_vector(world - origin_); }

private:
    /// Returns Cramer's four determinants: det[v,y,z], det[x,v,z], -det[x,y,v] and det[x,y,z].
    SLOTH_DETAIL_INLINE Q volumes(Q v) const noexcept {
        const Q yz = quad::cross(m_[1], m_[2]), xv = quad::cross(m_[0], v);
        return quad::sums(v * yz, m_[2] * xv, m_[1] * xv, m_[0] * yz);
    }

    Signs signs_;
    Q m_[3], origin_, squares_;
};

/// Its answers hold only for a frame that has passed `is_well_conditioned`.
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

    /// Whether cofactors are accurate for the frame, and no ancestor can be singular. That holds if it is
    /// finite, its axes are 1e-5 to 1e6 long, they span a volume above 1/64 once each is brought to length 1,
    /// and the frame is not squashed by more than about 8,000 to 1.
    SLOTH_DETAIL_INLINE bool is_well_conditioned() const noexcept {
        if (frame_.signs.has_zero() || !squared_lengths_.all_at_most(Q::splat(T(1e12)))) return false;
        // Each lane gets the product of the three squared lengths, which over 4096 must not exceed the
        // squared determinant. It first adds a small share of its own length to the other two, so that an
        // axis which is far thinner than the longest counts as longer than it is, and fails the test.
        const Q own = squared_lengths_, share = own * Q::splat(T(0x1p-14));
        const Q product = own * Q::splat(T(0x1p-12)) *
                          ((quad::yzx(own) + share) * (own.template shuffle<2, 0, 1, 3>() + share));
        return product.all_at_most(determinant_ * determinant_) &&
               Q::of(T(1e-10), T(1e-10), T(1e-10), 0).all_at_most(own);
    }

    /// The same, with axes that are perpendicular to rounding, and signs that fit the determinant.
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

    /// The square of how far the rounding of a world position can move it in this frame. It allows for terms
    /// of that product which cancel under shear.
    SLOTH_DETAIL_INLINE T noise_of(const Vec3<T>& world) const noexcept {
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

    /// The local rotation of a child whose columns, as drawn, are to be as `quad::rotation_from` says.
    template <AxisConvention Axes>
    SLOTH_DETAIL_INLINE Q local_rotation(Q forward, Q normal) const noexcept {
        // A normal goes back through a matrix by its transpose.
        normal = quad::combine(rows_[0], rows_[1], rows_[2], normal).flipped_by(determinant_);
        return quad::normalised(quad::rotation_from<Axes>(solve(forward), normal));
    }

    /// The local rotation that gives a child this world rotation.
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
    /// Of the matrix of `q`, times half its squared length: an error in that length then turns nothing.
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
