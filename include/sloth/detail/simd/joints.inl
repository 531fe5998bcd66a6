// The batch kernels of `Pose`, over any vector type V. Included after compose.inl, once per compiler target.

/// A quad from each of `V::quads` addresses.
template <class V, class T>
SLOTH_DETAIL_INLINE V gather(const T* const* from, std::size_t offset) noexcept {
    if constexpr (V::quads == 1) {
        return V::load(from[0] + offset);
    } else {
        return V::gather(from, offset);
    }
}

/// The same quad in every place.
template <class V, class T>
SLOTH_DETAIL_INLINE V repeat(const T* from) noexcept {
    if constexpr (V::quads == 1) {
        return V::load(from);
    } else {
        return V::repeat(from);
    }
}

/// Multiplies each joint's parent by its local matrix, with lanes across the columns of the product.
/// `x`, `y` and `z` hold the rows of the local matrices, a quad per joint.
template <int Joint, int Column, class V, class T>
SLOTH_DETAIL_INLINE void multiply_rows(const JointStep* const* steps, V x, V y, V z, T* models) noexcept {
    const T* const parent = models + steps[Joint]->parent_offset();
    V sum = V::repeat(parent) * x.template spread<Joint, Column>();
    sum = sum.plus(V::repeat(parent + 4), y.template spread<Joint, Column>());
    sum = sum.plus(V::repeat(parent + 8), z.template spread<Joint, Column>());
    if constexpr (Column + V::quads == 4) sum = sum + V::last_quad(parent + 12);
    sum.store(models + steps[Joint]->model_offset() + std::ptrdiff_t{4} * Column);

    if constexpr (Column + V::quads < 4) {
        multiply_rows<Joint, Column + V::quads>(steps, x, y, z, models);
    } else if constexpr (Joint + 1 < V::quads) {
        multiply_rows<Joint + 1, 0>(steps, x, y, z, models);
    }
}

template <class V, class T>
void compute_models(const JointStep* steps, std::size_t count, const Trs<T>* locals, T* models) noexcept {
    using Layout = TrsLayout<T>;
    for (std::size_t i = 0; i < count; i += V::quads) {
        // A short last group computes its last joint again.
        const JointStep* group[V::quads];
        const T* local[V::quads];
        for (std::size_t k = 0; k < V::quads; ++k) {
            group[k] = steps + (i + k < count ? i + k : count - 1);
            local[k] = Layout::scalars(locals[group[k]->joint]);
        }
        const V position = gather<V>(local, Layout::position);
        const V scale = gather<V>(local, Layout::scale);
        V rotation = gather<V>(local, Layout::rotation);
        if constexpr (Layout::w_first) rotation = rotation.template shuffle<1, 2, 3, 0>();

        if constexpr (V::quads == 1) {
            compose(models + group[0]->parent_offset(), position, rotation, scale,
                    models + group[0]->model_offset());
        } else {
            const Diagonals<V> d = scaled_rotation(rotation, scale);
            const V x = d.main.template blend<2>(d.last).template blend<4>(d.next).template blend<8>(
                lane<0>(position));
            const V y = d.next.template blend<2>(d.main).template blend<4>(d.last).template blend<8>(
                lane<1>(position));
            const V z = d.last.template blend<2>(d.next).template blend<4>(d.main).template blend<8>(
                lane<2>(position));
            multiply_rows<0, 0>(group, x, y, z, models);
        }
    }
}

template <class V, class T>
bool all_unit(const Trs<T>* locals, std::size_t count) noexcept {
    using Layout = TrsLayout<T>;
    bool all = true;
    for (std::size_t i = 0; i < count; i += V::quads) {
        const T* local[V::quads];
        for (std::size_t k = 0; k < V::quads; ++k)
            local[k] = Layout::scalars(locals[i + k < count ? i + k : count - 1]);
        const V q = gather<V>(local, Layout::rotation);
        const V squares = q * q;
        const V pairs = squares + squares.template shuffle<1, 0, 3, 2>();
        const V error = pairs + pairs.template shuffle<2, 3, 0, 1>() - V::splat(1);
        all &= (error * error).all_at_most(V::splat(unit_tolerance<T> * unit_tolerance<T>));
    }
    return all;
}

/// out = a * b, for general 4x4 matrices.
template <class V, class T>
SLOTH_DETAIL_INLINE void multiply(const T* a, const T* b, T* out) noexcept {
    const V x = repeat<V>(a), y = repeat<V>(a + 4), z = repeat<V>(a + 8), w = repeat<V>(a + 12);
    for (int at = 0; at < 16; at += 4 * V::quads) {
        const V column = V::load(b + at);
        (x * lane<0>(column))
            .plus(y, lane<1>(column))
            .plus(z, lane<2>(column))
            .plus(w, lane<3>(column))
            .store(out + at);
    }
}

template <class V, class T>
void write_columns(const T* models, const T* inverse_binds, std::size_t count, T* out) noexcept {
    for (std::size_t i = 0; i < count; ++i)
        multiply<V>(models + 16 * i, inverse_binds + 16 * i, out + 16 * i);
}

template <class V, class T>
void write_rows(const T* models, const T* inverse_binds, std::size_t count, T* out) noexcept {
    using Narrow = std::conditional_t<V::quads == 1, V, Quad<T>>;
    for (std::size_t i = 0; i < count; ++i) {
        T product[16];
        multiply<V>(models + 16 * i, inverse_binds + 16 * i, product);
        Narrow::store_rows(product, out + 12 * i);
    }
}

template <class V, class T = typename V::value_type>
inline constexpr JointKernels<T> kernels = {&compute_models<V, T>, &all_unit<V, T>, &write_columns<V, T>,
                                            &write_rows<V, T>};
