// The batch kernel of `Hierarchy`, over any vector type V. Included once per compiler target.

/// One run down a list. With `Mirrored`, each matrix goes to the mirror as well.
template <class V, bool Mirrored, class T = typename V::value_type>
struct Pass {
    using Layout = PackedLayout<T>;

    KernelArrays<T> in;
    Skipped skipped{};

    /// If the node is ready, calls it clean and gives its parent's matrix.
    SLOTH_DETAIL_INLINE bool claim(std::size_t node, const T*& parent) noexcept {
        const std::size_t above = in.links[node].parent;
        const SlotState over = in.states[above];
        if (in.states[node].get() != SlotState::dirty || over.has(SlotState::stops_marking)) [[unlikely]] {
            const bool dirty = in.states[node].has(SlotState::dirty);
            skipped.dirty += dirty;
            skipped.clean += !dirty;
            if (Mirrored && !dirty) in.mirror[node - 1] = in.worlds[node];
            return false;
        }
        in.states[node] = SlotState::of(over.get(SlotState::signs));
        parent = &in.worlds[above][0].x;
        return true;
    }

    SLOTH_DETAIL_INLINE void one(std::size_t node) noexcept {
        const T* parent = nullptr;
        if (!claim(node, parent)) return;
        const T* const local = in.locals[node].position;
        const Columns<V> world = Columns<V>::repeated(parent).then(repeat<V>(local + Layout::position),
                                                                   repeat<V>(local + Layout::rotation),
                                                                   repeat<V>(local + Layout::scale));
        world.store_first(&in.worlds[node][0].x);
        if constexpr (Mirrored) world.store_first(&in.mirror[node - 1][0].x);
    }

    template <int Place>
    SLOTH_DETAIL_INLINE void one_of(const EightLocals<V>& eight, std::size_t node) noexcept {
        const T* parent = nullptr;
        if (!claim(node, parent)) return;
        if constexpr (Mirrored) {
            eight.template apply<Place % 4>(Place / 4, parent, &in.worlds[node][0].x,
                                            &in.mirror[node - 1][0].x);
        } else {
            eight.template apply<Place % 4>(Place / 4, parent, &in.worlds[node][0].x);
        }
    }

    SLOTH_DETAIL_INLINE void prefetch(std::size_t node) const noexcept {
        SLOTH_DETAIL_PREFETCH(&in.links[node]);
        SLOTH_DETAIL_PREFETCH(in.locals[node].position);
        SLOTH_DETAIL_PREFETCH(&in.locals[node].rotation[3]);
        SLOTH_DETAIL_PREFETCH(&in.worlds[node]);
        if constexpr (Mirrored) SLOTH_DETAIL_PREFETCH(&in.mirror[node - 1]);
    }

    /// The links of `sooner` are here by now, and name its parent.
    SLOTH_DETAIL_INLINE void prefetch(std::size_t later, std::size_t sooner) const noexcept {
        prefetch(later);
        SLOTH_DETAIL_PREFETCH(&in.worlds[in.links[sooner].parent]);
    }

    /// On the way it prefetches eight from `later` and from `sooner`, unless that is null.
    template <int... Place>
    SLOTH_DETAIL_INLINE void eight(const std::uint32_t* nodes, const std::uint32_t* later,
                                   const std::uint32_t* sooner,
                                   std::integer_sequence<int, Place...>) noexcept {
        if constexpr (V::quads == 2) {
            EightLocals<V> locals;
            locals.template set<Layout>({in.locals[nodes[Place]].position...});
            ((sooner ? prefetch(later[Place], sooner[Place]) : void(), one_of<Place>(locals, nodes[Place])),
             ...);
        } else {
            for (int i = 0; i < 8; ++i) {
                if (sooner) prefetch(later[i], sooner[i]);
                one(nodes[i]);
            }
        }
    }

    SLOTH_DETAIL_INLINE Skipped run(const std::uint32_t* node, std::size_t count, bool scattered) noexcept {
        constexpr std::ptrdiff_t ahead = 32;
        const std::uint32_t* const end = node + count;
        for (std::ptrdiff_t i = 0; scattered && i < (std::min)(ahead, end - node); ++i) prefetch(node[i]);
        for (; end - node >= 8; node += 8) {
            const std::uint32_t* const later = node + (std::min)(ahead, end - node - 8);
            const std::uint32_t* const sooner = node + (std::min)(ahead / 2, end - node - 8);
            eight(node, later, scattered ? sooner : nullptr, std::make_integer_sequence<int, 8>());
        }
        for (; node != end; ++node) one(*node);
        return skipped;
    }
};

template <class V, bool Mirrored, class T>
SLOTH_DETAIL_NOINLINE Skipped run_pass(const KernelArrays<T>& arrays, const std::uint32_t* nodes,
                                       std::size_t count, bool scattered) noexcept {
    return Pass<V, Mirrored>{arrays}.run(nodes, count, scattered);
}

template <class V, class T>
Skipped compute_nodes(const KernelArrays<T>& arrays, const std::uint32_t* nodes, std::size_t count,
                      bool scattered) noexcept {
    return arrays.mirror ? run_pass<V, true>(arrays, nodes, count, scattered)
                         : run_pass<V, false>(arrays, nodes, count, scattered);
}

template <class V, class T = typename V::value_type>
NodeKernel<T> node_kernel(Backend<V>) noexcept {
    return &compute_nodes<V, T>;
}
