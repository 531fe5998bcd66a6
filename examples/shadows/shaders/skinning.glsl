// Where a vertex goes. Both passes use this, so a shadow cannot disagree with its caster.

#include "bindings.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 colour;
layout(location = 3) in uvec4 joints;
layout(location = 4) in vec4 weights;
layout(location = 5) in uvec2 instance;  // The slot of its world matrix, and the character's first joint.

layout(set = 0, binding = 1) readonly buffer Worlds { mat4 worlds[]; };
layout(set = 0, binding = 2) readonly buffer Palettes { mat3x4 palettes[]; };

mat4 vertex_to_world() {
    if (!batch.skinned) return worlds[instance.x];

    uvec4 at = instance.y + joints;
    mat3x4 rows = weights.x * palettes[at.x] + weights.y * palettes[at.y] +
                  weights.z * palettes[at.z] + weights.w * palettes[at.w];
    mat4 skin = mat4(transpose(rows));
    // Joints that are nodes hang under their character. A packed pose is relative to it.
    return view.palettes_in_world ? skin : worlds[instance.x] * skin;
}
