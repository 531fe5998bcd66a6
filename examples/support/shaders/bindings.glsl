// What every shader stage is given. gpu/shader_data.hpp and gpu/assets.hpp have the same layouts.

layout(binding = 0) uniform View {
    mat4 camera;
    mat4 light;
    vec3 eye;
    float haze_start;
    vec3 to_sun;
    bool palettes_in_world;
    vec3 sky;
    uint tinted_frame;  // What was uploaded in this frame is tinted. 0 for none.
} view;

layout(push_constant) uniform Batch {
    vec4 colour;
    vec3 emission;
    float alpha_cutoff;
    bool skinned;
    bool see_through;
} batch;
