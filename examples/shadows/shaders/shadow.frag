#version 450
#include "bindings.glsl"

layout(set = 1, binding = 0) uniform sampler2D base_colour;

layout(location = 0) in vec2 uv;
layout(location = 1) in float alpha;

// Cut-outs, such as hair and leaves, let the sun through.
void main() {
    if (batch.alpha_cutoff > 0 && alpha * texture(base_colour, uv).a < batch.alpha_cutoff) discard;
}
