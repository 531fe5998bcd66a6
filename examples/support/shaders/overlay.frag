#version 450

layout(binding = 3) readonly buffer Panel { uint panel[68][640]; };
layout(binding = 4) uniform sampler2D shadow_map;

layout(location = 0) in vec2 uv;
layout(location = 1) flat in int is_panel;
layout(location = 0) out vec4 colour;

void main() {
    vec2 size = is_panel != 0 ? vec2(panel[0].length(), panel.length()) : textureSize(shadow_map, 0);
    ivec2 at = ivec2(clamp(uv * size, vec2(0), size - 1));
    colour = is_panel != 0 ? unpackUnorm4x8(panel[at.y][at.x]) : vec4(texelFetch(shadow_map, at, 0).rrr, 1);
    colour.rgb = pow(colour.rgb, vec3(2.2));
}
