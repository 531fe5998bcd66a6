// As many joints at once as a vector V has lanes. Included once per compiler target.

/// Four vectors: one part of each joint, a quad to a joint. Or, transposed, the x, y, z and w of each
/// rotation.
template <class V>
struct Four {
    V x, y, z, w;

    SLOTH_DETAIL_INLINE static Four splat(V v) noexcept { return {v, v, v, v}; }

    /// Each joint's lane of `v`, spread over its quad.
    SLOTH_DETAIL_INLINE static Four spread(V v) noexcept {
        return {lane<0>(v), lane<1>(v), lane<2>(v), lane<3>(v)};
    }

    SLOTH_DETAIL_INLINE Four transposed() const noexcept {
        const V a = x.zip_low(z), b = y.zip_low(w), c = x.zip_high(z), d = y.zip_high(w);
        return {a.zip_low(b), a.zip_high(b), c.zip_low(d), c.zip_high(d)};
    }

    SLOTH_DETAIL_INLINE Four operator*(const Four& b) const noexcept {
        return {x * b.x, y * b.y, z * b.z, w * b.w};
    }
    SLOTH_DETAIL_INLINE Four plus(const Four& a, const Four& b) const noexcept {
        return {x.plus(a.x, b.x), y.plus(a.y, b.y), z.plus(a.z, b.z), w.plus(a.w, b.w)};
    }
    SLOTH_DETAIL_INLINE V dot(const Four& b) const noexcept {
        return (x * b.x).plus(y, b.y) + (z * b.z).plus(w, b.w);
    }
};

/// The joints from `first` on. A group that the array does not fill repeats the last joint in its spare
/// lanes.
template <class V, class T = typename V::value_type>
struct Group {
    using Layout = TrsLayout<T>;
    static constexpr std::size_t width = std::size_t{4} * V::quads;
    std::size_t first, size = width;

    SLOTH_DETAIL_INLINE std::size_t joint(std::size_t place) const noexcept {
        return first + (place < size ? place : size - 1);
    }

    SLOTH_DETAIL_INLINE V load(const T* values) const noexcept {
        if (size == width) return V::load(values + first);
        T padded[width];
        for (std::size_t place = 0; place < width; ++place) padded[place] = values[joint(place)];
        return V::load(padded);
    }

    SLOTH_DETAIL_INLINE V weights(T weight, const T* mask) const noexcept {
        return mask ? V::splat(weight) * load(mask) : V::splat(weight);
    }

    /// The quads of the positions and of the scales each have one lane that is not theirs.
    SLOTH_DETAIL_INLINE Four<V> positions(const Trs<T>* from) const noexcept {
        return load(from, Layout::position);
    }
    SLOTH_DETAIL_INLINE Four<V> scales(const Trs<T>* from) const noexcept {
        return load(from, Layout::last_quad);
    }
    SLOTH_DETAIL_INLINE Four<V> rotations(const Trs<T>* from) const noexcept {
        const Four<V> q = load(from, Layout::rotation).transposed();
        return Layout::w_first ? Four<V>{q.y, q.z, q.w, q.x} : q;
    }

    SLOTH_DETAIL_INLINE void store(const Four<V>& position, const Four<V>& q, const Four<V>& scale,
                                   Trs<T>* to) const noexcept {
        store(position, to, Layout::position);
        store(scale, to, Layout::last_quad);
        // Last, since the spare lanes of the other two lie in the rotation.
        store((Layout::w_first ? Four<V>{q.w, q.x, q.y, q.z} : q).transposed(), to, Layout::rotation);
    }

private:
    SLOTH_DETAIL_INLINE V load(const Trs<T>* from, std::size_t place, std::size_t offset) const noexcept {
        const T* const at[] = {Layout::scalars(from[joint(place)]),
                               Layout::scalars(from[joint(place + width - 4)])};
        return gather<V>(at, offset);
    }
    SLOTH_DETAIL_INLINE Four<V> load(const Trs<T>* from, std::size_t offset) const noexcept {
        return {load(from, 0, offset), load(from, 1, offset), load(from, 2, offset), load(from, 3, offset)};
    }
    SLOTH_DETAIL_INLINE void store(V v, Trs<T>* to, std::size_t place, std::size_t offset) const noexcept {
        T* const at[] = {Layout::scalars(to[joint(place)]), Layout::scalars(to[joint(place + width - 4)])};
        scatter(v, at, offset);
    }
    SLOTH_DETAIL_INLINE void store(const Four<V>& part, Trs<T>* to, std::size_t offset) const noexcept {
        store(part.x, to, 0, offset);
        store(part.y, to, 1, offset);
        store(part.z, to, 2, offset);
        store(part.w, to, 3, offset);
    }
};

