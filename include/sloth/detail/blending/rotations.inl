// Quaternion maths on a rotation in each lane. Included once per compiler target.

/// The rotations at unit length, or zero if they have none.
template <class V>
SLOTH_DETAIL_INLINE Four<V> normalised(const Four<V>& q) noexcept {
    constexpr auto tiny = (std::numeric_limits<typename V::value_type>::min)();
    return q * Four<V>::splat(V::splat(1) / q.dot(q, tiny).sqrt());
}

/// The same, but those of no `weight` stay as they are.
template <class V>
SLOTH_DETAIL_INLINE Four<V> normalised(const Four<V>& q, V weight) noexcept {
    const V one = V::splat(1), square = q.dot(q);
    return q * Four<V>::splat(one / V::splat(0).if_less(square * weight, square, one).sqrt());
}

/// sum + q * weight, with each rotation of `q` on the side of that of `side`.
template <class V>
SLOTH_DETAIL_INLINE Four<V> add_aligned(const Four<V>& sum, const Four<V>& q, V weight,
                                        const Four<V>& side) noexcept {
    return sum.plus(q, Four<V>::splat(weight.flipped_by(q.dot(side))));
}

/// The product of the rotations, as GLM's a * b.
template <class V>
SLOTH_DETAIL_INLINE Four<V> product(const Four<V>& a, const Four<V>& b) noexcept {
    return {(a.w * b.x).plus(a.x, b.w).plus(a.y, b.z).minus(a.z, b.y),
            (a.w * b.y).plus(a.y, b.w).plus(a.z, b.x).minus(a.x, b.z),
            (a.w * b.z).plus(a.z, b.w).plus(a.x, b.y).minus(a.y, b.x),
            (a.w * b.w).minus(a.x, b.x).minus(a.y, b.y).minus(a.z, b.z)};
}

/// The rotations a share `t` of the short way from `a` to `b`, for t from 0 to 1. Not yet normalised, but
/// exactly `a` at 0.
///
/// Seen from the middle of an arc with cosine d, the point at u = 2t - 1 lies over the point u * c / f of the
/// chord, where c = 1 + d, s = 1 - d * d and f = c + (1 - u * u) s / (3c + (4 - u * u) s / (5c + ...)).
/// This is the continued fraction of tan(u * x) / tan(x). Kept as one quotient, it needs no division.
template <class V, std::size_t... I>
SLOTH_DETAIL_INLINE Four<V> along_arc(const Four<V>& a, const Four<V>& b, V t,
                                      std::index_sequence<I...>) noexcept {
    using T = typename V::value_type;
    constexpr T terms = sizeof...(I);
    const V zero = V::splat(0), one = V::splat(1), dot = a.dot(b), d = dot.flipped_by(dot);
    const V c = one + d, s = one.minus(dot, dot), u = t + t - one;

    // The rest of the fraction is taken at its limit for d = 0, where it converges slowest: (1 + sqrt 2) / 2.
    V over = V::splat(T(1.207) * (2 * terms + 1)).plus(d, V::splat(T(0.793) * (2 * terms + 1))), under = one;
    V next;
    ((next = (V::splat((terms - I) * (terms - I)).minus(u, u) * s * under)
                 .plus(c * V::splat(2 * (terms - I) - 1), over),
      under = over, over = next),
     ...);

    const V offset = u * c * under;
    return (a * Four<V>::splat(zero.if_less(t, over - offset, one)))
        .plus(b, Four<V>::splat(zero.if_less(t, over + offset, zero).flipped_by(dot)));
}

/// With enough terms for an error of 1e-6 in float, and of a rounding in double.
template <class V>
SLOTH_DETAIL_INLINE Four<V> along_arc(const Four<V>& a, const Four<V>& b, V t) noexcept {
    constexpr std::size_t terms = std::is_same_v<typename V::value_type, float> ? 4 : 17;
    return along_arc(a, b, t, std::make_index_sequence<terms>{});
}
