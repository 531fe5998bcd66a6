// The batch kernel of `Hierarchy`, over any vector type V. Included once per compiler target.

/// Computes `a` and `b`, which may be one node, if both are ready.
template <class V, class T>
SLOTH_DETAIL_INLINE bool compute_pair(const KernelArrays<T>& in, std::size_t a, std::size_t b) noexcept {
    const std::size_t above_a = in.links[a].parent, above_b = in.links[b].parent;
    const SlotState over_a = in.states[above_a], over_b = in.states[above_b];
    if (in.states[a].get() != SlotState::dirty || in.states[b].get() != SlotState::dirty ||
        ((over_a.get() | over_b.get()) & SlotState::stops_marking) != 0) [[unlikely]]
        return false;
    in.states[a] = SlotState::of(over_a.get(SlotState::signs));
    in.states[b] = SlotState::of(over_b.get(SlotState::signs));

    const T* const local[] = {in.locals[a].position, in.locals[b].position};
    const T* const parent[] = {&in.worlds[above_a][0].x, &in.worlds[above_b][0].x};
    T* const world[] = {&in.worlds[a][0].x, &in.worlds[b][0].x};
    for (int at = 0; at < (V::quads == 2 || a == b ? 1 : 2); ++at) {
        compose(parent + at, gather<V>(local + at, offsetof(PackedTrs<T>, position) / sizeof(T)),
                gather<V>(local + at, offsetof(PackedTrs<T>, rotation) / sizeof(T)),
                gather<V>(local + at, offsetof(PackedTrs<T>, scale) / sizeof(T)), world + at);
    }
    return true;
}

template <class V, class T>
SLOTH_DETAIL_NOINLINE void compute_alone(const KernelArrays<T>& in, std::size_t node,
                                         Skipped& skipped) noexcept {
    if (!compute_pair<V>(in, node, node))
        ++(in.states[node].has(SlotState::dirty) ? skipped.dirty : skipped.clean);
}

template <class V, class T>
Skipped compute_nodes(const KernelArrays<T>& arrays, const std::uint32_t* node, std::size_t count,
                      std::size_t apart, bool scattered) noexcept {
    constexpr std::size_t ahead = 16;
    const KernelArrays<T> in = arrays;
    const std::uint32_t* const end = node + count;
    const std::uint32_t* const last_prefetch = scattered && count > ahead ? end - ahead : node;
    Skipped skipped;
    for (const std::uint32_t* each = node; scattered && each != end && each != node + ahead; ++each) {
        prefetch_node(in, each[0], each[0]);
        prefetch_node(in, each[apart], each[apart]);
    }
    for (; node != end; ++node) {
        if (node < last_prefetch) {
            prefetch_node(in, node[ahead], node[ahead / 2]);
            prefetch_node(in, node[apart + ahead], node[apart + ahead / 2]);
        }
        if (compute_pair<V>(in, node[0], node[apart])) [[likely]]
            continue;
        compute_alone<V>(arrays, node[0], skipped);
        if (apart != 0) compute_alone<V>(arrays, node[apart], skipped);
    }
    return skipped;
}

template <class V, class T = typename V::value_type>
NodeKernel<T> node_kernel(Backend<V>) noexcept {
    return &compute_nodes<V, T>;
}
