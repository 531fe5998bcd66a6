// The kernel for a whole pose. Included once per compiler target.

/// The local matrices of eight steps, for vectors of two quads. Their entries are worked out a joint to a
/// lane, with the roundings of `compose`, and then kept as four joints' columns 0 and 1, or 2 and 3, to a
/// vector.
template <class V, class T>
struct alignas(V) EightLocals {
    T entries[2][2][3][8];  ///< By four joints, pair of columns, and row.

    SLOTH_DETAIL_INLINE void set(const JointStep* steps, const Trs<T>* locals) noexcept {
        using Layout = TrsLayout<T>;
        const Four<V> first = transposed(steps, locals, 0), second = transposed(steps, locals, 4),
                      last = transposed(steps, locals, Layout::last_quad);
        const V scalars[] = {first.x,  first.y,  first.z, first.w, second.x, second.y,
                             second.z, second.w, last.x,  last.y,  last.z,   last.w};
        const V* const p = scalars + Layout::position;
        const V* const q = scalars + Layout::rotation + (Layout::w_first ? 1 : 0);
        const V* const s = scalars + 8 + Layout::scale - Layout::last_quad;
        const V w = Layout::w_first ? q[-1] : q[3];

        const Column x(q[0], q[1], q[2], w, s[0]), y(q[1], q[2], q[0], w, s[1]), z(q[2], q[0], q[1], w, s[2]);
        keep(0, 0, x.own, y.last);
        keep(0, 1, x.next, y.own);
        keep(0, 2, x.last, y.next);
        keep(1, 0, z.next, p[0]);
        keep(1, 1, z.last, p[1]);
        keep(1, 2, z.own, p[2]);
    }

    /// Computes the model matrices of the first or the second four steps.
    SLOTH_DETAIL_INLINE void apply(std::size_t half, const JointStep* steps, T* models) const noexcept {
        apply<0>(entries[half], steps[0], models);
        apply<1>(entries[half], steps[1], models);
        apply<2>(entries[half], steps[2], models);
        apply<3>(entries[half], steps[3], models);
    }

private:
    struct Column {
        V own, next, last;

        /// `a`, `b` and `c` are the rotation's parts for this axis, the next and the last.
        SLOTH_DETAIL_INLINE Column(V a, V b, V c, V w, V scale) noexcept
            : own(V::splat(1).minus(b + b, b).minus(c + c, c) * scale),
              next(((a + a) * b).plus(c + c, w) * scale),
              last(((c + c) * a).minus(b + b, w) * scale) {}
    };

    SLOTH_DETAIL_INLINE static V quads(const JointStep* step, const Trs<T>* locals,
                                       std::size_t offset) noexcept {
        const T* const at[] = {TrsLayout<T>::scalars(locals[step[0].joint]),
                               TrsLayout<T>::scalars(locals[step[4].joint])};
        return V::gather(at, offset);
    }
    SLOTH_DETAIL_INLINE static Four<V> transposed(const JointStep* steps, const Trs<T>* locals,
                                                  std::size_t offset) noexcept {
        return Four<V>{quads(steps, locals, offset), quads(steps + 1, locals, offset),
                       quads(steps + 2, locals, offset), quads(steps + 3, locals, offset)}
            .transposed();
    }

    SLOTH_DETAIL_INLINE void keep(std::size_t columns, std::size_t row, V left, V right) noexcept {
        left.low_quads(right).store(entries[0][columns][row]);
        left.high_quads(right).store(entries[1][columns][row]);
    }

    template <int Lane>
    SLOTH_DETAIL_INLINE static void apply(const T (&four)[2][3][8], JointStep step, T* models) noexcept {
        const T* const parent = models + step.parent_offset();
        const V x = V::repeat(parent), y = V::repeat(parent + 4), z = V::repeat(parent + 8),
                origin = V::load_high(parent + 12);
        const V left = (x * lane<Lane>(V::load(four[0][0])))
                           .plus(y, lane<Lane>(V::load(four[0][1])))
                           .plus(z, lane<Lane>(V::load(four[0][2])));
        const V right = (x * lane<Lane>(V::load(four[1][0])))
                            .plus(y, lane<Lane>(V::load(four[1][1])))
                            .plus(z, lane<Lane>(V::load(four[1][2])));
        left.store(models + step.model_offset());
        (origin + right).store(models + step.model_offset() + 8);
    }
};

/// Asks for `Bytes` from `offset` on. The address need not be valid.
template <std::size_t Bytes>
SLOTH_DETAIL_INLINE void prefetch(const void* base, std::size_t offset) noexcept {
    for (std::size_t at = 0; at < Bytes; at += 64)
        SLOTH_DETAIL_PREFETCH(
            reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + offset + at));
}

/// Reads the locals of a batch of steps, and then writes their matrices, so that it goes through memory once
/// and nearly in order. A processor has room for some 24 prefetches and drops the rest, so they are spread
/// over the work, that many lines ahead of it. Behind the locals lie the matrices, and behind those, as a
/// rule, the next pose.
template <class V, class T>
void compute_whole(const JointStep* steps, std::size_t count, const Trs<T>* locals, T* models) noexcept {
    constexpr std::size_t batch = 64, lead = std::size_t{24} * 64;
    // The prefetches of the locals end this much short, for the spare local and the identity.
    constexpr std::size_t gap = 128;
    if (count < steps_at_once) return compute_models<V>(steps, count, locals, models);
    [[maybe_unused]] EightLocals<V, T> room[batch / 8];
    prefetch<lead / 2>(locals, 0);
    prefetch<lead / 2>(locals, lead / 2);
    for (std::size_t first = 0; first < count; first += batch) {
        const std::size_t end = (std::min)(first + batch, count);
        EightLocals<V, T>* eight = room;
        for (std::size_t i = first; i < end; i += 8, ++eight) {
            prefetch<8 * sizeof(Trs<T>)>(locals + i, lead);
            if constexpr (V::quads == 2) eight->set(steps + i, locals);
        }
        eight = room;
        for (std::size_t i = first; i < end; i += 8, ++eight) {
            for (std::size_t half = 0; half < 2; ++half) {
                prefetch<4 * sizeof(Mat4<T>)>(models + 16 * i, lead + half * 4 * sizeof(Mat4<T>) - gap);
                if constexpr (V::quads == 2) {
                    eight->apply(half, steps + i + 4 * half, models);
                } else {
                    compute_models<V>(steps + i + 4 * half, 4, locals, models);
                }
            }
        }
    }
}
