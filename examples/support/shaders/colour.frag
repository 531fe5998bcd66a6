#version 450
#include "bindings.glsl"

layout(binding = 4) uniform sampler2DShadow shadow_map;
layout(binding = 5) uniform sampler2D base_colour;
layout(binding = 6) uniform sampler2D emission;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 smooth_normal;
layout(location = 2) in vec4 uvs;
layout(location = 3) centroid in vec4 colour;
layout(location = 4) flat in uint stamp;

layout(location = 0) out vec4 out_colour;

const vec3 sunlight = vec3(0.92, 0.82, 0.64);
const vec3 skylight = vec3(0.33, 0.38, 0.5);
const vec3 bounce = vec3(0.3, 0.27, 0.21);

vec3 surface_normal() {
    vec3 face = cross(dFdy(position), dFdx(position));
    if (smooth_normal == vec3(0)) return normalize(face);
    return normalize(gl_FrontFacing ? smooth_normal : -smooth_normal);
}

// How much of the sun this point sees, from four filtered comparisons that together cover 3x3 texels.
float sun_visibility(vec3 normal) {
    float texel = 1.0 / textureSize(shadow_map, 0).x;
    float metres_per_texel = 2 * texel / length(vec3(view.light[0].x, view.light[1].x, view.light[2].x));
    // Stepping off the surface by the filter's reach stops it from shadowing itself. The step shrinks as the
    // surface faces the sun, which keeps shadows on the ground against the feet.
    float slant = length(cross(normal, view.to_sun));
    vec3 at = (view.light * vec4(position + normal * slant * 1.5 * metres_per_texel, 1)).xyz;
    at = vec3(at.xy * 0.5 + 0.5, min(at.z, 1));

    float lit = 0;
    for (int tap = 0; tap < 4; ++tap) {
        lit += texture(shadow_map, at + vec3(vec2(tap & 1, tap >> 1) - 0.5, 0) * texel);
    }
    return lit / 4;
}

void main() {
    vec4 albedo = colour * texture(base_colour, uvs.xy);
    vec3 normal = surface_normal();
    vec3 light = mix(bounce, skylight, normal.y * 0.5 + 0.5) +
                 sunlight * max(dot(normal, view.to_sun), 0) * sun_visibility(normal);
    vec3 lit = albedo.rgb * light;
    if (batch.emission != vec3(0)) lit += batch.emission * texture(emission, uvs.zw).rgb;
    vec3 tint = stamp == view.tinted_frame ? vec3(0.9, 0.16, 0) * light : vec3(0);
    if (view.tinted_frame != 0) lit = dot(lit, vec3(0.12, 0.42, 0.06)) + tint;
    float haze = 1 - exp(-0.6 * max(distance(position, view.eye) / view.haze_start - 1, 0));
    out_colour = vec4(mix(lit, view.sky, haze), batch.see_through ? albedo.a : 1);

    // The discard comes last, because the derivatives above need the neighbouring fragments.
    if (batch.alpha_cutoff > 0 && albedo.a < batch.alpha_cutoff) discard;
}
