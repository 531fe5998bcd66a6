#pragma once

// Two bones as plain numbers. Only in the frame above the upper joint is its turn rigid, so the tip's
// distance there depends on the bend alone. The bend comes first, and then the turn. Non-uniform scale makes
// ellipses of the tip's circles, and an ellipsoid of its reach.

#include <algorithm>

#include <glm/vec2.hpp>

#include "pivot.hpp"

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
SLOTH_DETAIL_NOINLINE inline Vector nearest_direction(Matrix shape, const Vector& point) noexcept {
    // Jacobi's rotations make the columns perpendicular to each other, which parts the distance by axis.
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

/// The cosine and sine of a turn about the hinge, from the present bend.
using Angle = glm::vec<2, double>;

inline Angle quarter_on(const Angle& angle) noexcept { return {-angle.y, angle.x}; }

/// The tip's path as the middle joint turns: a circle, or under non-uniform scale an ellipse. The upper joint
/// is at the origin, and the limb is about 1 long.
struct Orbit {
    Vector centre, u, v;

    Vector offset(const Angle& angle) const noexcept { return u * angle.x + v * angle.y; }
    Vector at(const Angle& angle) const noexcept { return centre + offset(angle); }
};

/// The part of an orbit from its farthest point to its nearest, along which the distance only falls. It
/// holds each distance once, so the bend is a continuous function of the distance.
struct Fold {
    Angle open{1.0, 0.0}, closed{0.0};
    Angle within{0.0};  ///< On the way, and at most 135 degrees from either end.
    double sense;       ///< 1 if it goes by positive turns, or else -1.
    double longest, shortest;
    bool circular;

    /// Goes the `preferred` way if both will do. If only one does, it goes by positive turns where it can.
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

    /// The angle at which the tip is at `distance`, or nearest to that.
    Angle angle_for(const Orbit& orbit, double distance) const noexcept {
        if (distance >= longest) return open;
        if (distance <= shortest) return closed;

        // The law of cosines is the answer on a circle, and a first guess on an ellipse.
        // It goes by the squares, which need not wait for the roots.
        const double most = squared(orbit.at(open)), least = squared(orbit.at(closed));
        const double folded = (most - distance * distance) / (most - least);
        const double sine = 2 * std::sqrt((std::max)(folded * (1 - folded), 0.0));
        Angle angle = open * (1 - 2 * folded) + quarter_on(open) * (sense * sine);
        if (circular) return angle;

        // Newton's method within a bracket. It works on the tangent of half the angle from `within`, which
        // needs no trigonometry.
        const Angle onward = quarter_on(within) * sense;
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
            const double slope = 4 * sense * scale * glm::dot(tip, orbit.offset(quarter_on(angle)));
            t = slope < 0 ? t - error / slope : (low + high) / 2;
        }
        return angle;
    }

private:
    /// The squared distance is a constant + excess / 2 * cos 2a + skew / 2 * sin 2a + 2 * dot(lean, angle).
    SLOTH_DETAIL_NOINLINE void find_ends(const Orbit& orbit, double excess, double skew,
                                         const Angle& lean) noexcept {
        const double gap = std::sqrt(excess * excess + skew * skew);
        Angle major = glm::normalize(excess > 0 ? Angle(gap + excess, skew) : Angle(skew, gap - excess));
        Angle minor = quarter_on(major);

        // With the axes pointing away from the origin, the farthest point is in the first quadrant and the
        // nearest in the third. The way through the fourth always falls. That through the second has a dip
        // and a hump if the origin is within the ellipse's evolute.
        if (glm::dot(lean, major) < 0) major = -major;
        if (glm::dot(lean, minor) < 0) minor = -minor;
        const Angle pull(glm::dot(lean, major), glm::dot(lean, minor));
        const double outside = glm::dot(pull, pull) - gap * gap, product = pull.x * pull.y * gap;
        const bool humped = outside * outside * outside + 27 * product * product < 0;
        const auto through_fourth = [&] { return glm::dot(quarter_on(minor), major) > 0 ? 1.0 : -1.0; };

        if (humped) sense = 1;
        if (humped && sense != through_fourth()) {
            // A symmetrical orbit has a mirror image of the good way.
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

/// The bones are in the upper joint's space before its shear and scale, and together about 1 long.
struct Limb {
    Vector upper_bone;
    Matrix middle_axes;  ///< From the middle joint's space before its shear and scale.
    Vector lower_bone;   ///< In that space.
    Rotation rotation;   ///< The upper joint's.
    Matrix shape;        ///< The frame above the upper joint, in which the target and the pole are given.
};

struct LimbTurns {
    Rotation upper;  ///< In place of its rotation.
    Rotation bend;   ///< To follow the middle joint's rotation.
};

/// The axis about which a positive turn folds the limb further. A straight one folds away from the pole.
inline Vector present_hinge(const Limb& limb, const Vector& pole) noexcept {
    const Vector lower = limb.middle_axes * limb.lower_bone;
    Vector normal = glm::cross(limb.upper_bone, lower);
    const bool is_bent = squared(normal) > noise * noise * squared(limb.upper_bone) * squared(lower);
    if (!is_bent) normal = glm::cross(glm::conjugate(limb.rotation) * pole, limb.upper_bone + lower);
    // A normal goes back through a matrix by its transpose, so a flat frame does no harm.
    normal = normal * limb.middle_axes;
    if (glm::determinant(limb.middle_axes) < 0) normal = -normal;
    return is_bent && !is_zero(normal) ? direction(normal) : some_side_of(direction(limb.lower_bone), normal);
}

/// The way of folding that the limb is on. At an end of its reach it is on both, and folds away from the
/// pole.
inline double present_sense(const Limb& limb, const Orbit& orbit, const Vector& pole) noexcept {
    const Vector tip = orbit.centre + orbit.u;
    if (const double rise = glm::dot(tip, orbit.v); std::abs(rise) > noise) return rise < 0 ? 1 : -1;
    return glm::dot(limb.rotation * glm::cross(tip, glm::cross(orbit.u, orbit.v)), pole) < 0 ? -1 : 1;
}

/// The direction, perpendicular to the `line` to the tip, that is to face the pole.
inline Vector outward(const Limb& limb, const Orbit& orbit, const Fold& fold, const Vector& tip,
                      const Vector& line) noexcept {
    const Vector& bone = limb.upper_bone;
    const double square = squared(tip);
    const Vector elbow =
        square > noise * noise ? bone - tip * (glm::dot(bone, tip) / square) : perpendicular_part(line, bone);
    constexpr double crooked = 0.05 * 0.05;
    if (squared(elbow) > 4 * (crooked * squared(bone) + noise * noise)) return glm::normalize(elbow);

    // Few limbs straighten or fold exactly. What is left of the middle joint's offset then points anywhere,
    // and following it would spin the limb. So the hinge takes over as the offset shrinks to that remainder.
    const Vector end =
        orbit.at(2 * glm::length(tip) > fold.longest + fold.shortest ? fold.open : fold.closed);
    const double left = squared(perpendicular_part(direction(end), bone));
    const bool slight = left < crooked * (std::min)(squared(bone), squared(end - bone));
    const double remainder = (std::max)(slight ? left : 0, noise * noise);
    const double trust = std::clamp(std::sqrt(squared(elbow) / remainder) - 1, 0.0, 1.0);
    const Vector by_hinge = direction(glm::cross(line, glm::cross(orbit.u, orbit.v) * fold.sense));
    return some_side_of(line, direction(elbow) * trust + by_hinge * (1 - trust));
}

/// `hinge` is unit or zero. A pole on the upper joint is as good as none.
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

    // A tip on the upper joint has no direction but the one that it came from.
    const Vector line = reach > noise * noise ? tip / reach
                                              : some_side_of(direction(limb.upper_bone),
                                                             orbit.offset(quarter_on(angle)) * -fold.sense);
    Vector wanted = distance > noise * noise ? target / distance : limb.rotation * line;
    if (std::abs(distance - reach) > noise * noise && reach > noise && !is_uniform(limb.shape))
        wanted = nearest_direction(limb.shape, wanted * ((std::max)(distance, noise * noise) / reach));

    // A linear map keeps a half plane a half plane, so the pole's side here is its side in the world.
    const Vector out = outward(limb, orbit, fold, tip, line), normal = glm::cross(line, out);
    Vector side = side_of(wanted, pole);
    if (is_zero(side)) {
        // The side to which the limb bends now swings along with the line to its tip.
        const Vector tip_was = orbit.centre + orbit.u;
        const bool had_line = squared(tip_was) > noise * noise;
        const Vector line_was = had_line ? direction(tip_was) : line;
        const Vector side_was =
            limb.rotation * (had_line ? outward(limb, orbit, fold, tip_was, line_was) : out);
        const Vector from = limb.rotation * line_was;
        side = shortest_arc(from, wanted, glm::cross(from, side_was)) * side_was;
    }
    const Matrix turn =
        Matrix(wanted, side, glm::cross(wanted, side)) * glm::transpose(Matrix(line, out, normal));

    const Angle half =
        glm::normalize(angle.x > 0 ? Angle(1 + angle.x, angle.y) : Angle(angle.y, 1 - angle.x));
    return {glm::quat_cast(turn), Rotation(half.x, hinge * half.y)};
}

/// The part `weight` of each turn, for an upper joint that starts at the rotation `from`.
SLOTH_DETAIL_NOINLINE inline LimbTurns faded(const Rotation& from, const LimbTurns& turns,
                                             double weight) noexcept {
    return {glm::slerp(from, turns.upper, weight),
            glm::slerp(identity_rotation<double>(), turns.bend, weight)};
}

}  // namespace sloth::detail::ik
