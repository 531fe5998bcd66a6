#pragma once

// Two bones as plain numbers. Only in the frame above the upper joint is its turn rigid, so the tip's
// distance there depends on the bend alone. The bend comes first, and then the turn.

#include "bend.hpp"

namespace sloth::detail::ik {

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
    if (!(squared(normal) > noise * noise * squared(limb.upper_bone) * squared(lower)))
        normal = glm::cross(glm::conjugate(limb.rotation) * pole, limb.upper_bone + lower);
    // A normal goes back through a matrix by its transpose, so a flat frame does no harm.
    normal = normal * limb.middle_axes;
    return some_side_of(direction(limb.lower_bone),
                        glm::determinant(limb.middle_axes) < 0 ? -normal : normal);
}

/// The way of folding that the limb is on. At an end of its reach it is on both, and folds away from the
/// pole.
inline double present_sense(const Limb& limb, const Orbit& orbit, const Vector& pole) noexcept {
    const Vector tip = orbit.centre + orbit.u;
    if (const double rise = glm::dot(tip, orbit.v); std::abs(rise) > noise) return rise < 0 ? 1 : -1;
    return glm::dot(limb.rotation * glm::cross(tip, glm::cross(orbit.u, orbit.v)), pole) < 0 ? -1 : 1;
}

/// The direction, square to the `line` to the tip, that is to face the pole.
inline Vector outward(const Limb& limb, const Orbit& orbit, const Fold& fold, const Vector& tip,
                      const Vector& line) noexcept {
    const Vector& bone = limb.upper_bone;
    const Vector elbow = across(line, bone);
    constexpr double crooked = 0.05 * 0.05;
    if (squared(elbow) > 4 * (crooked * squared(bone) + noise * noise)) return glm::normalize(elbow);

    // Few limbs straighten or fold exactly. What is left of the middle joint's offset then points anywhere,
    // and following it would spin the limb. So the hinge takes over as the offset shrinks to that remainder.
    const Vector end =
        orbit.at(2 * glm::length(tip) > fold.longest + fold.shortest ? fold.open : fold.closed);
    const double left = squared(across(direction(end), bone));
    const bool slight = left < crooked * (std::min)(squared(bone), squared(end - bone));
    const double remainder = (std::max)(slight ? left : 0, noise * noise);
    const double trust = std::clamp(std::sqrt(squared(elbow) / remainder) - 1, 0.0, 1.0);
    const Vector by_hinge = direction(glm::cross(line, glm::cross(orbit.u, orbit.v) * fold.sense));
    return some_side_of(line, direction(elbow) * trust + by_hinge * (1 - trust));
}

/// `hinge` is unit or zero. A pole on the upper joint is as good as none.
inline LimbTurns solve_limb(const Limb& limb, const Vector& target, const Vector& pole,
                            Vector hinge) noexcept {
    const bool keep_side = is_zero(hinge);
    if (keep_side) hinge = present_hinge(limb, pole);
    const Vector radius = across(hinge, limb.lower_bone);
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
    if (std::abs(distance - reach) > noise * noise && reach > noise && !is_even(limb.shape))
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

}  // namespace sloth::detail::ik
