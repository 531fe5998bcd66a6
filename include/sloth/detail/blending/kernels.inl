// The blending kernels, over any vector type V. Included once per compiler target.

/// Runs `step` on each group of the joints. Whole groups get a copy of it in which every address is a
/// constant.
template <class V, class Step>
SLOTH_DETAIL_INLINE void for_each_group(std::size_t joints, Step& step) noexcept {
    std::size_t first = 0;
    for (; joints - first >= Group<V>::width; first += Group<V>::width) step(Group<V>{first});
    if (first != joints) step(Group<V>{first, joints - first});
}

template <class V, class T>
struct FractionCheck {
    LayerView<T> layer;
    bool all = true;

    SLOTH_DETAIL_INLINE void operator()(Group<V> group) noexcept {
        const V mask = group.load(layer.mask);
        all &= V::splat(0).all_at_most(mask) && (mask * V::splat(layer.weight)).all_at_most(V::splat(1));
    }
};

template <class V, class T>
struct Fade {
    const Trs<T>* from;
    LayerView<T> to;
    Trs<T>* out;

    SLOTH_DETAIL_INLINE void operator()(Group<V> group) const noexcept {
        const V weight = group.weights(to.weight, to.mask);
        const Four<V> rotation =
            normalised(along_arc(group.rotations(from), group.rotations(to.locals), weight), weight);
        const Four<V> kept = Four<V>::spread(V::splat(1) - weight), taken = Four<V>::spread(weight);
        group.store((group.positions(from) * kept).plus(group.positions(to.locals), taken), rotation,
                    (group.scales(from) * kept).plus(group.scales(to.locals), taken), out);
    }
};

template <class V, class T>
struct Add {
    LayerView<T> deltas;
    Trs<T>* locals;

    SLOTH_DETAIL_INLINE void operator()(Group<V> group) const noexcept {
        const V zero = V::splat(0), one = V::splat(1), weight = group.weights(deltas.weight, deltas.mask);
        const Four<V> turn = along_arc({zero, zero, zero, one}, group.rotations(deltas.locals), weight);
        const Four<V> rotation = normalised(product(group.rotations(locals), turn), weight);
        const Four<V> taken = Four<V>::spread(weight);
        group.store(
            group.positions(locals).plus(group.positions(deltas.locals), taken), rotation,
            group.scales(locals) * Four<V>::spread(one - weight).plus(group.scales(deltas.locals), taken),
            locals);
    }
};

template <class V, class T>
struct Mix {
    const Layer<T>* begin;
    const Layer<T>* end;
    Trs<T>* out;

    SLOTH_DETAIL_INLINE void operator()(Group<V> group) const noexcept {
        const V zero = V::splat(0), one = V::splat(1);
        V heaviest = zero;
        for (const Layer<T>* layer = begin; layer != end; ++layer) {
            const V weight = weights(group, *layer);
            heaviest = heaviest.if_less(weight, weight, heaviest);
        }
        // Weights are taken relative to the heaviest, so that no sum overflows and no square vanishes.
        const V unit = zero.if_less(heaviest, heaviest, one);

        // Two rotations have the same mean on the side of either.
        const Four<V> side =
            end - begin <= 2 ? group.rotations(begin->locals.data()) : leaders(group, heaviest);
        Four<V> rotation = Four<V>::splat(zero), position = rotation, scale = rotation;
        V total = zero;
        for (const Layer<T>* layer = begin; layer != end; ++layer) {
            if (layer->weight == 0) continue;
            const V weight = weights(group, *layer) / unit;
            const Four<V> q = group.rotations(layer->locals.data());
            rotation = rotation.plus(q, Four<V>::splat(signed_by(q.dot(side), weight)));
            total = total + weight;
        }
        rotation = normalised(rotation, one);

        const V divisor = zero.if_less(total, total, one);
        for (const Layer<T>* layer = begin; layer != end; ++layer) {
            if (layer->weight == 0) continue;
            const Four<V> share = Four<V>::spread(weights(group, *layer) / unit / divisor);
            position = position.plus(group.positions(layer->locals.data()), share);
            scale = scale.plus(group.scales(layer->locals.data()), share);
        }

        if (one.all_at_most(total)) return group.store(position, rotation, scale, out);
        store_weighted(group, position, rotation, scale, total);
    }

    SLOTH_DETAIL_INLINE static V weights(Group<V> group, const Layer<T>& layer) noexcept {
        return group.weights(layer.weight, layer.mask.empty() ? nullptr : layer.mask.data());
    }

    /// Each joint's rotation in its heaviest layer. A tie goes to the rotation that is nearest to a fixed one
    /// of no symmetry, so that the order of the layers has no say.
    SLOTH_DETAIL_INLINE Four<V> leaders(Group<V> group, V heaviest) const noexcept {
        const Four<V> fixed{V::splat(T(0.1732)), V::splat(T(0.2236)), V::splat(T(0.3141)),
                            V::splat(T(0.9062))};
        Four<V> leader = fixed;
        V best = V::splat(-1);
        for (const Layer<T>* layer = begin; layer != end; ++layer) {
            if (layer->weight == 0) continue;
            const Four<V> q = group.rotations(layer->locals.data());
            const V dot = q.dot(fixed), score = weights(group, *layer).if_less(heaviest, best, dot * dot);
            leader = {best.if_less(score, q.x, leader.x), best.if_less(score, q.y, leader.y),
                      best.if_less(score, q.z, leader.z), best.if_less(score, q.w, leader.w)};
            best = best.if_less(score, score, best);
        }
        return leader;
    }

    SLOTH_DETAIL_INLINE void store_weighted(Group<V> group, const Four<V>& position, const Four<V>& rotation,
                                            const Four<V>& scale, V total) const noexcept {
        Trs<T> mixed[Group<V>::width];
        T totals[Group<V>::width];
        Group<V>{0}.store(position, rotation, scale, mixed);
        total.store(totals);
        for (std::size_t place = 0; place < group.size; ++place)
            if (totals[place] > 0) out[group.first + place] = mixed[place];
    }
};

template <class V, class T>
bool all_fractions(LayerView<T> layer, std::size_t joints) noexcept {
    FractionCheck<V, T> step{layer};
    for_each_group<V>(joints, step);
    return step.all;
}

template <class V, class T>
void fade(const Trs<T>* from, LayerView<T> to, std::size_t joints, Trs<T>* out) noexcept {
    const Fade<V, T> step{from, to, out};
    for_each_group<V>(joints, step);
}

template <class V, class T>
void add(LayerView<T> deltas, std::size_t joints, Trs<T>* locals) noexcept {
    const Add<V, T> step{deltas, locals};
    for_each_group<V>(joints, step);
}

template <class V, class T>
void mix(const Layer<T>* layers, std::size_t count, std::size_t joints, Trs<T>* out) noexcept {
    const Mix<V, T> step{layers, layers + count, out};
    for_each_group<V>(joints, step);
}

template <class V, class T = typename V::value_type>
BlendKernels<T> blend_kernels_of(Backend<V>) noexcept {
    return {&all_fractions<V, T>, &fade<V, T>, &add<V, T>, &mix<V, T>};
}
