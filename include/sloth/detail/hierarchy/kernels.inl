// The batch kernel of `Hierarchy`, over any vector type V. Included once per compiler target.

template <class V, class T>
SLOTH_DETAIL_INLINE void compose_nodes(const KernelArrays<T>& in, std::size_t a, std::size_t b) noexcept {
    const T* const local[] = {in.locals[a].position, in.locals[b].position};
    const T* const parent[] = {&in.worlds[in.parents[a]][0].x, &in.worlds[in.parents[b]][0].x};
    T* const world[] = {&in.worlds[a][0].x, &in.worlds[b][0].x};
    compose(parent, gather<V>(local, offsetof(PackedTrs<T>, position) / sizeof(T)),
            gather<V>(local, offsetof(PackedTrs<T>, rotation) / sizeof(T)),
            gather<V>(local, offsetof(PackedTrs<T>, scale) / sizeof(T)), world);
}

template <class V, class T>
std::size_t compute_nodes(KernelArrays<T> in, const std::uint32_t* first, const std::uint32_t* second,
                          std::size_t count) noexcept {
    constexpr std::size_t ahead = 12;
    std::size_t computed = 0;
    for (std::size_t i = 0; i < count; ++i) {
        if (i + ahead < count) {
            prefetch_node(in, first[i + ahead], first[i + ahead / 2]);
            prefetch_node(in, second[i + ahead], second[i + ahead / 2]);
        }
        std::size_t a = first[i], b = second[i];
        const bool a_ready = is_ready(in, a), b_ready = is_ready(in, b);
        if (!(a_ready & b_ready)) [[unlikely]] {
            if (!(a_ready | b_ready)) continue;
            a = b = a_ready ? a : b;
        }
        for (std::size_t each = a;; each = b) {
            compose_nodes<V>(in, each, b);
            if (V::quads == 2 || each == b) break;
        }
        in.states[a] = in.states[in.parents[a]].signs_only();
        in.states[b] = in.states[in.parents[b]].signs_only();
        computed += a == b ? 1 : 2;
    }
    return computed;
}

template <class V, class T = typename V::value_type>
NodeKernel<T> node_kernel(Backend<V>) noexcept {
    return &compute_nodes<V, T>;
}
