// The kernels for cross-fades and additive layers, for any vector type V. This file is included once per
// compiler target.

// ---- Quaternion maths, with one quaternion per lane

/// Normalises the quaternions. A zero quaternion stays zero.
template <class V>
SLOTH_DETAIL_INLINE Four<V> normalised(const Four<V>& q) noexcept {
    constexpr auto tiny = (std::numeric_limits<typename V::value_type>::min)();
    return q * Four<V>::splat(V::splat(1) / q.dot(q, tiny).sqrt());
}

/// Normalises the quaternions whose `weight` is positive, and leaves the others unchanged.
template <class V>
SLOTH_DETAIL_INLINE Four<V> normalised(const Four<V>& q, V weight) noexcept {
    const V one = V::splat(1), square = q.dot(q);
    return q * Four<V>::splat(one / V::splat(0).if_less(square * weight, square, one).sqrt());
}

/// Returns sum + q * weight, after flipping each quaternion of `q` into the hemisphere of `reference`.
template <class V>
SLOTH_DETAIL_INLINE Four<V> add_aligned(const Four<V>& sum, const Four<V>& q, V weight,
                                        const Four<V>& reference) noexcept {
    return sum.plus(q, Four<V>::splat(weight.flipped_by(q.dot(reference))));
}

/// Returns the quaternion product a * b, in the same order as GLM.
template <class V>
SLOTH_DETAIL_INLINE Four<V> product(const Four<V>& a, const Four<V>& b) noexcept {
    return {(a.w * b.x).plus(a.x, b.w).plus(a.y, b.z).minus(a.z, b.y),
            (a.w * b.y).plus(a.y, b.w).plus(a.z, b.x).minus(a.x, b.z),
            (a.w * b.z).plus(a.z, b.w).plus(a.x, b.y).minus(a.y, b.x),
            (a.w * b.w).minus(a.x, b.x).minus(a.y, b.y).minus(a.z, b.z)};
}

/// Slerps from `a` to `b` along the shortest arc, for `t` from 0 to 1, without trigonometry. The result is
/// not normalised, but at t = 0 it is exactly `a`.
///
/// Let the arc have the angle 2x and the cosine d, and let u = 2t - 1 run from -1 at `a` to 1 at `b`. The
/// point u of the arc lies in the same direction as the point tan(u * x) / tan(x) of the chord, which also
/// runs from -1 to 1. That ratio equals u * c / f, where f is a continued fraction:
///
///     c = 1 + d
///     s = 1 - d * d
///     f = c + (1 - u * u) s / (3c + (4 - u * u) s / (5c + ...))
///
/// The code keeps f as a numerator and a denominator, so it needs no division.
template <class V, std::size_t... I>
SLOTH_DETAIL_INLINE Four<V> along_arc(const Four<V>& a, const Four<V>& b, V t,
                                      std::index_sequence<I...>) noexcept {
    using T = typename V::value_type;
    constexpr T terms = sizeof...(I);
    const V zero = V::splat(0), one = V::splat(1), dot = a.dot(b), d = dot.flipped_by(dot);
    const V c = one + d, s = one.minus(dot, dot), u = t + t - one;

    // Approximate the omitted tail by a linear function of d. It matches the tail's limit at d = 0, where the
    // fraction converges slowest. 1.207 is (1 + sqrt 2) / 2.
    V numerator = V::splat(T(1.207) * (2 * terms + 1)).plus(d, V::splat(T(0.793) * (2 * terms + 1))),
      denominator = one;
    V next;
    ((next = (V::splat((terms - I) * (terms - I)).minus(u, u) * s * denominator)
                 .plus(c * V::splat(2 * (terms - I) - 1), numerator),
      denominator = numerator, numerator = next),
     ...);

    const V offset = u * c * denominator;
    return (a * Four<V>::splat(zero.if_less(t, numerator - offset, one)))
        .plus(b, Four<V>::splat(zero.if_less(t, numerator + offset, zero).flipped_by(dot)));
}

/// Slerps with enough terms for an error of 1e-6 in float, and for an error at rounding level in double.
template <class V>
SLOTH_DETAIL_INLINE Four<V> along_arc(const Four<V>& a, const Four<V>& b, V t) noexcept {
    constexpr std::size_t terms = std::is_same_v<typename V::value_type, float> ? 4 : 17;
    return along_arc(a, b, t, std::make_index_sequence<terms>{});
}

// ---- Looping over the joints

/// A weighted sum of full groups of joints, each treated as a flat array of scalars. If all the joints share
/// one weight, this blends their positions and scales in a third of the instructions. The rotations are
/// summed too, so the caller must overwrite them afterwards.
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

