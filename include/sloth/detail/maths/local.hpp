#pragma once

// The types in which the storages keep a node's local transform, and the rule for interpolating a local
// transform between two ticks.

#include <cstring>

#include "../../trs.hpp"
#include "frame.hpp"

namespace sloth::detail {

template <Scalar T>
SLOTH_DETAIL_INLINE Vec3<T> load(const T (&from)[3]) noexcept {
    return {from[0], from[1], from[2]};
}

template <Scalar T>
SLOTH_DETAIL_INLINE Quat<T> load(const T (&from)[4]) noexcept {
    return make_quat(from[0], from[1], from[2], from[3]);
}

template <Scalar T>
void store(T (&to)[3], const Vec3<T>& v) noexcept {
    std::memcpy(to, &v, sizeof to);
}

template <Scalar T>
void store(T (&to)[4], const Quat<T>& q) noexcept {
    const T parts[] = {q.x, q.y, q.z, q.w};
    std::memcpy(to, parts, sizeof to);
}

/// Loads a matrix from 16 scalars. It avoids memcpy, with which g++ leaves an unused copy on the stack and
/// doubles the cost of reading a clean node. g++ 12 also leaves such a copy if the result initialises a
/// `const` variable, so hot loops leave their variable mutable.
template <Scalar T>
Mat4<T> load_matrix(const T* from) noexcept {
    const auto column = [](const T* at) { return Vec4<T>(at[0], at[1], at[2], at[3]); };
    return {column(from), column(from + 4), column(from + 8), column(from + 12)};
}

/// One byte of flags for a node: its inheritance mode, whether it has shear, and the unit and order of its
/// *typed* Euler angles. Typed angles are the ones last passed to a local Euler setter, kept so that they
/// read back unchanged.
class LocalFlags {
public:
    EulerUnit euler_unit() const noexcept { return static_cast<EulerUnit>(get(unit_bits, 0)); }
    EulerOrder euler_order() const noexcept { return static_cast<EulerOrder>(get(order_bits, 2)); }
    Inherit inherit() const noexcept { return static_cast<Inherit>(get(inherit_bits, 5)); }
    bool is_sheared() const noexcept { return get(shear_bit, 7) != 0; }

    /// Returns whether the node has shear or typed Euler angles, and so needs its `RareParts`.
    bool has_rare_parts() const noexcept { return get(unit_bits | shear_bit, 0) != 0; }

    /// Returns whether shear or partial inheritance makes the world matrix differ from parent * T * R * S.
    bool is_general() const noexcept { return get(inherit_bits | shear_bit, 0) != 0; }

    void set_euler(EulerUnit unit, EulerOrder order) noexcept {
        set(unit_bits | order_bits, static_cast<unsigned>(unit) | static_cast<unsigned>(order) << 2);
    }
    void clear_euler() noexcept { set(unit_bits | order_bits, 0); }
    void set_inherit(Inherit mode) noexcept { set(inherit_bits, static_cast<unsigned>(mode) << 5); }
    void set_sheared(bool sheared) noexcept { set(shear_bit, sheared ? shear_bit : 0); }

    friend bool operator==(const LocalFlags&, const LocalFlags&) = default;

private:
    static constexpr unsigned unit_bits = 0x03, order_bits = 0x1C, inherit_bits = 0x60, shear_bit = 0x80;

    unsigned get(unsigned mask, int shift) const noexcept { return (bits_ & mask) >> shift; }
    void set(unsigned mask, unsigned value) noexcept {
        bits_ = static_cast<unsigned char>((bits_ & ~mask) | value);
    }

    unsigned char bits_ = 0;
};

/// A `Trs` stored as plain arrays, because GLM's settings change the size and component order of GLM's own
/// types. The SIMD kernel loads four scalars from `position` and from `scale`, so neither may be the last
/// member.
template <Scalar T>
struct PackedTrs {
    T position[3] = {0, 0, 0};
    T scale[3] = {1, 1, 1};
    T rotation[4] = {0, 0, 0, 1};

    Trs<T> unpacked() const noexcept { return {load(position), load(rotation), load(scale)}; }

    static PackedTrs of(const Trs<T>& trs) noexcept {
        PackedTrs packed;
        store(packed.position, trs.position);
        store(packed.scale, trs.scale);
        store(packed.rotation, trs.rotation);
        return packed;
    }

    friend bool operator==(const PackedTrs&, const PackedTrs&) = default;
};

/// Updates the flags of a node that is about to receive a whole `Trs` with this rotation. The shear is always
/// cleared. The typed Euler angles are kept only if the rotation is unchanged.
template <Scalar T>
void clear_rare_parts(LocalFlags& flags, const PackedTrs<T>& present, const Quat<T>& rotation) noexcept {
    flags.set_sheared(false);
    if (!same(load(present.rotation), rotation)) flags.clear_euler();
}

/// The *rare parts* of a local transform, which few nodes have: shear and typed Euler angles. Each is valid
/// only while the node's `LocalFlags` say that it is in use.
template <Scalar T, AxisConvention Axes>
struct RareParts {
    Shear<T, Axes> shear;
    T euler[3] = {0, 0, 0};

    /// Returns a copy with the unused parts set to zero, so that leftover values cannot make two snapshots
    /// differ.
    RareParts in_use(LocalFlags flags) const noexcept {
        RareParts used;
        if (flags.is_sheared()) used.shear = shear;
        if (flags.euler_unit() != EulerUnit::none) store(used.euler, load(euler));
        return used;
    }

    friend bool operator==(const RareParts&, const RareParts&) = default;
};

/// A node's complete local state, as one value that every storage can read and write.
template <Scalar T, AxisConvention Axes>
struct Local {
    PackedTrs<T> trs{};
    RareParts<T, Axes> rare{};
    LocalFlags flags{};

    Vec3<T> position() const noexcept { return load(trs.position); }
    Quat<T> rotation() const noexcept { return load(trs.rotation); }
    Vec3<T> scale() const noexcept { return load(trs.scale); }

    void set_shear(const Shear<T, Axes>& shear) noexcept {
        flags.set_sheared(shear != Shear<T, Axes>{});
        rare.shear = shear;
    }

    /// Returns rotation * shear, which gives the local axes without their scale.
    Mat3<T> axes() const noexcept {
        const Mat3<T> m = glm::mat3_cast(rotation());
        return flags.is_sheared() ? m * rare.shear.matrix() : m;
    }

    Frame<T> frame() const noexcept {
        return {make_affine(scaled(axes(), scale()), position()), Signs::of(scale())};
    }

    friend bool operator==(const Local&, const Local&) = default;
};

/// Returns `from` with the scale signs of `to`. Interpolating from the result makes a scale change its sign
/// at once, instead of passing through zero.
template <Scalar T>
Trs<T> with_mirrors_of(const Trs<T>& to, Trs<T> from) noexcept {
    for (glm::length_t axis = 0; axis < 3; ++axis)
        if (to.scale[axis] != 0 && (from.scale[axis] < 0) != (to.scale[axis] < 0)) from.scale[axis] *= -1;
    return from;
}

/// Interpolates a local transform between two ticks. Returns exactly `from` at alpha 0 and exactly `to` at
/// alpha 1. If the two are equal, every alpha returns that value exactly, so a resting node does not jitter.
template <Scalar T>
Trs<T> between(const Trs<T>& from, const Trs<T>& to, T alpha) noexcept {
    if (alpha == 0) return from;
    if (alpha == 1 || from == to) return to;
    return blend(with_mirrors_of(to, from), to, alpha);
}

}  // namespace sloth::detail