/// `v`, with its sign reversed where `sign` is negative.
template <class V>
SLOTH_DETAIL_INLINE V signed_by(V sign, V v) noexcept {
    return sign.if_less(V::splat(0), V::splat(0) - v, v);
}

/// The rotations at unit length. Those of no length, or of no `weight`, stay as they are.
template <class V>
SLOTH_DETAIL_INLINE Four<V> normalised(const Four<V>& q, V weight) noexcept {
    const V one = V::splat(1), square = q.dot(q);
    return q * Four<V>::splat(one / V::splat(0).if_less(square * weight, square, one).sqrt());
}

/// The product of the rotations, as GLM's a * b.
template <class V>
SLOTH_DETAIL_INLINE Four<V> product(const Four<V>& a, const Four<V>& b) noexcept {
    return {(a.w * b.x).plus(a.x, b.w).plus(a.y, b.z).minus(a.z, b.y),
            (a.w * b.y).plus(a.y, b.w).plus(a.z, b.x).minus(a.x, b.z),
            (a.w * b.z).plus(a.z, b.w).plus(a.x, b.y).minus(a.y, b.x),
            (a.w * b.w).minus(a.x, b.x).minus(a.y, b.y).minus(a.z, b.z)};
}

/// Terms N to 1 of the fraction below, whose later terms come to `over` / `under`. Returns its reciprocal.
template <int N, class V>
SLOTH_DETAIL_INLINE V continued_fraction(V y, V uuy, V over, V under) noexcept {
    if constexpr (N == 0) {
        return under / over;
    } else {
        const V next = (over * V::splat(2 * N - 1)).plus(y * V::splat(N * N) - uuy, under);
        return continued_fraction<N - 1>(y, uuy, next, over);
    }
}

/// The rotations a share `t` of the short way from `a` to `b`, for t from 0 to 1. Not yet normalised.
///
/// Seen from the middle of an arc of 2h, the point at u = 2t - 1 lies over tan(uh) / tan(h) on the chord.
/// With y = tan(h)^2, that is u / (1 + (1 - u^2) y / (3 + (4 - u^2) y / (5 + ...))), which needs no
/// trigonometry.
template <class V>
SLOTH_DETAIL_INLINE Four<V> along_arc(const Four<V>& a, const Four<V>& b, V t) noexcept {
    using T = typename V::value_type;
    // These leave an error of 1e-6 and of a rounding.
    constexpr int terms = sizeof(T) == sizeof(float) ? 4 : 17;
    const V one = V::splat(1), dot = a.dot(b), cosine = signed_by(dot, dot);
    const V y = (one - cosine) / (one + cosine), u = t + t - one;
    // At y = 1, where it converges slowest, the rest tends to (1 + sqrt 2) / 2 times its first number.
    const V rest = V::splat(2 * terms + 1).plus(y, V::splat(T(0.207) * (2 * terms + 1)));
    const V half = V::splat(T(0.5));
    const V share = half.plus(half * u, continued_fraction<terms>(y, u * u * y, rest, one));
    // A fused multiply leaves the fraction a rounding away from 1 at the ends.
    const V exact = V::splat(0).if_less(t.minus(t, t), share, t);
    return (a * Four<V>::splat(one - exact)).plus(b, Four<V>::splat(signed_by(dot, exact)));
}
