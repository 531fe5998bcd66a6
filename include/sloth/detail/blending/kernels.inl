// Cross-fades and additive layers, over any vector type V. Included once per compiler target.

// ---- Quaternion maths, on a rotation in each lane

/// The rotations at unit length, or zero if they have none.
template <class V>
SLOTH_DETAIL_INLINE Four<V> normalised(const Four<V>& q) noexcept {
    constexpr auto tiny = (std::numeric_limits<typename V::value_type>::min)();
    return q * Four<V>::splat(V::splat(1) / q.dot(q, tiny).sqrt());
}

/// The same, but those of no `weight` stay as they are.
template <class V>
SLOTH_DETAIL_INLINE Four<V> normalised(const Four<V>& q, V weight) noexcept {
    const V one = V::splat(1), square = q.dot(q);
    return q * Four<V>::splat(one / V::splat(0).if_less(square * weight, square, one).sqrt());
}

/// sum + q * weight, with each rotation of `q` on the side of that of `side`.
template <class V>
SLOTH_DETAIL_INLINE Four<V> add_aligned(const Four<V>& sum, const Four<V>& q, V weight,
                                        const Four<V>& side) noexcept {
    return sum.plus(q, Four<V>::splat(weight.flipped_by(q.dot(side))));
}

/// The product of the rotations, as GLM's a * b.
template <class V>
SLOTH_DETAIL_INLINE Four<V> product(const Four<V>& a, const Four<V>& b) noexcept {
    return {(a.w * b.x).plus(a.x, b.w).plus(a.y, b.z).minus(a.z, b.y),
            (a.w * b.y).plus(a.y, b.w).plus(a.z, b.x).minus(a.x, b.z),
            (a.w * b.z).plus(a.z, b.w).plus(a.x, b.y).minus(a.y, b.x),
            (a.w * b.w).minus(a.x, b.x).minus(a.y, b.y).minus(a.z, b.z)};
}

/// The rotations a share `t` of the short way from `a` to `b`, for t from 0 to 1. Not yet normalised, but
/// exactly `a` at 0.
///
/// Seen from the middle of an arc with cosine d, the point at u = 2t - 1 lies over the point u * c / f of the
/// chord, where c = 1 + d, s = 1 - d * d and f = c + (1 - u * u) s / (3c + (4 - u * u) s / (5c + ...)).
/// This is the continued fraction of tan(u * x) / tan(x). Kept as one quotient, it needs no division.
template <class V, std::size_t... I>
SLOTH_DETAIL_INLINE Four<V> along_arc(const Four<V>& a, const Four<V>& b, V t,
                                      std::index_sequence<I...>) noexcept {
    using T = typename V::value_type;
    constexpr T terms = sizeof...(I);
    const V zero = V::splat(0), one = V::splat(1), dot = a.dot(b), d = dot.flipped_by(dot);
    const V c = one + d, s = one.minus(dot, dot), u = t + t - one;

    // The rest of the fraction is taken at its limit for d = 0, where it converges slowest: (1 + sqrt 2) / 2.
    V over = V::splat(T(1.207) * (2 * terms + 1)).plus(d, V::splat(T(0.793) * (2 * terms + 1))), under = one;
    V next;
    ((next = (V::splat((terms - I) * (terms - I)).minus(u, u) * s * under)
                 .plus(c * V::splat(2 * (terms - I) - 1), over),
      under = over, over = next),
     ...);

    const V offset = u * c * under;
    return (a * Four<V>::splat(zero.if_less(t, over - offset, one)))
        .plus(b, Four<V>::splat(zero.if_less(t, over + offset, zero).flipped_by(dot)));
}

/// With enough terms for an error of 1e-6 in float, and of a rounding in double.
template <class V>
SLOTH_DETAIL_INLINE Four<V> along_arc(const Four<V>& a, const Four<V>& b, V t) noexcept {
    constexpr std::size_t terms = std::is_same_v<typename V::value_type, float> ? 4 : 17;
    return along_arc(a, b, t, std::make_index_sequence<terms>{});
}

// ---- Going through the joints

/// Every scalar of a whole group as it lies in memory, rotations included. Where all joints have one weight,
/// this blends their positions and scales in a third of the instructions.
template <class V, class T, class Indices = std::make_index_sequence<sizeof(Trs<T>) / sizeof(T)>>
struct Flat;

template <class V, class T, std::size_t... I>
struct Flat<V, T, std::index_sequence<I...>> {
    V parts[sizeof...(I)];

    SLOTH_DETAIL_INLINE Flat(const Trs<T>& first, V weight) noexcept
        : parts{(V::load(TrsLayout<T>::scalars(first) + I * Group<V>::width) * weight)...} {}

    SLOTH_DETAIL_INLINE void add(const Trs<T>& first, V weight) noexcept {
        ((parts[I] = parts[I].plus(V::load(TrsLayout<T>::scalars(first) + I * Group<V>::width), weight)),
         ...);
    }
    SLOTH_DETAIL_INLINE void store(Trs<T>& first) const noexcept {
        (parts[I].store(TrsLayout<T>::scalars(first) + I * Group<V>::width), ...);
    }
};

