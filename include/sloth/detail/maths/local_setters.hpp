#pragma once

// The local setters of every storage. They check their arguments and store them, and need no world matrix.
// transform.hpp documents their behaviour.
//
// Here and in world_setters.hpp, the only source of exceptions is a storage that allocates room for
// `RareParts`.

#include "../../euler.hpp"
#include "node_view.hpp"

namespace sloth::detail {

template <Scalar T>
Quat<T> from_euler_in(EulerUnit unit, const Vec3<T>& angles, EulerOrder order) noexcept {
    return from_euler(unit == EulerUnit::degrees ? wrapped_radians(angles) : angles, order);
}

template <Scalar T>
Status check_euler(const Vec3<T>& angles, EulerOrder order) noexcept {
    if (!is_within(order, EulerOrder::zyx)) return Status::bad_enumerator;
    return is_finite(angles) ? Status::ok : Status::not_finite;
}

/// Returns the typed Euler angles if they were set in this order. Otherwise it extracts angles from the
/// rotation.
template <Scalar T, AxisConvention Axes>
Vec3<T> local_euler(const Local<T, Axes>& local, EulerOrder order, EulerUnit unit) noexcept {
    const bool typed = local.flags.euler_unit() != EulerUnit::none && local.flags.euler_order() == order;
    const Vec3<T> angles = typed ? load(local.rare.euler) : to_euler(local.rotation(), order);
    if (unit == (typed ? local.flags.euler_unit() : EulerUnit::radians)) return angles;
    return unit == EulerUnit::degrees ? glm::degrees(angles) : glm::radians(angles);
}

template <NodeView V>
SLOTH_DETAIL_INLINE Status set_local_position(V node, const Vec3Of<V>& position) noexcept {
    if (!is_finite(position)) [[unlikely]]
        return Status::not_finite;
    node.set_position(position);
    return Status::ok;
}

template <NodeView V>
SLOTH_DETAIL_INLINE Status set_local_scale(V node, const Vec3Of<V>& scale) noexcept {
    if (!is_finite(scale)) [[unlikely]]
        return Status::not_finite;
    node.set_scale(scale);
    return Status::ok;
}

template <NodeView V>
SLOTH_DETAIL_INLINE Status set_local_trs(V node, const Trs<ScalarOf<V>>& trs) noexcept {
    if (!is_finite(trs.position, trs.scale)) [[unlikely]]
        return Status::not_finite;
    return with_unit(trs.rotation,
                     [&](const QuatOf<V>& unit) { node.set_trs(trs.position, unit, trs.scale); });
}

template <NodeView V>
SLOTH_DETAIL_INLINE Status set_local_rotation(V node, const QuatOf<V>& rotation) noexcept {
    return with_unit(rotation, [&](const QuatOf<V>& unit) { node.set_rotation(unit); });
}

template <NodeView V>
Status set_local_euler(V node, const Vec3Of<V>& angles, EulerOrder order, EulerUnit unit) {
    if (const Status status = check_euler(angles, order); status != Status::ok) return status;
    QuatOf<V> rotation = from_euler_in(unit, angles, order);
    if (const Status status = normalise(rotation); status != Status::ok) return status;
    LocalOf<V> local = node.local();
    store(local.trs.rotation, rotation);
    store(local.rare.euler, angles);
    local.flags.set_euler(unit, order);
    node.set_local(local);
    return Status::ok;
}

template <NodeView V>
Status set_local_shear(V node, const Vec3Of<V>& cosines) {
    using Shape = Shear<ScalarOf<V>, AxesOf<V>>;
    if (!is_finite(cosines)) return Status::not_finite;
    if (!Shape::is_possible(cosines)) return Status::impossible_shear;
    LocalOf<V> local = node.local();
    // Cosines are less precise than the stored slopes. If an inspector writes back the cosines that it read,
    // keep the slopes.
    if (same(cosines, local.rare.shear.cosines())) return Status::ok;
    local.set_shear(Shape::of_cosines(cosines));
    node.set_local(local);
    return Status::ok;
}

/// Returns `computed`, but keeps each component of `present` that agrees with it within the relative
/// `tolerance`.
template <Scalar T>
SLOTH_DETAIL_INLINE Vec3<T> unless_rounding(Vec3<T> computed, const Vec3<T>& present, T tolerance) noexcept {
    for (glm::length_t i = 0; i < 3; ++i)
        if (std::abs(computed[i] - present[i]) <= tolerance * std::abs(present[i])) computed[i] = present[i];
    return computed;
}

/// Stores the parts of a decomposed matrix in `local`. If the rotation or the scale differs from the current
/// one only by rounding, the current one is kept. So a scale of 1 stays exactly 1, and typed Euler angles
/// survive.
template <Scalar T, AxisConvention Axes>
Status store_parts(Local<T, Axes>& local, Trs<T> parts, const Shear<T, Axes>& shear,
                   T scale_tolerance) noexcept {
    if (const Status status = normalise(parts.rotation); status != Status::ok) return status;
    if (is_same_rotation(parts.rotation, local.rotation(), 4 * epsilon<T>)) {
        parts.rotation = local.rotation();
    } else {
        local.flags.clear_euler();
    }
    parts.scale = unless_rounding(parts.scale, local.scale(), scale_tolerance);
    local.trs = PackedTrs<T>::of(parts);
    local.set_shear(shear);
    return Status::ok;
}

/// Decomposes the matrix of `wanted` into `local`. Where the decomposition is ambiguous, it stays close to
/// the signs of `wanted` and to `rotation_hint`.
template <Scalar T, AxisConvention Axes>
Status decompose_into(Local<T, Axes>& local, const Frame<T>& wanted, const Quat<T>& rotation_hint,
                      T scale_tolerance = rounding<T>) noexcept {
    if (const FastFrame fast(wanted.ref()); fast.is_unsheared() && is_finite(wanted.origin(), fast.scale()))
        return store_parts(local, {wanted.origin(), fast.template rotation<Axes>(), fast.scale()}, {},
                           scale_tolerance);
    const auto basis = decompose<Axes>(wanted.linear(), wanted.signs, glm::mat3_cast(rotation_hint));
    if (!is_finite(wanted.matrix) || !is_finite(basis.scale)) return Status::not_finite;
    return store_parts(local, {wanted.origin(), glm::quat_cast(basis.rotation), basis.scale},
                       Shear<T, Axes>::of(basis.shear), scale_tolerance);
}

/// Sets the node's local transform from the matrix of `wanted`. If that changes nothing, nothing is marked
/// dirty.
template <NodeView V>
Status set_decomposed(V node, const FrameOf<V>& wanted, const QuatOf<V>& rotation_hint) {
    const LocalOf<V> present = node.local();
    LocalOf<V> local = present;
    const Status status = decompose_into(local, wanted, rotation_hint);
    if (status == Status::ok && local != present) node.set_local(local);
    return status;
}

/// Like `set_local_position`, but marks nothing dirty if the node already has that position.
template <NodeView V>
Status move_to(V node, const Vec3Of<V>& position) noexcept {
    return is_finite(position) && same(position, node.local().position())
               ? Status::ok
               : set_local_position(node, position);
}

template <NodeView V>
Status set_local_matrix(V node, const Mat4Of<V>& matrix) {
    if (const Status status = check_affine(matrix); status != Status::ok) return status;
    const LocalOf<V> local = node.local();
    if (same(Mat3Of<V>(matrix), local.frame().linear())) return move_to(node, Vec3Of<V>(matrix[3]));
    return set_decomposed(node,
                          {make_affine(Mat3Of<V>(matrix), Vec3Of<V>(matrix[3])), Signs::of(local.scale())},
                          local.rotation());
}

template <Scalar T, AxisConvention Axes>
LocalValues<T> local_values(const Local<T, Axes>& local) noexcept {
    return {local.trs.unpacked(),   local.rare.shear.slopes(), local.flags.inherit(),
            load(local.rare.euler), local.flags.euler_order(), local.flags.euler_unit()};
}

template <NodeView V>
Status set_local_values(V node, LocalValues<ScalarOf<V>> values) {
    using T = ScalarOf<V>;
    auto& [trs, shear, inherit, euler, order, unit] = values;
    if (!is_within(inherit, Inherit::none) || !is_within(order, EulerOrder::zyx) ||
        !is_within(unit, EulerUnit::degrees))
        return Status::bad_enumerator;
    if (!is_finite(trs.position, trs.scale, shear, euler)) return Status::not_finite;
    // Use a wider tolerance than the setters do, because the machine that loads a file may round differently
    // from the one that saved it.
    if (const Status status = normalise(trs.rotation, rounding<T>); status != Status::ok) return status;

    LocalOf<V> local{PackedTrs<T>::of(trs)};
    if (unit != EulerUnit::none) {
        // The angles must match the quaternion within about half a degree, which accepts a file that was
        // written with few digits.
        const T agreement = std::abs(glm::dot(from_euler_in(unit, euler, order), trs.rotation));
        if (agreement < T(0.99999)) return Status::euler_mismatch;
        store(local.rare.euler, euler);
        local.flags.set_euler(unit, order);
    }
    local.set_shear(Shear<T, AxesOf<V>>::of_slopes(shear));
    local.flags.set_inherit(inherit);
    node.set_local(local);
    return Status::ok;
}

}  // namespace sloth::detail
