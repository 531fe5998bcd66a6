#pragma once

// How far the middle joint has to bend for the tip to be at a given distance from the upper joint.

#include <glm/vec2.hpp>

#include "nearest.hpp"

namespace sloth::detail::ik {

/// The cosine and sine of a turn about the hinge, from the present bend.
using Angle = glm::vec<2, double>;

inline Angle quarter_on(const Angle& angle) noexcept { return {-angle.y, angle.x}; }

/// The tip's path as the middle joint turns: a circle, or under uneven scale an ellipse. The upper joint is
/// at the origin, and the limb is about 1 long.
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
        const double folded =
            (longest - distance) * (longest + distance) / ((longest - shortest) * (longest + shortest));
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
    void find_ends(const Orbit& orbit, double excess, double skew, const Angle& lean) noexcept {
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

}  // namespace sloth::detail::ik
