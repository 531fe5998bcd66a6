#pragma once

#include <glm/gtc/color_space.hpp>

#include "rig/model.hpp"

namespace rig {

/// The linear colour of an sRGB value such as 0xff8000.
inline glm::vec3 srgb(std::uint32_t hex) {
    return glm::convertSRGBToLinear(glm::vec3(hex >> 16 & 255, hex >> 8 & 255, hex & 255) / 255.f);
}

/// Adds simple shapes to a `Geometry`, each a stack of rings. `finish` gathers them into one primitive.
class Sculptor {
public:
    /// A cross-section of a limb: its half-widths along X and across it, and the joint that carries it.
    struct Knot {
        glm::vec3 centre;
        glm::vec2 radius;
        std::uint32_t joint;
    };

    explicit Sculptor(Geometry& geometry) : geometry_(geometry) { finish(); }

    /// A smooth tube with round ends through `knots`. Between two knots the skin blends their joints.
    void limb(std::uint32_t colour, const std::vector<Knot>& knots) {
        std::vector<Ring> rings;
        // `tilt` runs from -90 degrees at the first tip, through 0 along the tube, to 90 at the last tip.
        const auto add = [&](std::size_t i, float t, float tilt) {
            const glm::vec3 centre = curve(knots, &Knot::centre, i, t);
            const glm::vec2 radius = curve(knots, &Knot::radius, i, t);
            const glm::vec3 along = glm::normalize(curve(knots, &Knot::centre, i, t + 0.01f) - centre);
            const glm::vec3 v = glm::normalize(glm::cross(along, glm::vec3(1, 0, 0)));
            const glm::vec2 shrunk = radius * std::cos(tilt);
            rings.push_back({centre + along * std::min(radius.x, radius.y) * std::sin(tilt),
                             glm::cross(v, along) * shrunk.x,
                             v * shrunk.y,
                             {knots[i].joint, knots[i + 1].joint},
                             glm::smoothstep(0.f, 1.f, t)});
        };
        for (const float tilt : {-pi / 2, -pi / 3, -pi / 6}) add(0, 0, tilt);
        for (std::size_t i = 0; i + 1 < knots.size(); ++i) {
            for (const float t : {0.f, 0.5f}) add(i, t, 0);
        }
        for (const float tilt : {0.f, pi / 6, pi / 3, pi / 2}) add(knots.size() - 2, 1, tilt);
        add_rings(colour, sides_for(knots[1].radius.x), true, rings);
    }

    /// An ellipsoid on one joint, turned by Euler angles in radians.
    void blob(std::uint32_t colour, glm::vec3 centre, glm::vec3 radius, std::uint32_t joint,
              glm::vec3 turn = glm::vec3(0)) {
        const glm::mat3 axes = glm::mat3_cast(glm::quat(turn));
        const std::uint32_t sides = sides_for(radius.x) + 2, steps = sides / 2;
        std::vector<Ring> rings;
        for (std::uint32_t i = 0; i <= steps; ++i) {
            const float angle = pi * static_cast<float>(i) / static_cast<float>(steps);
            rings.push_back({centre - axes[2] * radius.z * std::cos(angle),
                             axes[0] * radius.x * std::sin(angle), axes[1] * radius.y * std::sin(angle),
                             glm::uvec2(joint)});
        }
        add_rings(colour, sides, true, rings);
    }

    /// A flat-shaded solid about the vertical through `origin`, from (radius, height) pairs, bottom first.
    void lathe(std::uint32_t colour, std::uint32_t sides, std::initializer_list<glm::vec2> profile,
               glm::vec3 origin = glm::vec3(0)) {
        std::vector<Ring> rings;
        for (const glm::vec2 point : profile)
            rings.push_back({origin + glm::vec3(0, point.y, 0), {0, 0, point.x}, {point.x, 0, 0}});
        add_rings(colour, sides, false, rings);
    }

    /// The shapes added since the last call.
    Primitive finish(const Material& material = {}) {
        const auto vertices = static_cast<std::uint32_t>(geometry_.vertices.size());
        const auto indices = static_cast<std::uint32_t>(geometry_.indices.size());
        const Primitive done{open_.first_vertex, vertices - open_.first_vertex, open_.first_index,
                             indices - open_.first_index, material};
        open_.first_vertex = vertices;
        open_.first_index = indices;
        return done;
    }

private:
    static constexpr float pi = glm::pi<float>();

    static std::uint32_t sides_for(float radius) {
        return 2 * static_cast<std::uint32_t>(std::clamp(3 + radius * 50, 3.f, 10.f));
    }

    // The point at `t` between knots i and i + 1 on a Catmull-Rom curve through one member of the knots.
    template <class Value>
    static Value curve(const std::vector<Knot>& knots, Value Knot::*member, std::size_t i, float t) {
        const Value b = knots[i].*member, c = knots[i + 1].*member;
        const Value a = i > 0 ? knots[i - 1].*member : 2.f * b - c;
        const Value d = i + 2 < knots.size() ? knots[i + 2].*member : 2.f * c - b;
        return b + 0.5f * t * (c - a + t * (2.f * a - 5.f * b + 4.f * c - d + t * (3.f * (b - c) + d - a)));
    }

    struct Ring {
        glm::vec3 centre, u, v;  ///< The stack advances along cross(u, v).
        glm::uvec2 joints{0};
        float blend = 0;
    };

    void add_rings(std::uint32_t colour, std::uint32_t sides, bool smooth, const std::vector<Ring>& rings) {
        std::vector<Vertex>& vertices = geometry_.vertices;
        const auto first = static_cast<std::uint32_t>(vertices.size());
        for (const Ring& ring : rings) {
            for (std::uint32_t side = 0; side < sides; ++side) {
                const float angle = 2 * pi * static_cast<float>(side) / static_cast<float>(sides);
                Vertex& vertex = vertices.emplace_back();
                vertex.position = ring.centre + ring.u * std::cos(angle) + ring.v * std::sin(angle);
                vertex.colour = {srgb(colour), 1};
                vertex.joints = {ring.joints, 0, 0};
                vertex.weights = {1 - ring.blend, ring.blend, 0, 0};
            }
        }

        const auto count = static_cast<std::uint32_t>(rings.size());
        const auto at = [&](std::uint32_t ring, std::uint32_t side) {
            return first + std::min(ring, count - 1) * sides + side % sides;
        };
        for (std::uint32_t ring = 0; ring < count; ++ring) {
            for (std::uint32_t side = 0; side < sides; ++side) {
                const std::uint32_t here = at(ring, side), beside = at(ring, side + 1),
                                    above = at(ring + 1, side);
                if (ring + 1 < count) {
                    for (const std::uint32_t corner :
                         {here, beside, above, above, beside, at(ring + 1, side + 1)}) {
                        geometry_.indices.push_back(corner - open_.first_vertex);
                    }
                }
                if (!smooth) continue;
                // A ring at either tip is a point, so its normal runs along the stack.
                const bool tip = ring == 0 || ring + 1 == count;
                const glm::vec3 normal =
                    tip ? rings[ring].centre - rings[ring == 0 ? 1 : ring - 1].centre
                        : glm::cross(
                              vertices[beside].position - vertices[at(ring, side + sides - 1)].position,
                              vertices[above].position - vertices[at(ring - 1, side)].position);
                vertices[here].normal = glm::normalize(normal);
            }
        }
    }

    Geometry& geometry_;
    Primitive open_;
};

}  // namespace rig
