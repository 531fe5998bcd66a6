// The kernel for `mix_layers`: the weighted mean of any number of layers. This file is included once per
// compiler target.

/// The general step for `blend_groups`, which handles masks, tied weights and joints with no weight.
template <class V, class T>
struct Mix {
    std::span<const Layer<T>> layers;
    Trs<T>* out;

    SLOTH_DETAIL_INLINE Four<V> blend_rotations(Group<V> group) const noexcept {
        const V max_weight = max_weights(group);
        // With two layers, aligning to either quaternion's hemisphere gives the same mean rotation.
        const Four<V> reference = layers.size() <= 2 ? group.rotations(layers[0].locals.data())
                                                     : heaviest_rotations(group, max_weight);
        Four<V> sum = Four<V>::splat(V::splat(0));
        for (const Layer<T>& layer : layers) {
            if (layer.weight == 0) continue;
            const V weight = weights(group, layer) / max_weight;
            sum = add_aligned(sum,
                              group.rotations(layer.locals.data()).zero_if_unweighted(Four<V>::splat(weight)),
                              weight, reference);
        }
        return sum;
    }

    SLOTH_DETAIL_INLINE void finish(Group<V> group, const Four<V>& blended) const noexcept {
        const V zero = V::splat(0), one = V::splat(1), max_weight = max_weights(group);
        Four<V> position = Four<V>::splat(zero), scale = position;
        V total = zero;
        for (const Layer<T>& layer : layers) {
            if (layer.weight == 0) continue;
            const V weight = weights(group, layer) / max_weight;
            const Four<V> joint_weight = Four<V>::spread(weight);
            position = position.plus(group.positions(layer.locals.data()).zero_if_unweighted(joint_weight),
                                     joint_weight);
            scale =
                scale.plus(group.scales(layer.locals.data()).zero_if_unweighted(joint_weight), joint_weight);
            total = total + weight;
        }
        const Four<V> share = Four<V>::spread(one / zero.if_less(total, total, one));
        Four<V> rotation = normalised(blended);
        position = position * share;
        scale = scale * share;
        // A joint with no weight keeps its value in `out`.
        if (!one.all_at_most(total)) {
            rotation = Four<V>::splat(total).if_positive(rotation, group.rotations(out));
            position = Four<V>::spread(total).if_positive(position, group.positions(out));
            scale = Four<V>::spread(total).if_positive(scale, group.scales(out));
        }
        group.store(position, scale, out);
        group.store_rotations(rotation, out);
    }

    /// Returns each joint's largest weight, or 1 if all its weights are 0. The weights are divided by this
    /// value, so that their sum cannot overflow and their squares cannot underflow.
    SLOTH_DETAIL_INLINE V max_weights(Group<V> group) const noexcept {
        V max_weight = V::splat(0);
        for (const Layer<T>& layer : layers) {
            const V weight = weights(group, layer);
            max_weight = max_weight.if_less(weight, weight, max_weight);
        }
        return V::splat(0).if_less(max_weight, max_weight, V::splat(1));
    }

    SLOTH_DETAIL_INLINE static V weights(Group<V> group, const Layer<T>& layer) noexcept {
        return group.weights(layer.weight, layer.mask.empty() ? nullptr : layer.mask.data());
    }

    /// Returns each joint's rotation in its heaviest layer. If several layers are equally heavy, it picks the
    /// rotation nearest to a fixed, arbitrary quaternion, so that the order of the layers does not matter.
    /// That quaternion has no symmetry, which makes a second tie unlikely.
    SLOTH_DETAIL_INLINE Four<V> heaviest_rotations(Group<V> group, V max_weight) const noexcept {
        const Four<V> fixed{V::splat(T(0.1732)), V::splat(T(0.2236)), V::splat(T(0.3141)),
                            V::splat(T(0.9062))};
        Four<V> chosen = fixed;
        V best = V::splat(-1);
        for (const Layer<T>& layer : layers) {
            if (layer.weight == 0) continue;
            const Four<V> q = group.rotations(layer.locals.data());
            const V dot = q.dot(fixed), score = weights(group, layer).if_less(max_weight, best, dot * dot);
            chosen = Four<V>::splat(score - best).if_positive(q, chosen);
            best = best.if_less(score, score, best);
        }
        return chosen;
    }
};

/// A faster step for layers without masks, where all joints share the same heaviest layer and total weight.
template <class V, class T>
struct UnmaskedMix {
    Mix<V, T> mix;
    const Layer<T>* heaviest;
    T inverse_total;  ///< 1 divided by the sum of the weights.

    SLOTH_DETAIL_INLINE Four<V> blend_rotations(Group<V> group) const noexcept {
        const Four<V> reference = group.rotations(heaviest->locals.data());
        Four<V> sum = reference * Four<V>::splat(share(*heaviest));
        for (const Layer<T>& layer : mix.layers)
            if (&layer != heaviest && layer.weight != 0)
                sum = add_aligned(sum, group.rotations(layer.locals.data()), share(layer), reference);
        return sum;
    }

    SLOTH_DETAIL_INLINE void finish(Group<V> group, const Four<V>& blended) const noexcept {
        if (group.size != group.width) return mix.finish(group, blended);
        const Four<V> rotation = normalised(blended);
        Flat<V, T> flat(heaviest->locals[group.first], share(*heaviest));
        for (const Layer<T>& layer : mix.layers)
            if (&layer != heaviest && layer.weight != 0) flat.add(layer.locals[group.first], share(layer));
        flat.store(mix.out[group.first]);
        group.store_rotations(rotation, mix.out);
    }

    SLOTH_DETAIL_INLINE V share(const Layer<T>& layer) const noexcept {
        return V::splat(layer.weight * inverse_total);
    }
};

/// Mixes `count` layers, using the fastest step that their weights and masks allow. `count` must not be 0.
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
