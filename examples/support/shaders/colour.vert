#version 450
#include "skinning.glsl"

layout(location = 6) in vec3 normal;
layout(location = 7) in vec3 tint;
layout(location = 8) in vec2 emission_uv;

layout(binding = 2) readonly buffer Stamps { uint stamps[]; };

layout(location = 0) out vec3 out_position;
layout(location = 1) out vec3 out_normal;
layout(location = 2) out vec4 out_uvs;
layout(location = 3) out vec4 out_colour;
layout(location = 4) flat out uint out_stamp;

// The inverse transpose up to a positive factor, and finite even where a scale is zero.
vec3 turn_normal(mat3 m, vec3 n) {
    // Without this, a model in microns or kilometres would overflow or underflow a float.
    m /= max(length(m[0]) + length(m[1]) + length(m[2]), 1e-30);
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    vec3 turned = cofactors * n * (dot(m[0], cofactors[0]) < 0 ? -1 : 1);
    return turned / max(length(turned), 1e-30);
}

void main() {
    mat4 to_world = vertex_to_world();
    vec4 world = to_world * vec4(position, 1);
    out_position = world.xyz;
    out_normal = turn_normal(mat3(to_world), normal);
    out_uvs = vec4(uv, emission_uv);
    out_stamp = max(stamps[instance.x], batch.skinned ? stamps[instance.y] : 0);
    out_colour = colour * batch.colour * vec4(tint, 1);
    gl_Position = view.camera * world;
}
