// Building blocks for kernels that process one joint per SIMD lane: four joints at once, or eight with AVX2.
// This file is included once per compiler target.

/// Returns false if any lane holds NaN or infinity. It tests the bits, because -ffast-math lets the compiler
/// assume that neither value occurs. A sum is not finite if any term is not, so callers can check many values
/// by testing their sum.
template <class V, class T = typename V::value_type>
SLOTH_DETAIL_INLINE bool all_finite(V v) noexcept {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    constexpr Bits one = Bits{1} << (std::numeric_limits<T>::digits - 1), sign = ~(~Bits{0} >> 1);
    T lanes[4 * V::quads];
    v.store(lanes);
    Bits carries = 0;
    for (const T value : lanes) {
        // Without volatile, clang might recognise the test and remove it.
        const volatile Bits bits = std::bit_cast<Bits>(value);
        carries |= (bits & (sign - one)) + one;
    }
    return (carries & sign) == 0;
}

/// Four vectors that hold four scalars for each joint of a group, in one of two layouts:
/// - One quad per joint: `x` holds the first joint's position or scale, `y` the second joint's, and so on.
///   With two quads per vector, the upper quads hold the next four joints.
/// - Transposed, with one lane per joint: `x` holds the x of every joint's quaternion, `y` every y, and so
///   on.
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

    /// Converts one value per lane to the layout with one quad per joint, by broadcasting each lane of `v`.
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
    /// Selects `yes` in the lanes where this is above 0, and `no` in the others.
    SLOTH_DETAIL_INLINE Four if_positive(const Four& yes, const Four& no) const noexcept {
        const V zero = V::splat(0);
        return {zero.if_less(x, yes.x, no.x), zero.if_less(y, yes.y, no.y), zero.if_less(z, yes.z, no.z),
                zero.if_less(w, yes.w, no.w)};
    }

    /// Returns a copy with zero in every lane where `weight` is not positive. Multiplying by a weight of 0 is
    /// not enough, because NaN * 0 is NaN.
    SLOTH_DETAIL_INLINE Four zero_if_unweighted(const Four& weight) const noexcept {
        return weight.if_positive(*this, splat(V::splat(0)));
    }

    SLOTH_DETAIL_INLINE V sum() const noexcept { return (x + y) + (z + w); }
    SLOTH_DETAIL_INLINE V least() const noexcept { return x.lesser(y).lesser(z.lesser(w)); }

    /// Returns `start` plus the dot product in each lane. Adding `start`, even when it is 0, keeps the result
    /// from being -0, which `flipped_by` would treat as negative.
    SLOTH_DETAIL_INLINE V dot(const Four& b, typename V::value_type start = 0) const noexcept {
        return V::splat(start).plus(x, b.x).plus(y, b.y) + (z * b.z).plus(w, b.w);
    }
};

/// A group of consecutive joints, one per lane, starting at the joint `first`. If the array ends before the
/// group is full, the spare lanes repeat the last joint.
template <class V, class T = typename V::value_type>
struct Group {
    using Layout = TrsLayout<T>;
    static constexpr std::size_t width = Four<V>::width;
    std::size_t first, size = width;

    SLOTH_DETAIL_INLINE std::size_t joint(std::size_t lane_index) const noexcept {
        return first + (lane_index < size ? lane_index : size - 1);
    }

    SLOTH_DETAIL_INLINE V load(const T* values) const noexcept {
        if (size == width) return V::load(values + first);
        T padded[width];
        for (std::size_t lane_index = 0; lane_index < width; ++lane_index)
            padded[lane_index] = values[joint(lane_index)];
        return V::load(padded);
    }

    SLOTH_DETAIL_INLINE V weights(T weight, const T* mask) const noexcept {
        return mask ? V::splat(weight) * load(mask) : V::splat(weight);
    }

    /// Positions and scales are loaded with one quad per joint, so each quad has one lane that belongs to a
    /// neighbouring member or to padding. Rotations are loaded transposed.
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

    /// Call this after `store`, because the spare lanes of the positions and scales overwrite parts of the
    /// rotations.
    SLOTH_DETAIL_INLINE void store_rotations(const Four<V>& q, Trs<T>* to) const noexcept {
        store((Layout::w_first ? Four<V>{q.w, q.x, q.y, q.z} : q).transposed(), to, Layout::rotation);
    }

private:
    SLOTH_DETAIL_INLINE V load(const Trs<T>* from, std::size_t lane_index,
                               std::size_t offset) const noexcept {
        const T* const at[] = {Layout::scalars(from[joint(lane_index)]),
                               Layout::scalars(from[joint(lane_index + width - 4)])};
        return gather<V>(at, offset);
    }
    SLOTH_DETAIL_INLINE Four<V> load(const Trs<T>* from, std::size_t offset) const noexcept {
        return {load(from, 0, offset), load(from, 1, offset), load(from, 2, offset), load(from, 3, offset)};
    }
    SLOTH_DETAIL_INLINE void store(V v, Trs<T>* to, std::size_t lane_index,
                                   std::size_t offset) const noexcept {
        T* const at[] = {Layout::scalars(to[joint(lane_index)]),
                         Layout::scalars(to[joint(lane_index + width - 4)])};
        scatter(v, at, offset);
    }
    SLOTH_DETAIL_INLINE void store(const Four<V>& part, Trs<T>* to, std::size_t offset) const noexcept {
        store(part.x, to, 0, offset);
        store(part.y, to, 1, offset);
        store(part.z, to, 2, offset);
        store(part.w, to, 3, offset);
    }
};

