// The weighted mean of any number of layers. Included once per compiler target.

template <class V, class T>
struct Mix {
    std::span<const Layer<T>> layers;
    Trs<T>* out;

    SLOTH_DETAIL_INLINE Four<V> turn(Group<V> group) const noexcept {
        const V top = heaviest(group);
        // Two rotations have the same mean on the side of either.
        const Four<V> side =
            layers.size() <= 2 ? group.rotations(layers[0].locals.data()) : leaders(group, top);
        Four<V> sum = Four<V>::splat(V::splat(0));
        for (const Layer<T>& layer : layers) {
            if (layer.weight == 0) continue;
            const V weight = weights(group, layer) / top;
            sum = add_aligned(sum, group.rotations(layer.locals.data()).unless_silent(Four<V>::splat(weight)),
                              weight, side);
        }
        return sum;
    }

    SLOTH_DETAIL_INLINE void finish(Group<V> group, const Four<V>& turned) const noexcept {
        const V zero = V::splat(0), one = V::splat(1), top = heaviest(group);
        Four<V> position = Four<V>::splat(zero), scale = position;
        V total = zero;
        for (const Layer<T>& layer : layers) {
            if (layer.weight == 0) continue;
            const V weight = weights(group, layer) / top;
            const Four<V> each = Four<V>::spread(weight);
            position = position.plus(group.positions(layer.locals.data()).unless_silent(each), each);
            scale = scale.plus(group.scales(layer.locals.data()).unless_silent(each), each);
            total = total + weight;
        }
        const Four<V> share = Four<V>::spread(one / zero.if_less(total, total, one));
        Four<V> rotation = normalised(turned);
        position = position * share;
        scale = scale * share;
        if (!one.all_at_most(total)) {
            rotation = Four<V>::splat(total).if_positive(rotation, group.rotations(out));
            position = Four<V>::spread(total).if_positive(position, group.positions(out));
            scale = Four<V>::spread(total).if_positive(scale, group.scales(out));
        }
        group.store(position, scale, out);
        group.store_rotations(rotation, out);
    }

    /// Each joint's greatest weight, or 1 if it has none. Beside that, no sum overflows and no square
    /// vanishes.
    SLOTH_DETAIL_INLINE V heaviest(Group<V> group) const noexcept {
        V top = V::splat(0);
        for (const Layer<T>& layer : layers) {
            const V weight = weights(group, layer);
            top = top.if_less(weight, weight, top);
        }
        return V::splat(0).if_less(top, top, V::splat(1));
    }

    SLOTH_DETAIL_INLINE static V weights(Group<V> group, const Layer<T>& layer) noexcept {
        return group.weights(layer.weight, layer.mask.empty() ? nullptr : layer.mask.data());
    }

    /// Each joint's rotation in its heaviest layer. A tie goes to the rotation that is nearest to a fixed one
    /// of no symmetry, so that the order of the layers has no say.
    SLOTH_DETAIL_INLINE Four<V> leaders(Group<V> group, V top) const noexcept {
        const Four<V> fixed{V::splat(T(0.1732)), V::splat(T(0.2236)), V::splat(T(0.3141)),
                            V::splat(T(0.9062))};
        Four<V> leader = fixed;
        V best = V::splat(-1);
        for (const Layer<T>& layer : layers) {
            if (layer.weight == 0) continue;
            const Four<V> q = group.rotations(layer.locals.data());
            const V dot = q.dot(fixed), score = weights(group, layer).if_less(top, best, dot * dot);
            leader = Four<V>::splat(score - best).if_positive(q, leader);
            best = best.if_less(score, score, best);
        }
        return leader;
    }
};

/// The same without masks, where all joints share one heaviest layer and one total.
template <class V, class T>
struct UnmaskedMix {
    Mix<V, T> mix;
    const Layer<T>* heaviest;
    T unit;  ///< The reciprocal of the total.

    SLOTH_DETAIL_INLINE Four<V> turn(Group<V> group) const noexcept {
        const Four<V> side = group.rotations(heaviest->locals.data());
        Four<V> sum = side * Four<V>::splat(share(*heaviest));
        for (const Layer<T>& layer : mix.layers)
            if (&layer != heaviest && layer.weight != 0)
                sum = add_aligned(sum, group.rotations(layer.locals.data()), share(layer), side);
        return sum;
    }

    SLOTH_DETAIL_INLINE void finish(Group<V> group, const Four<V>& turned) const noexcept {
        if (group.size != group.width) return mix.finish(group, turned);
        const Four<V> rotation = normalised(turned);
        Flat<V, T> flat(heaviest->locals[group.first], share(*heaviest));
        for (const Layer<T>& layer : mix.layers)
            if (&layer != heaviest && layer.weight != 0) flat.add(layer.locals[group.first], share(layer));
        flat.store(mix.out[group.first]);
        group.store_rotations(rotation, mix.out);
    }

    SLOTH_DETAIL_INLINE V share(const Layer<T>& layer) const noexcept {
        return V::splat(layer.weight * unit);
    }
};

template <class V, class T>
SLOTH_DETAIL_NOINLINE void mix_all(Backend<V>, const Layer<T>* first, std::size_t count, std::size_t joints,
                                   Trs<T>* out) noexcept {
    const Mix<V, T> step{{first, count}, out};
    const Layer<T>* heaviest = first;
    bool masked = false, tied = false;
    T total = 0;
    for (const Layer<T>& layer : step.layers) {
        masked |= !layer.mask.empty();
        total += layer.weight;
        if (layer.weight < heaviest->weight) continue;
        tied = layer.weight == heaviest->weight && &layer != heaviest;
        heaviest = &layer;
    }
    if (masked || (tied && count > 2) || !std::isnormal(total)) {
        blend_groups<V>(step, joints);
    } else if (count == 2 && first[0].weight != 0 && first[1].weight != 0) {
        const Layer<T>& other = first[heaviest == first ? 1 : 0];
        blend_groups<V>(
            Fade<V, T, false>{heaviest->locals.data(), {other.locals.data(), other.weight / total}, out},
            joints);
    } else {
        blend_groups<V>(UnmaskedMix<V, T>{step, heaviest, 1 / total}, joints);
    }
}
