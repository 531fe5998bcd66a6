#version 450
#include "bindings.glsl"

layout(binding = 5) uniform sampler2D base_colour;

layout(location = 0) in vec2 uv;
layout(location = 1) in float alpha;

// Cut-outs, such as hair and leaves, let the sun through. Glass stops it at some texels of every 2x2, which
// the colour pass averages into a lighter shadow.
void main() {
    const float dither[4] = {0.125, 0.625, 0.875, 0.375};
    ivec2 texel = ivec2(gl_FragCoord.xy) & 1;
    float cutoff = batch.see_through ? dither[2 * texel.y + texel.x] : batch.alpha_cutoff;
    if ((batch.see_through || batch.alpha_cutoff > 0) && alpha * texture(base_colour, uv).a < cutoff) discard;
}
