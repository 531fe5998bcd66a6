// The blending kernels, over any vector type V. Included once per compiler target.

#include "groups.inl"
#include "rotations.inl"

/// Whether no mask entry is negative and no weight is above 1, as `fade` and `add` need. False for NaN.
template <class V, class T>
bool all_fractions(LayerView<T> layer, std::size_t joints) noexcept {
    bool all = true;
    for (std::size_t first = 0; first < joints; first += Group<V>::width) {
        const V mask = Group<V>{first, (std::min)(joints - first, Group<V>::width)}.load(layer.mask);
        all &= V::splat(0).all_at_most(mask) && (mask * V::splat(layer.weight)).all_at_most(V::splat(1));
    }
    return all;
}

/// Unless it is `steady`, the rotations follow the chord: the mix of two layers.
template <class V, class T, bool steady>
struct Fade {
    const Trs<T>* from;
    LayerView<T> to;
    Trs<T>* out;

    SLOTH_DETAIL_INLINE Four<V> turn(Group<V> group) const noexcept {
        const Four<V> a = group.rotations(from), b = group.rotations(to.locals);
        const V weight = weights(group);
        if constexpr (steady) return along_arc(a, b, weight);
        return add_aligned(a * Four<V>::splat(V::splat(1) - weight), b, weight, a);
    }

    SLOTH_DETAIL_INLINE void finish(Group<V> group, const Four<V>& turned) const noexcept {
        const V weight = weights(group);
        const Four<V> rotation = steady ? normalised(turned, weight) : normalised(turned);
        if (!(steady && to.mask) && group.size == group.width) {
            Flat<V, T> flat(from[group.first], V::splat(1) - weight);
            flat.add(to.locals[group.first], weight);
            flat.store(out[group.first]);
        } else {
            const Four<V> kept = Four<V>::spread(V::splat(1) - weight), taken = Four<V>::spread(weight);
            group.store((group.positions(from) * kept).plus(group.positions(to.locals), taken),
                        (group.scales(from) * kept).plus(group.scales(to.locals), taken), out);
        }
        group.store_rotations(rotation, out);
    }

    SLOTH_DETAIL_INLINE V weights(Group<V> group) const noexcept {
        return group.weights(to.weight, steady ? to.mask : nullptr);
    }
};

template <class V, class T>
struct Add {
    LayerView<T> deltas;
    Trs<T>* locals;

    SLOTH_DETAIL_INLINE Four<V> turn(Group<V> group) const noexcept {
        const V zero = V::splat(0), weight = group.weights(deltas.weight, deltas.mask);
        return along_arc({zero, zero, zero, V::splat(1)}, group.rotations(deltas.locals), weight);
    }

    SLOTH_DETAIL_INLINE void finish(Group<V> group, const Four<V>& turned) const noexcept {
        const V weight = group.weights(deltas.weight, deltas.mask);
        const Four<V> rotation = normalised(product(group.rotations(locals), turned), weight);
        const Four<V> kept = Four<V>::spread(V::splat(1) - weight), taken = Four<V>::spread(weight);
        group.store(group.positions(locals).plus(group.positions(deltas.locals), taken),
                    group.scales(locals) * kept.plus(group.scales(deltas.locals), taken), locals);
        group.store_rotations(rotation, locals);
    }
};

template <class V, class T>
void fade(const Trs<T>* from, LayerView<T> to, std::size_t joints, Trs<T>* out) noexcept {
    blend_groups<V>(Fade<V, T, true>{from, to, out}, joints);
}

template <class V, class T>
void add(LayerView<T> deltas, std::size_t joints, Trs<T>* locals) noexcept {
    blend_groups<V>(Add<V, T>{deltas, locals}, joints);
}

#include "mix.inl"

template <class V>
auto fractions_kernel(Backend<V>) noexcept {
    return &all_fractions<V, typename V::value_type>;
}
template <class V>
auto fade_kernel(Backend<V>) noexcept {
    return &fade<V, typename V::value_type>;
}
template <class V>
auto add_kernel(Backend<V>) noexcept {
    return &add<V, typename V::value_type>;
}
template <class V>
auto mix_kernel(Backend<V>) noexcept {
    return &mix<V, typename V::value_type>;
}