/// Runs the blend `step` over all the joints, one group at a time:
/// - `step.blend_rotations(group)` returns the blended quaternions, not yet normalised;
/// - `step.finish(group, rotations)` normalises them, blends the positions and scales, and stores the joints.
///
/// The two calls run as separate passes over a batch of groups. Together they would form a dependency chain
/// too long for the processor to overlap one group with the next. Full groups get their own inlined copy of
/// both calls, in which the joints' offsets are constants.
template <class V, class Step>
SLOTH_DETAIL_INLINE void blend_groups(const Step& step, std::size_t joints) noexcept {
    constexpr std::size_t width = Group<V>::width, batch = 16;
    std::size_t first = 0;
    while (joints - first >= width) {
        const std::size_t groups = (std::min)((joints - first) / width, batch);
        // An array of scalars, because g++ copies a struct of wide vectors half a vector at a time.
        alignas(V) typename V::value_type blended[batch][4 * width];
        for (std::size_t i = 0; i < groups; ++i)
            step.blend_rotations(Group<V>{first + i * width}).store(blended[i]);
        for (std::size_t i = 0; i < groups; ++i, first += width)
            step.finish(Group<V>{first}, Four<V>::load(blended[i]));
    }
    if (const Group<V> rest{first, joints - first}; rest.size != 0)
        step.finish(rest, step.blend_rotations(rest));
}

// ---- The kernels

/// Returns whether no mask entry is negative and no joint's weight is above 1, as `Fade` and `Add` require.
/// Returns false if the mask contains NaN or infinity.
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

/// The step that interpolates between two poses. `cross_fade` sets `use_slerp`. `mix_layers` with two layers
/// does not, and gets normalised linear interpolation (nlerp).
template <class V, class T, bool use_slerp, bool masked = false>
struct Fade {
    const Trs<T>* from;
    LayerView<T> to;
    Trs<T>* out;

    SLOTH_DETAIL_INLINE Four<V> blend_rotations(Group<V> group) const noexcept {
        const Four<V> a = group.rotations(from), b = group.rotations(to.locals);
        const V weight = weights(group);
        if constexpr (use_slerp) {
            if constexpr (!masked) return along_arc(a, b, weight);
            return along_arc(a.zero_if_unweighted(Four<V>::splat(V::splat(1) - weight)),
                             b.zero_if_unweighted(Four<V>::splat(weight)), weight);
        } else {
            return add_aligned(a * Four<V>::splat(V::splat(1) - weight), b, weight, a);
        }
    }

    SLOTH_DETAIL_INLINE void finish(Group<V> group, const Four<V>& blended) const noexcept {
        const V weight = weights(group);
        const Four<V> rotation = use_slerp ? normalised(blended, weight) : normalised(blended);
        if (!masked && group.size == group.width) {
            Flat<V, T> flat(from[group.first], V::splat(1) - weight);
            flat.add(to.locals[group.first], weight);
            flat.store(out[group.first]);
        } else {
            const Four<V> from_weight = Four<V>::spread(V::splat(1) - weight),
                          to_weight = Four<V>::spread(weight);
            group.store(mixed(group.positions(from), from_weight, group.positions(to.locals), to_weight),
                        mixed(group.scales(from), from_weight, group.scales(to.locals), to_weight), out);
        }
        group.store_rotations(rotation, out);
    }

    SLOTH_DETAIL_INLINE static Four<V> mixed(const Four<V>& a, const Four<V>& from_weight, const Four<V>& b,
                                             const Four<V>& to_weight) noexcept {
        return (a.zero_if_unweighted(from_weight) * from_weight)
            .plus(b.zero_if_unweighted(to_weight), to_weight);
    }

    SLOTH_DETAIL_INLINE V weights(Group<V> group) const noexcept {
        return group.weights(to.weight, masked ? to.mask : nullptr);
    }
};

/// The step for `add_layer`.
template <class V, class T>
struct Add {
    LayerView<T> deltas;
    Trs<T>* locals;

    SLOTH_DETAIL_INLINE Four<V> blend_rotations(Group<V> group) const noexcept {
        const V zero = V::splat(0), weight = group.weights(deltas.weight, deltas.mask);
        return along_arc({zero, zero, zero, V::splat(1)},
                         group.rotations(deltas.locals).zero_if_unweighted(Four<V>::splat(weight)), weight);
    }

    SLOTH_DETAIL_INLINE void finish(Group<V> group, const Four<V>& blended) const noexcept {
        const V weight = group.weights(deltas.weight, deltas.mask);
        const Four<V> rotation = normalised(product(group.rotations(locals), blended), weight);
        const Four<V> identity_weight = Four<V>::spread(V::splat(1) - weight),
                      delta_weight = Four<V>::spread(weight);
        group.store(group.positions(locals).plus(
                        group.positions(deltas.locals).zero_if_unweighted(delta_weight), delta_weight),
                    group.scales(locals) *
                        identity_weight.plus(group.scales(deltas.locals).zero_if_unweighted(delta_weight),
                                             delta_weight),
                    locals);
        group.store_rotations(rotation, locals);
    }
};

template <class V, class T>
SLOTH_DETAIL_NOINLINE void fade_all(Backend<V>, const Trs<T>* from, LayerView<T> to, std::size_t joints,
                                    Trs<T>* out) noexcept {
    if (to.mask) return blend_groups<V>(Fade<V, T, true, true>{from, to, out}, joints);
    // Do not read an input whose weight is 0, so that a NaN in it cannot reach the output.
    if (to.weight == 0) to.locals = from;
    if (to.weight == 1) from = to.locals;
    blend_groups<V>(Fade<V, T, true>{from, to, out}, joints);
}

template <class V, class T>
SLOTH_DETAIL_NOINLINE void add_all(Backend<V>, LayerView<T> deltas, std::size_t joints,
                                   Trs<T>* locals) noexcept {
    blend_groups<V>(Add<V, T>{deltas, locals}, joints);
}
