#pragma once

// The reference that the tests compare with.

#include "checks.hpp"

namespace test {

/// Past this condition number, float leaves too few digits for a comparison to mean much.
inline constexpr double well_conditioned = 1000;

constexpr int column_of(sloth::Axis axis) { return static_cast<int>(axis) % 3; }

/// The shear that the slopes of `LocalValues` stand for: up leans along forward, and right along both.
template <class Axes>
dmat3 shear_of(const dvec3& slopes) {
    constexpr int f = column_of(Axes::forward), u = column_of(Axes::up), r = column_of(Axes::right);
    const dmat3 by_pair(0, slopes.x, slopes.y, slopes.x, 0, slopes.z, slopes.y, slopes.z, 0), e(1);
    dmat3 m(1);
    m[u] = glm::normalize(e[u] + by_pair[u][f] * e[f]);
    m[r] = glm::normalize(e[r] + by_pair[r][f] * e[f] + by_pair[r][u] * e[u]);
    return m;
}

/// A node's world state, worked out from the locals in double precision and without sloth's own maths.
struct Expected {
    dmat4 matrix{1};
    dquat product = cast<double>(yaw(0));
    dvec3 signs{1};
    bool has_zero = false;
    double stretch = 1, reach = 0, depth = 0;  ///< The sizes that rounding errors are relative to.
    double slack = 1;  ///< How many times more than its own rounding the frame above may be off.

    template <class T>
    Expected then(const sloth::Trs<T>& trs, const dmat4& local) const {
        const dvec3 scale(trs.scale), size = glm::abs(scale);
        return {matrix * local,
                product * cast<double>(trs.rotation),
                signs * (2.0 * glm::step(0.0, scale) - 1.0),
                has_zero || std::min({size.x, size.y, size.z}) == 0,
                stretch * std::max({size.x, size.y, size.z}),
                reach + stretch * glm::length(dvec3(trs.position)),
                depth + 1,
                slack};
    }

    /// The same for values as a file holds them, with `shear_of` for their slopes.
    template <class Axes, class T>
    Expected then(const sloth::LocalValues<T>& local) const {
        const sloth::Trs<T>& trs = local.trs;
        return then(trs, matrix_of<T>({trs.position, trs.rotation}) *
                             dmat4(shear_of<Axes>(dvec3(local.shear))) * matrix_of<T>({.scale = trs.scale}));
    }

    /// The axes without their signs, by Gram and Schmidt: forward first, then up.
    template <class Axes>
    dquat rotation() const {
        constexpr int f = column_of(Axes::forward), u = column_of(Axes::up), r = column_of(Axes::right);
        dmat3 m = linear();
        for (int i = 0; i < 3; ++i) m[i] *= signs[i];
        m[f] = glm::normalize(m[f]);
        // Twice, since one pass loses the square of the condition number, and double has no digits to spare.
        for (int pass = 0; pass < 2; ++pass) {
            m[u] = glm::normalize(m[u] - m[f] * glm::dot(m[u], m[f]));
            m[r] = glm::normalize(m[r] - m[f] * glm::dot(m[r], m[f]) - m[u] * glm::dot(m[r], m[u]));
        }
        return glm::quat_cast(m);
    }

    /// The frame above a child that inherits in this way.
    template <class Axes>
    Expected inherited(Inherit mode) const {
        if (mode == Inherit::all) return *this;
        if (mode == Inherit::none) return {};
        Expected frame{.reach = reach, .depth = depth, .slack = slack};
        if (mode == Inherit::rigid) {
            // At the edge of singular, the axes and the product are both right, and may be far apart.
            const bool clear = condition() < well_conditioned && stretch > 1e-30;
            frame.product = clear ? rotation<Axes>() : product;
            frame.slack *= clear ? condition() : has_zero ? 1 : HUGE_VAL;
            frame.matrix = glm::mat4_cast(glm::normalize(frame.product));
        }
        frame.matrix[3] = matrix[3];
        return frame;
    }

    dmat3 linear() const { return {matrix}; }
    dvec3 position() const { return {matrix[3]}; }

    /// How much an error of one rounding in the locals can grow on the way back from the world.
    double condition() const {
        const dmat3 m = linear();
        const double box = glm::length(m[0]) * glm::length(m[1]) * glm::length(m[2]);
        return has_zero || !(std::abs(glm::determinant(m)) > 1e-14 * box) ? HUGE_VAL
                                                                          : stretch * norm(glm::inverse(m));
    }

    /// The error of `actual` in roundings per level.
    template <class T>
    double error_of(const glm::mat<4, 4, T>& actual) const {
        const double unit = std::numeric_limits<T>::epsilon() * depth, floor = std::numeric_limits<T>::min();
        return (gap(dmat3(dmat4(actual)), linear()) / (unit * stretch + floor) +
                gap(glm::vec<3, T>(actual[3]), position()) / (unit * reach + floor)) /
               slack;
    }
};

/// `node` may be null, for the world itself.
template <class N>
Expected expected_of(const N* node) {
    if (!node) return {};
    const bool sheared = node->local_shear() != typename N::vec3(0);
    return expected_of(node->parent())
        .template inherited<typename N::axes_type>(node->inherit())
        .then(node->local_trs(), sheared ? dmat4(node->local_matrix()) : matrix_of(node->local_trs()));
}

}  // namespace test
