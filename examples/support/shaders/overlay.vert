#version 450

layout(location = 0) out vec2 uv;
layout(location = 1) flat out int is_panel;

// One triangle that covers the viewport.
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2;
    is_panel = gl_InstanceIndex;
    gl_Position = vec4(uv * 2 - 1, 0, 1);
}