/// The values needed to check local transforms for bad input, with one transform per lane.
template <class V>
struct Digest {
    Four<V> rotation;
    V sum;  ///< The sum of the position's and the scale's components, to test for NaN and infinity.
};

/// Eight local matrices, for vector types with two quads. `set` computes the entries with one transform per
/// lane, and rounds exactly as `compose` does. Each stored vector holds one row of a pair of columns (0 and
/// 1, or 2 and 3) for four transforms: the low quad has the left column and the high quad the right column.
template <class V, class T = typename V::value_type>
struct alignas(V) EightLocals {
    T entries[2][2][3][8];  ///< Indexed by [first or second four transforms][column pair][row][lane].

    /// Computes the matrices of eight local transforms, and returns their digest. `Layout` gives the offsets
    /// of the position, rotation and scale within a transform. The quad at `Layout::last_quad` must end with
    /// the last of those members.
    template <class Layout>
    SLOTH_DETAIL_INLINE Digest<V> set(const T* const (&locals)[8]) noexcept {
        const Four<V> first = transposed(locals, 0), second = transposed(locals, 4),
                      last = transposed(locals, Layout::last_quad);
        const V scalars[] = {first.x,  first.y,  first.z, first.w, second.x, second.y,
                             second.z, second.w, last.x,  last.y,  last.z,   last.w};
        const V* const p = scalars + scalar_index<Layout, Layout::position>;
        const V* const q = scalars + scalar_index<Layout, Layout::rotation> + (Layout::w_first ? 1 : 0);
        const V* const s = scalars + scalar_index<Layout, Layout::scale>;
        const V w = Layout::w_first ? q[-1] : q[3];

        const Column x(q[0], q[1], q[2], w, s[0]), y(q[1], q[2], q[0], w, s[1]), z(q[2], q[0], q[1], w, s[2]);
        keep(0, 0, x.own, y.last);
        keep(0, 1, x.next, y.own);
        keep(0, 2, x.last, y.next);
        keep(1, 0, z.next, p[0]);
        keep(1, 1, z.last, p[1]);
        keep(1, 2, z.own, p[2]);
        return {{q[0], q[1], q[2], w}, (p[0] + p[1]) + (p[2] + s[0]) + (s[1] + s[2])};
    }

    /// Stores parent * local in `out`, for the transform with the index 4 * `half` + `Lane`.
    template <int Lane>
    SLOTH_DETAIL_INLINE void apply(std::size_t half, const T* parent, T* out) const noexcept {
        const auto& four = entries[half];
        const V x = V::repeat(parent), y = V::repeat(parent + 4), z = V::repeat(parent + 8),
                origin = V::load_high(parent + 12);
        const V left = (x * lane<Lane>(V::load(four[0][0])))
                           .plus(y, lane<Lane>(V::load(four[0][1])))
                           .plus(z, lane<Lane>(V::load(four[0][2])));
        const V right = origin + (x * lane<Lane>(V::load(four[1][0])))
                                     .plus(y, lane<Lane>(V::load(four[1][1])))
                                     .plus(z, lane<Lane>(V::load(four[1][2])));
        left.store(out);
        right.store(out + 8);
    }

private:
    /// Converts a member's offset in the transform to its index in the `scalars` array of `set`, which holds
    /// the first two quads followed by the last quad.
    template <class Layout, std::size_t At>
    static constexpr std::size_t scalar_index = At < Layout::last_quad ? At : At + 8 - Layout::last_quad;

    struct Column {
        V own, next, last;

        /// Computes one column of R * S. `a` is the quaternion's component for the column's own axis, and `b`
        /// and `c` are the next two in cyclic order. The rows `own`, `next` and `last` follow the same order.
        SLOTH_DETAIL_INLINE Column(V a, V b, V c, V w, V scale) noexcept
            : own(V::splat(1).minus(b + b, b).minus(c + c, c) * scale),
              next(((a + a) * b).plus(c + c, w) * scale),
              last(((c + c) * a).minus(b + b, w) * scale) {}
    };

    SLOTH_DETAIL_INLINE static V quads(const T* const* locals, std::size_t offset) noexcept {
        const T* const at[] = {locals[0], locals[4]};
        return V::gather(at, offset);
    }
    SLOTH_DETAIL_INLINE static Four<V> transposed(const T* const* locals, std::size_t offset) noexcept {
        return Four<V>{quads(locals, offset), quads(locals + 1, offset), quads(locals + 2, offset),
                       quads(locals + 3, offset)}
            .transposed();
    }

    SLOTH_DETAIL_INLINE void keep(std::size_t columns, std::size_t row, V left, V right) noexcept {
        left.low_quads(right).store(entries[0][columns][row]);
        left.high_quads(right).store(entries[1][columns][row]);
    }
};
