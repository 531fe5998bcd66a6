#pragma once

// The geometry of two-bone IK, on plain vectors and matrices. pivot.hpp defines the spaces that it uses.
//
// The limb is solved in the upper joint's pivot space. Only there is that joint's rotation rigid, so that the
// distance to the tip depends on the bend alone. The solver first bends the middle joint until the tip is at
// the right distance, and then rotates the upper joint towards the target.
//
// Non-uniform scale complicates both steps. The tip moves on an ellipse instead of a circle as the limb
// bends, and the limit of its reach in world space is an ellipsoid instead of a sphere.

#include <algorithm>

#include <glm/vec2.hpp>

#include "pivot.hpp"

namespace sloth::detail::ik {

/// Returns the unit vector x that minimises the sum of `cost[i] * x[i]^2 - 2 * pull[i] * x[i]`. No cost may
/// be negative, and one must be zero. If two solutions are equally good, it returns the one whose component
/// is positive.
template <glm::length_t N>
glm::vec<N, double> cheapest_direction(const glm::vec<N, double>& cost, glm::vec<N, double> pull) noexcept {
    // The solution is pull / (cost + shift), for the one positive shift that gives it length 1. Newton's
    // method on 1 / length converges to that shift from any lower bound, without overshooting.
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

/// Returns the unit vector x for which `shape * x` is nearest to `shape * point`. This finds the nearest
/// point on an ellipsoid.
SLOTH_DETAIL_NOINLINE inline Vector nearest_direction(Matrix shape, const Vector& point) noexcept {
    // Jacobi rotations make the columns perpendicular to each other. The squared distance then splits into
    // one term per axis.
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

/// A rotation about the hinge, stored as (cosine, sine) and measured from the current bend.
using Angle = glm::vec<2, double>;

inline Angle plus_quarter_turn(const Angle& angle) noexcept { return {-angle.y, angle.x}; }

/// The path of the tip as the middle joint rotates about the hinge: a circle, or an ellipse under non-uniform
/// scale. The upper joint is at the origin, and the limb is about 1 long. `centre + u` is the tip's current
/// position.
struct Orbit {
    Vector centre, u, v;

    Vector offset(const Angle& angle) const noexcept { return u * angle.x + v * angle.y; }
    Vector at(const Angle& angle) const noexcept { return centre + offset(angle); }
};

/// The arc of an orbit from its farthest point (`open`) to its nearest point (`closed`), along which the
/// distance from the upper joint only decreases. Each distance occurs once on this arc, so the bend is a
/// continuous function of the distance.
struct Fold {
    Angle open{1.0, 0.0}, closed{0.0};
    Angle within{0.0};  ///< An angle on the arc, at most 135 degrees from either end. Unused for a circle.
    double sense;       ///< 1 if a positive rotation closes the limb along this arc, otherwise -1.
    double longest, shortest;
    bool circular;

    /// Two arcs lead from the farthest point to the nearest. If the distance only decreases along both, this
    /// picks the one with the `preferred` sense. Otherwise it picks an arc on which it does, with a positive
    /// sense if there is such an arc.
    Fold(const Orbit& orbit, double preferred) noexcept : sense(preferred) {
        const double excess = squared(orbit.u) - squared(orbit.v), skew = 2 * glm::dot(orbit.u, orbit.v);
        const Angle lean(glm::dot(orbit.centre, orbit.u), glm::dot(orbit.centre, orbit.v));
        circular = std::abs(excess) + std::abs(skew) <= rounding<double>;
        if (circular) {
            if (glm::dot(lean, lean) > smallest_normal<double>) open = glm::normalize(lean);
            closed = -open;
        } else {
            find_ends(orbit, excess, skew, lean);
        }
        longest = glm::length(orbit.at(open));
        shortest = glm::length(orbit.at(closed));
    }

    /// Returns the angle that puts the tip at `distance` from the upper joint, or as close to that distance
    /// as possible.
    Angle angle_for(const Orbit& orbit, double distance) const noexcept {
        if (distance >= longest) return open;
        if (distance <= shortest) return closed;

        // The law of cosines is exact for a circle, and gives a first guess for an ellipse. The squared
        // distances are recomputed here, so that the processor need not wait for the square roots in
        // `longest` and `shortest`.
        const double most = squared(orbit.at(open)), least = squared(orbit.at(closed));
        const double folded = (most - distance * distance) / (most - least);
        const double sine = 2 * std::sqrt((std::max)(folded * (1 - folded), 0.0));
        Angle angle = open * (1 - 2 * folded) + plus_quarter_turn(open) * (sense * sine);
        if (circular) return angle;

        // Refine the guess by Newton's method, falling back to bisection if a step leaves the bracket. The
        // variable is the tangent of half the angle from `within`, which avoids trigonometric functions.
        const Angle onward = plus_quarter_turn(within) * sense;
        const auto tangent_of = [&](const Angle& a) {
            return glm::dot(a, onward) / (1 + glm::dot(a, within));
        };
        double low = tangent_of(open), high = tangent_of(closed), t = tangent_of(angle);
        for (int step = 0; step < 64; ++step) {
            if (!(t >= low && t <= high)) t = (low + high) / 2;
            const double scale = 1 / (1 + t * t);
            angle = (within * (1 - t * t) + onward * (2 * t)) * scale;
            const Vector tip = orbit.at(angle);
            const double error = squared(tip) - distance * distance;
            if (std::abs(error) <= rounding<double> * distance) break;
            (error > 0 ? low : high) = t;
            const double slope = 4 * sense * scale * glm::dot(tip, orbit.offset(plus_quarter_turn(angle)));
            t = slope < 0 ? t - error / slope : (low + high) / 2;
        }
        return angle;
    }

private:
    /// Finds the arc for an elliptical orbit. At the angle a, the squared distance to the tip is a constant
    /// plus `excess / 2 * cos 2a` + `skew / 2 * sin 2a` + `2 * dot(lean, angle)`.
    SLOTH_DETAIL_NOINLINE void find_ends(const Orbit& orbit, double excess, double skew,
                                         const Angle& lean) noexcept {
        const double gap = std::sqrt(excess * excess + skew * skew);
        Angle major = glm::normalize(excess > 0 ? Angle(gap + excess, skew) : Angle(skew, gap - excess));
        Angle minor = plus_quarter_turn(major);

        // Point the ellipse's axes away from the origin. The farthest point is then in the first quadrant,
        // and the nearest in the third. Along the arc through the fourth quadrant, the distance always
        // decreases. Along the arc through the second, it has a dip and a hump if the origin is inside the
        // ellipse's evolute.
        if (glm::dot(lean, major) < 0) major = -major;
        if (glm::dot(lean, minor) < 0) minor = -minor;
        const Angle pull(glm::dot(lean, major), glm::dot(lean, minor));
        const double outside = glm::dot(pull, pull) - gap * gap, product = pull.x * pull.y * gap;
        const bool humped = outside * outside * outside + 27 * product * product < 0;
        const auto through_fourth = [&] {
            return glm::dot(plus_quarter_turn(minor), major) > 0 ? 1.0 : -1.0;
        };

        if (humped) sense = 1;
        if (humped && sense != through_fourth()) {
            // If the orbit is symmetrical, the mirror image of the good arc is just as good and has the
            // opposite sense.
            if (pull.y <= noise * glm::length(orbit.offset(minor)))
                minor = -minor;
            else if (pull.x <= noise * glm::length(orbit.offset(major)))
                major = -major;
            sense = through_fourth();
        }

        const Angle most = cheapest_direction(Angle(0.0, gap), pull);
        const Angle least = cheapest_direction(Angle(gap, 0.0), pull);
        open = major * most.x + minor * most.y;
        closed = -(major * least.x + minor * least.y);
        within = (major - minor) * (std::sqrt(0.5) * sense * through_fourth());
    }
};

/// The input of `solve_limb`. The bones are scaled so that together they are about 1 long.
struct Limb {
    Vector upper_bone;   ///< In the upper joint's rotated space.
    Matrix middle_axes;  ///< Converts from the middle joint's rotated space to the upper joint's.
    Vector lower_bone;   ///< In the middle joint's rotated space.
    Rotation rotation;   ///< The upper joint's current local rotation.
    Matrix shape;        ///< The `Pivot::shape` of the upper joint.
};

struct LimbTurns {
    Rotation upper;  ///< The upper joint's new local rotation.
    Rotation bend;   ///< The middle joint's new local rotation is its old rotation * bend.
};

/// Returns the hinge that the current bend implies: the axis about which a positive rotation folds the limb
/// further. For a straight limb, it picks the axis that folds the tip away from the pole.
inline Vector present_hinge(const Limb& limb, const Vector& pole) noexcept {
    const Vector lower = limb.middle_axes * limb.lower_bone;
    Vector normal = glm::cross(limb.upper_bone, lower);
    const bool is_bent = squared(normal) > noise * noise * squared(limb.upper_bone) * squared(lower);
    if (!is_bent) normal = glm::cross(glm::conjugate(limb.rotation) * pole, limb.upper_bone + lower);
    // A normal is converted back by the transpose. No inverse is needed, so this also works for a singular
    // matrix.
    normal = normal * limb.middle_axes;
    if (glm::determinant(limb.middle_axes) < 0) normal = -normal;
    return is_bent && !is_zero(normal) ? direction(normal) : some_side_of(direction(limb.lower_bone), normal);
}

/// Returns 1 if a positive rotation folds the limb further from its current bend, and -1 otherwise. At either
/// end of the limb's reach both senses are possible, so it picks the one that folds the tip away from the
/// pole.
inline double present_sense(const Limb& limb, const Orbit& orbit, const Vector& pole) noexcept {
    const Vector tip = orbit.centre + orbit.u;
    if (const double rise = glm::dot(tip, orbit.v); std::abs(rise) > noise) return rise < 0 ? 1 : -1;
    return glm::dot(limb.rotation * glm::cross(tip, glm::cross(orbit.u, orbit.v)), pole) < 0 ? -1 : 1;
}

/// Returns the direction in which the elbow or knee points, which the solver will turn towards the pole. It
/// is perpendicular to `line`, the direction from the upper joint to the tip.
inline Vector outward(const Limb& limb, const Orbit& orbit, const Fold& fold, const Vector& tip,
                      const Vector& line) noexcept {
    const Vector& bone = limb.upper_bone;
    const double square = squared(tip);
    const Vector elbow =
        square > noise * noise ? bone - tip * (glm::dot(bone, tip) / square) : perpendicular_part(line, bone);
    constexpr double crooked = 0.05 * 0.05;
    if (squared(elbow) > 4 * (crooked * squared(bone) + noise * noise)) return glm::normalize(elbow);

    // Few limbs can straighten or fold exactly. At the end of its range, the middle joint keeps a small
    // offset from the line, which may point anywhere. Following that offset would spin the limb. So blend
    // over to the direction that the hinge implies as the offset shrinks to that remainder.
    const Vector end =
        orbit.at(2 * glm::length(tip) > fold.longest + fold.shortest ? fold.open : fold.closed);
    const double offset_at_end = squared(perpendicular_part(direction(end), bone));
    const bool slight = offset_at_end < crooked * (std::min)(squared(bone), squared(end - bone));
    const double remainder = (std::max)(slight ? offset_at_end : 0, noise * noise);
    const double elbow_weight = std::clamp(std::sqrt(squared(elbow) / remainder) - 1, 0.0, 1.0);
    const Vector by_hinge = direction(glm::cross(line, glm::cross(orbit.u, orbit.v) * fold.sense));
    return some_side_of(line, direction(elbow) * elbow_weight + by_hinge * (1 - elbow_weight));
}

/// Solves the limb. `target` and `pole` are in the upper joint's pivot space, scaled like the bones. A zero
/// pole, which lies on the upper joint, means no pole. `hinge` is a unit vector, or zero to follow the
/// current bend.
SLOTH_DETAIL_NOINLINE SLOTH_DETAIL_FLATTEN inline LimbTurns solve_limb(const Limb& limb, const Vector& target,
                                                                       const Vector& pole,
                                                                       Vector hinge) noexcept {
    const bool keep_side = is_zero(hinge);
    if (keep_side) hinge = present_hinge(limb, pole);
    const Vector radius = perpendicular_part(hinge, limb.lower_bone);
    const Orbit orbit{limb.upper_bone + limb.middle_axes * (limb.lower_bone - radius),
                      limb.middle_axes * radius, limb.middle_axes * glm::cross(hinge, radius)};
    const Fold fold(orbit, keep_side ? present_sense(limb, orbit, pole) : 1);

    const double distance = glm::length(target);
    const bool bends = fold.longest - fold.shortest > noise;
    const Angle angle = bends ? fold.angle_for(orbit, distance) : Angle(1.0, 0.0);
    const Vector tip = orbit.at(angle);
    const double reach = glm::length(tip);

    // If the tip folds exactly on to the upper joint, it has no direction. Use the direction from which it
    // arrived.
    const Vector line =
        reach > noise * noise
            ? tip / reach
            : some_side_of(direction(limb.upper_bone), orbit.offset(plus_quarter_turn(angle)) * -fold.sense);
    Vector wanted = distance > noise * noise ? target / distance : limb.rotation * line;
    if (std::abs(distance - reach) > noise * noise && reach > noise && !is_uniform(limb.shape))
        wanted = nearest_direction(limb.shape, wanted * ((std::max)(distance, noise * noise) / reach));

    // A linear map takes half-planes to half-planes, so the pole's side in pivot space is also its side in
    // world space.
    const Vector out = outward(limb, orbit, fold, tip, line), normal = glm::cross(line, out);
    Vector side = side_of(wanted, pole);
    if (is_zero(side)) {
        // There is no usable pole. Keep the current bend direction, and swing it along with the line to the
        // tip.
        const Vector old_tip = orbit.centre + orbit.u;
        const bool had_line = squared(old_tip) > noise * noise;
        const Vector old_line = had_line ? direction(old_tip) : line;
        const Vector old_side =
            limb.rotation * (had_line ? outward(limb, orbit, fold, old_tip, old_line) : out);
        const Vector from = limb.rotation * old_line;
        side = shortest_arc(from, wanted, glm::cross(from, old_side)) * old_side;
    }
    const Matrix turn =
        Matrix(wanted, side, glm::cross(wanted, side)) * glm::transpose(Matrix(line, out, normal));

    const Angle half =
        glm::normalize(angle.x > 0 ? Angle(1 + angle.x, angle.y) : Angle(angle.y, 1 - angle.x));
    return {glm::quat_cast(turn), Rotation(half.x, hinge * half.y)};
}

/// Returns the fraction `weight` of both rotations. `from` is the upper joint's rotation before solving.
SLOTH_DETAIL_NOINLINE inline LimbTurns faded(const Rotation& from, const LimbTurns& turns,
                                             double weight) noexcept {
    return {glm::slerp(from, turns.upper, weight),
            glm::slerp(identity_rotation<double>(), turns.bend, weight)};
}

}  // namespace sloth::detail::ik
