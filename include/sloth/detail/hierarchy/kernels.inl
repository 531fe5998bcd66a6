// The SIMD kernels of `Hierarchy`, for any vector type V. This file is included once for each instruction
// set. `compute_chain` and `compute_list` round identically, so a matrix does not depend on the order in
// which nodes are read.

/// Returns the world matrix of one node: parent * local.
template <class V, class T>
SLOTH_DETAIL_INLINE Columns<V> then_local(const Columns<V>& parent, const PackedTrs<T>& local) noexcept {
    return parent.then(repeat<V>(local.position), repeat<V>(local.rotation), repeat<V>(local.scale));
}

/// Computes a chain of dirty nodes, in which each node is the parent of the next. The first node's parent
/// must be clean, and no node may be general.
template <class V, class T>
void compute_chain(Backend<V>, KernelArrays<T> arrays, const std::uint32_t* node,
                   const std::uint32_t* end) noexcept {
    const std::uint32_t parent = arrays.links[*node].parent;
    const SlotState clean = SlotState::of(arrays.states[parent].get(SlotState::signs));
    Columns<V> world = Columns<V>::repeated(&arrays.worlds[parent][0].x);
    for (; node != end; ++node) {
        world = then_local(world, arrays.locals[*node]);
        world.store_first(&arrays.worlds[*node][0].x);
        arrays.states[*node].publish(clean);
    }
}

/// The state of one pass of `compute_list` over a list of nodes.
template <class V, Output output, class T = typename V::value_type>
struct Pass {
    static constexpr bool streams = output == Output::streamed && V::quads == 2;

    KernelArrays<T> arrays;
    Mat4<T>* buffer;
    Skipped skipped{};

    SLOTH_DETAIL_INLINE T* world(std::size_t node) const noexcept { return &arrays.worlds[node][0].x; }

    SLOTH_DETAIL_INLINE void copy_out([[maybe_unused]] std::size_t node) const noexcept {
        if constexpr (output != Output::none && V::quads == 2) {
            // Load both halves before storing either, so that the compiler can reuse the registers that
            // already hold them.
            const V left = V::load(world(node)), right = V::load(world(node) + 8);
            T* const to = &buffer[node - 1][0].x;
            streams ? left.stream(to) : left.store(to);
            streams ? right.stream(to + 8) : right.store(to + 8);
        } else if constexpr (output != Output::none) {
            for (int at = 0; at < 16; at += 4) V::load(world(node) + at).store(&buffer[node - 1][0].x + at);
        }
    }

    /// Returns whether the SIMD path should compute the node. If not, this function handles the node itself:
    /// it outputs a clean node, computes a general node on the slow path if that is available, and skips any
    /// other node.
    SLOTH_DETAIL_INLINE bool is_ready(std::size_t node, SlotState parent) noexcept {
        if (arrays.states[node].get() == SlotState::dirty && !parent.has(SlotState::stops_marking)) [[likely]]
            return true;
        if (!arrays.states[node].has(SlotState::dirty)) {
            ++skipped.clean;
        } else if (arrays.compute_general && !parent.has(SlotState::stops_marking)) {
            arrays.compute_general(arrays.storage, static_cast<std::uint32_t>(node));
        } else {
            ++skipped.dirty;
            return false;
        }
        copy_out(node);
        return false;
    }

    SLOTH_DETAIL_INLINE void finish(std::size_t node, SlotState parent) noexcept {
        copy_out(node);
        arrays.states[node].publish(SlotState::of(parent.get(SlotState::signs)));
    }

    SLOTH_DETAIL_INLINE void compute_one(std::size_t node) noexcept {
        const std::size_t parent = arrays.links[node].parent;
        const SlotState parent_state = arrays.states[parent];
        if (!is_ready(node, parent_state)) return;
        then_local(Columns<V>::repeated(world(parent)), arrays.locals[node]).store_first(world(node));
        finish(node, parent_state);
    }

    template <int Place>
    SLOTH_DETAIL_INLINE void compute_one_of(const EightLocals<V>& eight, std::size_t node) noexcept {
        const std::size_t parent = arrays.links[node].parent;
        const SlotState parent_state = arrays.states[parent];
        if (!is_ready(node, parent_state)) return;
        eight.template apply<Place % 4>(Place / 4, world(parent), world(node));
        finish(node, parent_state);
    }

    SLOTH_DETAIL_INLINE void prefetch(std::size_t node) const noexcept {
        SLOTH_DETAIL_PREFETCH(&arrays.links[node]);
        SLOTH_DETAIL_PREFETCH(arrays.locals[node].position);
        SLOTH_DETAIL_PREFETCH(&arrays.locals[node].rotation[3]);
        SLOTH_DETAIL_PREFETCH(&arrays.worlds[node]);
        if constexpr (output != Output::none && !streams) SLOTH_DETAIL_PREFETCH(&buffer[node - 1]);
    }

    /// Prefetches the data of `later`, and the world matrix of `sooner`'s parent. The links of `sooner` were
    /// prefetched earlier, so its parent's index is in the cache by now.
    SLOTH_DETAIL_INLINE void prefetch(std::size_t later, std::size_t sooner) const noexcept {
        prefetch(later);
        SLOTH_DETAIL_PREFETCH(&arrays.worlds[arrays.links[sooner].parent]);
    }

    /// Computes eight nodes. Unless `sooner` is null, it also prefetches for eight nodes of `later` and eight
    /// of `sooner`.
    template <int... Place>
    SLOTH_DETAIL_INLINE void compute_eight(const std::uint32_t* nodes, const std::uint32_t* later,
                                           const std::uint32_t* sooner,
                                           std::integer_sequence<int, Place...>) noexcept {
        if constexpr (V::quads == 2) {
            EightLocals<V> locals;
            locals.template set<PackedLayout<T>>({arrays.locals[nodes[Place]].position...});
            ((sooner ? prefetch(later[Place], sooner[Place]) : void(),
              compute_one_of<Place>(locals, nodes[Place])),
             ...);
        } else {
            for (int i = 0; i < 8; ++i) {
                if (sooner) prefetch(later[i], sooner[i]);
                compute_one(nodes[i]);
            }
        }
    }

    SLOTH_DETAIL_INLINE Skipped run(const std::uint32_t* node, std::size_t count, bool prefetches) noexcept {
        constexpr std::ptrdiff_t ahead = 32;
        const std::uint32_t* const end = node + count;
        for (std::ptrdiff_t i = 0; prefetches && i < ahead && i < end - node; ++i) prefetch(node[i]);
        for (; end - node >= 8; node += 8) {
            const std::ptrdiff_t left = end - node - 8;
            const std::uint32_t* const later = node + (left < ahead ? left : ahead);
            const std::uint32_t* const sooner = node + (left < ahead / 2 ? left : ahead / 2);
            compute_eight(node, later, prefetches ? sooner : nullptr, std::make_integer_sequence<int, 8>());
        }
        for (; node != end; ++node) compute_one(*node);
        if constexpr (streams) V::finish_streaming();
        return skipped;
    }
};

/// Goes through a list in order, and computes each dirty node whose parent is clean. It skips a node whose
/// parent has the `dirty_children` flag, because only `compute_path` clears that flag.
template <Output output, class V, class T>
SLOTH_DETAIL_NOINLINE Skipped compute_list(Backend<V>, const KernelArrays<T>& arrays,
                                           std::span<const std::uint32_t> nodes, bool prefetches,
                                           Mat4<T>* buffer) noexcept {
    return Pass<V, output>{arrays, buffer}.run(nodes.data(), nodes.size(), prefetches);
}
