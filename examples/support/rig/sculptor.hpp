#pragma once

#include <initializer_list>

#include "rig/model.hpp"

namespace rig {

/// The linear colour of an sRGB value such as 0xff8000.
glm::vec3 srgb(std::uint32_t hex);

/// Adds simple shapes to a `Geometry`, each a stack of rings. `finish` gathers them into one primitive.
class Sculptor {
public:
    /// A cross-section of a limb: its half-widths along X and across it, and the joint that carries it.
    struct Knot {
        glm::vec3 centre;
        glm::vec2 radius;
        std::uint32_t joint;
    };

    explicit Sculptor(Geometry& geometry);

    /// A smooth tube with round ends through `knots`. Between two knots the skin blends their joints.
    void limb(std::uint32_t colour, const std::vector<Knot>& knots);

    /// An ellipsoid on one joint, turned by Euler angles in radians.
    void blob(std::uint32_t colour, glm::vec3 centre, glm::vec3 radius, std::uint32_t joint,
              glm::vec3 turn = glm::vec3(0));

    /// A flat-shaded solid about the vertical through `origin`, from (radius, height) pairs, bottom first.
    void lathe(std::uint32_t colour, std::uint32_t sides, std::initializer_list<glm::vec2> profile,
               glm::vec3 origin = glm::vec3(0));

    /// The shapes added since the last call.
    Primitive finish(const Material& material = {});

private:
    struct Ring {
        glm::vec3 centre, u, v;  ///< The stack advances along cross(u, v).
        glm::uvec2 joints{0};
        float blend = 0;
    };

    void add_rings(std::uint32_t colour, std::uint32_t sides, bool smooth, const std::vector<Ring>& rings);

    Geometry& geometry_;
    Primitive open_;
};

}  // namespace rig
