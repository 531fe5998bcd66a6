#version 450
#include "skinning.glsl"

layout(location = 0) out vec2 out_uv;
layout(location = 1) out float out_alpha;

void main() {
    out_uv = uv;
    out_alpha = colour.a * batch.colour.a;
    gl_Position = view.light * (vertex_to_world() * vec4(position, 1));
}
