// Where a vertex goes. Both passes use this, so a shadow cannot disagree with its caster.

#include "bindings.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 colour;
layout(location = 3) in uvec4 joints;
layout(location = 4) in vec4 weights;
layout(location = 5) in uvec2 instance;  // The slots of its world matrix and of its first skinning matrix.

layout(binding = 1) readonly buffer Matrices { mat3x4 matrices[]; };  // The top three rows of each.

mat4 vertex_to_world() {
    mat4 world = mat4(transpose(matrices[instance.x]));
    if (!batch.skinned) return world;

    uvec4 at = instance.y + joints;
    mat3x4 rows = weights.x * matrices[at.x] + weights.y * matrices[at.y] +
                  weights.z * matrices[at.z] + weights.w * matrices[at.w];
    mat4 skin = mat4(transpose(rows));
    // Joints that are nodes have world matrices. Those of a packed pose are relative to the character.
    return view.palettes_in_world ? skin : world * skin;
}
