// How the blending kernels go through the joints. Included once per compiler target.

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
