// Included once per compiler target.

/// Four vectors: one part of each joint, a quad to a joint. Or, transposed, the x, y, z and w of each
/// rotation.
template <class V>
struct Four {
    static constexpr std::size_t width = std::size_t{4} * V::quads;
    V x, y, z, w;

    SLOTH_DETAIL_INLINE static Four splat(V v) noexcept { return {v, v, v, v}; }

    template <class T>
    SLOTH_DETAIL_INLINE static Four load(const T* from) noexcept {
        return {V::load(from), V::load(from + width), V::load(from + 2 * width), V::load(from + 3 * width)};
    }
    template <class T>
    SLOTH_DETAIL_INLINE void store(T* to) const noexcept {
        x.store(to);
        y.store(to + width);
        z.store(to + 2 * width);
        w.store(to + 3 * width);
    }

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
    /// `yes` where this is above 0, and `no` elsewhere.
    SLOTH_DETAIL_INLINE Four if_positive(const Four& yes, const Four& no) const noexcept {
        const V zero = V::splat(0);
        return {zero.if_less(x, yes.x, no.x), zero.if_less(y, yes.y, no.y), zero.if_less(z, yes.z, no.z),
                zero.if_less(w, yes.w, no.w)};
    }
    SLOTH_DETAIL_INLINE V least() const noexcept { return x.lesser(y).lesser(z.lesser(w)); }

    /// Adding `start` also keeps the sum from being -0, which `flipped_by` would take for negative.
    SLOTH_DETAIL_INLINE V dot(const Four& b, typename V::value_type start = 0) const noexcept {
        return V::splat(start).plus(x, b.x).plus(y, b.y) + (z * b.z).plus(w, b.w);
    }
};
