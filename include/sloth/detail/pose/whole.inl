// The kernel for a whole pose. Included once per compiler target.

template <class V, class T>
SLOTH_DETAIL_INLINE void set_eight(EightLocals<V>& eight, const JointStep* steps,
                                   const Trs<T>* locals) noexcept {
    const T* from[8];
    for (std::size_t i = 0; i < 8; ++i) from[i] = TrsLayout<T>::scalars(locals[steps[i].joint]);
    eight.template set<TrsLayout<T>>(from);
}

template <class V, class T>
SLOTH_DETAIL_INLINE void apply_four(const EightLocals<V>& eight, std::size_t half, const JointStep* steps,
                                    T* models) noexcept {
    eight.template apply<0>(half, models + steps[0].parent_offset(), models + steps[0].model_offset());
    eight.template apply<1>(half, models + steps[1].parent_offset(), models + steps[1].model_offset());
    eight.template apply<2>(half, models + steps[2].parent_offset(), models + steps[2].model_offset());
    eight.template apply<3>(half, models + steps[3].parent_offset(), models + steps[3].model_offset());
}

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
            if constexpr (V::quads == 2) set_eight(*eight, steps + i, locals);
        }
        eight = room;
        for (std::size_t i = first; i < end; i += 8, ++eight) {
            for (std::size_t half = 0; half < 2; ++half) {
                prefetch<4 * sizeof(Mat4<T>)>(models + 16 * i, lead + half * 4 * sizeof(Mat4<T>) - gap);
                if constexpr (V::quads == 2) {
                    apply_four(*eight, half, steps + i + 4 * half, models);
                } else {
                    compute_models<V>(steps + i + 4 * half, 4, locals, models);
                }
            }
        }
    }
}
