#pragma once

// The nearest and farthest points of ellipses and ellipsoids: what uneven scale makes of a joint's reach.

#include <algorithm>

#include "directions.hpp"

namespace sloth::detail::ik {

/// The unit vector x with the least sum of `cost[i] * x[i]^2 - 2 * pull[i] * x[i]`. No cost is negative, and
/// one is zero. Of two equal answers it gives the positive one.
template <glm::length_t N>
glm::vec<N, double> cheapest_direction(const glm::vec<N, double>& cost, glm::vec<N, double> pull) noexcept {
    // The answer is pull / (cost + shift), for the one positive shift that gives it length 1. Newton's
    // method on 1 / length climbs to that from any lower bound, and never passes it.
    double shift = glm::length(pull) - largest(cost);
    for (glm::length_t i = 0; i < N; ++i) {
        if (cost[i] == 0 && std::abs(pull[i]) < 1e-30) pull[i] = 1e-30;
        shift = (std::max)(shift, std::abs(pull[i]) - cost[i]);
    }
    for (int step = 0;; ++step) {
        const glm::vec<N, double> x = pull / (cost + shift);
        const double length = glm::length(x);
        if (!(length > 1 + rounding<double>) || step == 64) return x / length;
        shift += (length - 1) * length * length / glm::dot(x, x / (cost + shift));
    }
}

/// The unit vector x for which `shape * x` is nearest to `shape * point`.
inline Vector nearest_direction(Matrix shape, const Vector& point) noexcept {
    // Jacobi's rotations make the columns square to each other, which parts the distance by axis.
    Matrix axes(1.0);
    for (glm::length_t step = 0; step < 18; ++step) {
        const glm::length_t i = step % 3, j = (step + 1) % 3;
        const double a = squared(shape[i]), b = squared(shape[j]), both = glm::dot(shape[i], shape[j]);
        if (both * both <= epsilon<double> * epsilon<double> * a * b) continue;
        const double cotangent = (b - a) / (2 * both);
        const double tangent =
            1 / (cotangent + std::copysign(std::sqrt(1 + cotangent * cotangent), cotangent));
        const double cosine = 1 / std::sqrt(1 + tangent * tangent);
        for (Matrix* m : {&shape, &axes}) {
            const Vector first = (*m)[i], second = (*m)[j];
            (*m)[i] = (first - second * tangent) * cosine;
            (*m)[j] = (second + first * tangent) * cosine;
        }
    }
    const Vector cost(squared(shape[0]), squared(shape[1]), squared(shape[2]));
    return axes * cheapest_direction(cost - (std::min)({cost.x, cost.y, cost.z}), cost * (point * axes));
}

}  // namespace sloth::detail::ik
