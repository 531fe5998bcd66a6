// As many joints at once as a vector V has lanes. Included once per compiler target.

/// The joints from `first` on. A group that the array does not fill repeats the last joint in its spare
/// lanes.
template <class V, class T = typename V::value_type>
struct Group {
    using Layout = TrsLayout<T>;
    static constexpr std::size_t width = Four<V>::width;
    std::size_t first, size = width;

    SLOTH_DETAIL_INLINE std::size_t joint(std::size_t place) const noexcept {
        return first + (place < size ? place : size - 1);
    }

    SLOTH_DETAIL_INLINE V load(const T* values) const noexcept {
        if (size == width) return V::load(values + first);
        T padded[width];
        for (std::size_t place = 0; place < width; ++place) padded[place] = values[joint(place)];
        return V::load(padded);
    }

    SLOTH_DETAIL_INLINE V weights(T weight, const T* mask) const noexcept {
        return mask ? V::splat(weight) * load(mask) : V::splat(weight);
    }

    /// The quads of the positions and of the scales each have one lane that is not theirs.
    SLOTH_DETAIL_INLINE Four<V> positions(const Trs<T>* from) const noexcept {
        return load(from, Layout::position);
    }
    SLOTH_DETAIL_INLINE Four<V> scales(const Trs<T>* from) const noexcept {
        return load(from, Layout::last_quad);
    }
    SLOTH_DETAIL_INLINE Four<V> rotations(const Trs<T>* from) const noexcept {
        const Four<V> q = load(from, Layout::rotation).transposed();
        return Layout::w_first ? Four<V>{q.y, q.z, q.w, q.x} : q;
    }

    SLOTH_DETAIL_INLINE void store(const Four<V>& position, const Four<V>& scale, Trs<T>* to) const noexcept {
        store(position, to, Layout::position);
        store(scale, to, Layout::last_quad);
    }

    /// Comes last, since what is stored for the other parts reaches into the rotations.
    SLOTH_DETAIL_INLINE void store_rotations(const Four<V>& q, Trs<T>* to) const noexcept {
        store((Layout::w_first ? Four<V>{q.w, q.x, q.y, q.z} : q).transposed(), to, Layout::rotation);
    }

private:
    SLOTH_DETAIL_INLINE V load(const Trs<T>* from, std::size_t place, std::size_t offset) const noexcept {
        const T* const at[] = {Layout::scalars(from[joint(place)]),
                               Layout::scalars(from[joint(place + width - 4)])};
        return gather<V>(at, offset);
    }
    SLOTH_DETAIL_INLINE Four<V> load(const Trs<T>* from, std::size_t offset) const noexcept {
        return {load(from, 0, offset), load(from, 1, offset), load(from, 2, offset), load(from, 3, offset)};
    }
    SLOTH_DETAIL_INLINE void store(V v, Trs<T>* to, std::size_t place, std::size_t offset) const noexcept {
        T* const at[] = {Layout::scalars(to[joint(place)]), Layout::scalars(to[joint(place + width - 4)])};
        scatter(v, at, offset);
    }
    SLOTH_DETAIL_INLINE void store(const Four<V>& part, Trs<T>* to, std::size_t offset) const noexcept {
        store(part.x, to, 0, offset);
        store(part.y, to, 1, offset);
        store(part.z, to, 2, offset);
        store(part.w, to, 3, offset);
    }
};
