#pragma once

#include "rig/sculptor.hpp"

/// The meshes of the park, in metres. Each stands on its origin,
/// except that the butterfly is centred on it and faces +Z.
namespace props {

inline constexpr std::uint32_t grass = 0x8db565, paving = 0xe0cba4, kerb = 0xbba883, stone = 0xd3cfc6,
                               water = 0x6fb9d6;
inline constexpr std::uint32_t bark = 0x7a5a40, leaves = 0x5f9e4c, needles = 0x3f7f57, blossom = 0xf4b9c4;
inline constexpr std::uint32_t white = 0xffffff, soot = 0x2b2530;

inline rig::Primitive fountain(rig::Sculptor& clay) {
    clay.lathe(stone, 12,
               {{1.6f, 0}, {1.55f, 0.35f}, {1.65f, 0.37f}, {1.65f, 0.47f}, {1.38f, 0.47f}, {1.38f, 0.3f}});
    clay.lathe(water, 12, {{1.38f, 0.33f}, {0, 0.33f}});
    clay.lathe(stone, 12, {{0.35f, 0.3f}, {0.16f, 0.7f}, {0.16f, 1.1f}, {0.78f, 1.45f}, {0.66f, 1.45f}});
    clay.lathe(water, 12, {{0.66f, 1.45f}, {0, 1.45f}});
    clay.lathe(stone, 8, {{0.13f, 1.4f}, {0.07f, 1.85f}, {0.18f, 2.02f}, {0.14f, 2.18f}, {0, 2.35f}});
    return clay.finish();
}

inline void add_crown(rig::Sculptor& clay, std::uint32_t colour, glm::vec3 centre, float r) {
    clay.lathe(colour, 7,
               {{0, -r}, {0.7f * r, -0.72f * r}, {r, -0.1f * r}, {0.78f * r, 0.55f * r}, {0, 0.95f * r}},
               centre);
}

inline rig::Primitive tree(rig::Sculptor& clay, std::uint32_t colour) {
    clay.lathe(bark, 6, {{0.22f, 0}, {0.13f, 0.4f}, {0.1f, 2}});
    add_crown(clay, colour, {0, 2.5f, 0}, 1);
    add_crown(clay, colour, {0.6f, 1.95f, 0.25f}, 0.62f);
    add_crown(clay, colour, {-0.55f, 2.1f, -0.3f}, 0.66f);
    return clay.finish({.tinted = true});
}

inline rig::Primitive pine(rig::Sculptor& clay) {
    clay.lathe(bark, 6, {{0.16f, 0}, {0.12f, 0.8f}});
    clay.lathe(
        needles, 7,
        {{0, 0.7f}, {1.1f, 0.7f}, {0.45f, 1.7f}, {0.85f, 1.65f}, {0.28f, 2.65f}, {0.58f, 2.6f}, {0, 3.8f}});
    return clay.finish({.tinted = true});
}

inline rig::Primitive bush(rig::Sculptor& clay) {
    add_crown(clay, leaves, {0, 0.2f, 0}, 0.32f);
    add_crown(clay, needles, {0.22f, 0.1f, 0.1f}, 0.2f);
    return clay.finish({.tinted = true});
}

/// A tint for petals and wings.
inline glm::vec3 bright(std::size_t i) {
    return rig::srgb(std::array{0xff8a1fu, 0x3fa9ffu, 0xffe03du, 0xff5c8au, 0xe8382fu, 0xb47cffu}[i % 6]);
}

inline rig::Primitive butterfly_body(rig::Sculptor& clay) {
    clay.blob(soot, glm::vec3(0), {0.018f, 0.018f, 0.1f}, 0);
    return clay.finish();
}

inline rig::Primitive butterfly_wing(rig::Sculptor& clay) {
    clay.blob(white, {0.12f, 0, 0.06f}, {0.13f, 0.006f, 0.08f}, 0, {0, -0.5f, 0});
    clay.blob(white, {0.085f, 0, -0.06f}, {0.095f, 0.006f, 0.06f}, 0, {0, 0.6f, 0});
    clay.blob(soot, {0.18f, 0, 0.09f}, {0.03f, 0.01f, 0.03f}, 0);
    return clay.finish({.tinted = true});
}

/// The stem and the flower. There may be 100,000, so they have few faces.
inline std::array<rig::Primitive, 2> tulip(rig::Sculptor& clay) {
    clay.lathe(needles, 3, {{0.014f, 0}, {0.006f, 0.2f}});
    const rig::Primitive stem = clay.finish();
    clay.lathe(white, 4, {{0.01f, 0.18f}, {0.06f, 0.26f}, {0, 0.33f}});
    return {stem, clay.finish({.tinted = true})};
}

/// Grass to the horizon, paved in rings of (inner, outer) radius, smallest first.
inline rig::Primitive ground(rig::Geometry& geometry, std::span<const glm::vec2> paved) {
    constexpr float kerb_width = 0.08f;
    rig::Sculptor clay(geometry);
    float inner = 0;
    // A little below zero, so that a flat model lying on it stays visible.
    const auto band = [&](std::uint32_t colour, float outer) {
        if (outer <= inner) return;
        clay.lathe(colour, 96, {{outer, -0.001f}, {inner, -0.001f}});
        inner = outer;
    };
    for (const glm::vec2 ring : paved) {
        band(grass, ring.x - kerb_width);
        band(kerb, ring.x);
        band(paving, ring.y);
        band(kerb, ring.y + kerb_width);
    }
    // Several bands keep the triangles near the camera small, and their depth precise.
    for (const float outer : {200.f, 1000.f, 20'000.f}) band(grass, outer);

    const rig::Primitive disc = clay.finish();
    for (rig::Vertex& vertex : std::span(geometry.vertices).subspan(disc.first_vertex))
        vertex.normal = {0, 1, 0};
    return disc;
}

}  // namespace props
