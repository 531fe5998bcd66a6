#pragma once

#include <cstring>

#include "../simd/baseline.hpp"
#include "piece.hpp"

namespace sloth::detail {

/// A `PackedTrs` in registers. The fourth lanes of the position and the scale mean nothing.
template <Scalar T>
struct QuadTrs {
    Quad<T> position, scale, rotation;

    SLOTH_DETAIL_INLINE static QuadTrs load(const PackedTrs<T>& from) noexcept {
        return {Quad<T>::load(from.position), Quad<T>::load(from.scale), Quad<T>::load(from.rotation)};
    }

    /// In the order of the fields, since the first two stores each reach into the next.
    SLOTH_DETAIL_INLINE void store(PackedTrs<T>& to) const noexcept {
        position.store(to.position);
        scale.store(to.scale);
        rotation.store(to.rotation);
    }
};

/// `joined(above, ...)` on vectors, for the many nodes that may share an untracked parent. Each part of the
/// result is linear in the same part of the node's local.
template <Scalar T>
class Folder {
public:
    Folder() = default;

    /// `above` has an even scale.
    explicit Folder(const Trs<T>& above) noexcept {
        const Mat4<T> matrix = to_matrix(above);
        std::memcpy(moves_, &matrix, sizeof moves_);
        std::memcpy(scale_, &above.scale, 3 * sizeof(T));

        const Quat<T> q = above.rotation;
        const Vec3<T> side = mirrored_axis(above.scale, Vec3<T>(T(1)));
        store(turns_[0], make_quat(q.w, q.z, -q.y, -q.x) * side.x);
        store(turns_[1], make_quat(-q.z, q.w, q.x, -q.y) * side.y);
        store(turns_[2], make_quat(q.y, -q.x, q.w, -q.z) * side.z);
        store(turns_[3], q);
    }

    SLOTH_DETAIL_INLINE QuadTrs<T> join(const QuadTrs<T>& below) const noexcept {
        const auto sum = [](const T(&columns)[4][4], V v) {
            return (V::load(columns[0]) * baseline::lane<0>(v))
                .plus(V::load(columns[1]), baseline::lane<1>(v))
                .plus(V::load(columns[2]), baseline::lane<2>(v));
        };
        return {V::load(moves_[3]) + sum(moves_, below.position), V::load(scale_) * below.scale,
                sum(turns_, below.rotation).plus(V::load(turns_[3]), baseline::lane<3>(below.rotation))};
    }

private:
    using V = Quad<T>;
    T moves_[4][4]{}, scale_[4]{}, turns_[4][4]{};
};

}  // namespace sloth::detail
