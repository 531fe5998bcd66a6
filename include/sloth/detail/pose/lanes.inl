// As many joints at once as a vector V has lanes. Included once per compiler target.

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

/// The joints from `first` on. A group that the array does not fill repeats the last joint in its spare
/// lanes.
template <class V, class T = typename V::value_type>
struct Group {
    using Layout = TrsLayout<T>;
    static constexpr std::size_t width = Four<V>::width;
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

    SLOTH_DETAIL_INLINE void store(const Four<V>& position, const Four<V>& scale, Trs<T>* to) const noexcept {
        store(position, to, Layout::position);
        store(scale, to, Layout::last_quad);
    }

    /// Comes last, since what is stored for the other parts reaches into the rotations.
    SLOTH_DETAIL_INLINE void store_rotations(const Four<V>& q, Trs<T>* to) const noexcept {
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