/// Blends in two passes over a batch of groups, since a processor does not look far enough ahead to overlap
/// one long chain of operations with the next. `step.turn(group)` gives rotations of any length, and
/// `step.finish(group, rotations)` stores the joints. Whole groups get a copy of both with constant
/// addresses.
template <class V, class Step>
SLOTH_DETAIL_INLINE void blend_groups(const Step& step, std::size_t joints) noexcept {
    constexpr std::size_t width = Group<V>::width, batch = 16;
    std::size_t first = 0;
    while (joints - first >= width) {
        const std::size_t groups = (std::min)((joints - first) / width, batch);
        // Scalars, because g++ copies a struct of wide vectors in halves.
        alignas(V) typename V::value_type turned[batch][4 * width];
        for (std::size_t i = 0; i < groups; ++i) step.turn(Group<V>{first + i * width}).store(turned[i]);
        for (std::size_t i = 0; i < groups; ++i, first += width)
            step.finish(Group<V>{first}, Four<V>::load(turned[i]));
    }
    if (const Group<V> rest{first, joints - first}; rest.size != 0) step.finish(rest, step.turn(rest));
}

// ---- The kernels

/// Whether no mask entry is negative and no weight is above 1, as `Fade` and `Add` need. False for NaN.
template <class V, class T>
SLOTH_DETAIL_NOINLINE bool all_fractions(Backend<V>, LayerView<T> layer, std::size_t joints) noexcept {
    bool all = true;
    V sum = V::splat(0);
    for (std::size_t first = 0; first < joints; first += Group<V>::width) {
        const V mask = Group<V>{first, (std::min)(joints - first, Group<V>::width)}.load(layer.mask);
        all &= V::splat(0).all_at_most(mask) && (mask * V::splat(layer.weight)).all_at_most(V::splat(1));
        sum = sum + mask;
    }
    return all && all_finite(sum);
}

/// Unless it is `steady`, the rotations follow the chord: the mix of two layers.
template <class V, class T, bool steady, bool masked = false>
struct Fade {
    const Trs<T>* from;
    LayerView<T> to;
    Trs<T>* out;

    SLOTH_DETAIL_INLINE Four<V> turn(Group<V> group) const noexcept {
        const Four<V> a = group.rotations(from), b = group.rotations(to.locals);
        const V weight = weights(group);
        if constexpr (steady) {
            if constexpr (!masked) return along_arc(a, b, weight);
            return along_arc(a.unless_silent(Four<V>::splat(V::splat(1) - weight)),
                             b.unless_silent(Four<V>::splat(weight)), weight);
        } else {
            return add_aligned(a * Four<V>::splat(V::splat(1) - weight), b, weight, a);
        }
    }

    SLOTH_DETAIL_INLINE void finish(Group<V> group, const Four<V>& turned) const noexcept {
        const V weight = weights(group);
        const Four<V> rotation = steady ? normalised(turned, weight) : normalised(turned);
        if (!masked && group.size == group.width) {
            Flat<V, T> flat(from[group.first], V::splat(1) - weight);
            flat.add(to.locals[group.first], weight);
            flat.store(out[group.first]);
        } else {
            const Four<V> kept = Four<V>::spread(V::splat(1) - weight), taken = Four<V>::spread(weight);
            group.store(mixed(group.positions(from), kept, group.positions(to.locals), taken),
                        mixed(group.scales(from), kept, group.scales(to.locals), taken), out);
        }
        group.store_rotations(rotation, out);
    }

    SLOTH_DETAIL_INLINE static Four<V> mixed(const Four<V>& a, const Four<V>& kept, const Four<V>& b,
                                             const Four<V>& taken) noexcept {
        return (a.unless_silent(kept) * kept).plus(b.unless_silent(taken), taken);
    }

    SLOTH_DETAIL_INLINE V weights(Group<V> group) const noexcept {
        return group.weights(to.weight, masked ? to.mask : nullptr);
    }
};

template <class V, class T>
struct Add {
    LayerView<T> deltas;
    Trs<T>* locals;

    SLOTH_DETAIL_INLINE Four<V> turn(Group<V> group) const noexcept {
        const V zero = V::splat(0), weight = group.weights(deltas.weight, deltas.mask);
        return along_arc({zero, zero, zero, V::splat(1)},
                         group.rotations(deltas.locals).unless_silent(Four<V>::splat(weight)), weight);
    }

    SLOTH_DETAIL_INLINE void finish(Group<V> group, const Four<V>& turned) const noexcept {
        const V weight = group.weights(deltas.weight, deltas.mask);
        const Four<V> rotation = normalised(product(group.rotations(locals), turned), weight);
        const Four<V> kept = Four<V>::spread(V::splat(1) - weight), taken = Four<V>::spread(weight);
        group.store(group.positions(locals).plus(group.positions(deltas.locals).unless_silent(taken), taken),
                    group.scales(locals) * kept.plus(group.scales(deltas.locals).unless_silent(taken), taken),
                    locals);
        group.store_rotations(rotation, locals);
    }
};

template <class V, class T>
SLOTH_DETAIL_NOINLINE void fade_all(Backend<V>, const Trs<T>* from, LayerView<T> to, std::size_t joints,
                                    Trs<T>* out) noexcept {
    if (to.mask) return blend_groups<V>(Fade<V, T, true, true>{from, to, out}, joints);
    // An input that has no weight is not read.
    if (to.weight == 0) to.locals = from;
    if (to.weight == 1) from = to.locals;
    blend_groups<V>(Fade<V, T, true>{from, to, out}, joints);
}

template <class V, class T>
SLOTH_DETAIL_NOINLINE void add_all(Backend<V>, LayerView<T> deltas, std::size_t joints,
                                   Trs<T>* locals) noexcept {
    blend_groups<V>(Add<V, T>{deltas, locals}, joints);
}
