// The lesson: a skinned character with a lantern in its hand and a shadow, on sloth and Vulkan.
//
// Read it from top to bottom. This is how the rotation of a joint, say the elbow, reaches the shadow map:
//
//   1. Each joint is a sloth::Transform, and a child of the joint above it.
//   2. The animation sets the elbow's local rotation. That marks the elbow and its descendants dirty.
//   3. A ChangeTracker lists the nodes that moved. Their world matrices are computed, once each, and
//      stored in a buffer that the GPU reads.
//   4. In the shadow pass, the vertex shader moves each vertex by those matrices, and projects it as the
//      sun sees it. The depth that results is the shadow map.
//   5. The colour pass moves the vertices in the same way for the camera, and looks the shadows up.
//
// `./run lesson` builds and shows it. The Vulkan boilerplate, the meshes and the shaders are in support/.

#include <glm/ext/matrix_transform.hpp>
#include <sloth/change_tracker.hpp>
#include <sloth/transform.hpp>

#include "app/camera.hpp"
#include "app/program.hpp"
#include "gpu/colour_target.hpp"
#include "gpu/shadow_map.hpp"
#include "props/shapes.hpp"
#include "rig/files.hpp"

namespace lesson {

using Node = sloth::Transform<float>;

// The CPU prepares a frame while the GPU still draws earlier ones. Each of these "frames in flight" has
// its own buffer of matrices, so the CPU never writes to one that the GPU is reading.
constexpr std::size_t frames_in_flight = 3;

// ---- 1. The scene graph -------------------------------------------------------------------------

struct Scene {
    // Plain data, as a glTF loader would give it: a skeleton, meshes and animation clips.
    rig::Model model = rig::make_walker();
    const rig::Part &body_mesh = model.parts[0], &lantern_mesh = model.parts[1];
    const rig::Clip& wave = model.clips[1];

    // Nodes are ordinary values, which sloth links to each other without allocating. They may live in a
    // growing vector, because a node that is moved in memory updates those links.
    Node character, lantern;
    std::vector<Node> joints, scenery;

    // The tracker records which nodes have moved. It gives each node that it tracks a "slot", which we use as
    // the node's index in the buffer of matrices.
    sloth::ChangeTracker<Node> tracker;

    // Draw i shows instance i, which tells the vertex shader the slots to read.
    std::vector<gpu::Draw> draws;
    std::vector<gpu::Instance> instances;

    Scene() {
        add_skeleton();
        add_body();
        add_lantern();
        add_scenery();
    }

    void add_skeleton() {
        character.set_local_euler_degrees({0, 28, 0});
        joints.resize(model.rest.size());
        for (std::size_t i = 0; i < joints.size(); ++i) {
            joints[i].set_local_trs(model.rest[i]);  // Position, rotation and scale, relative to the parent.
            parent_of(i).add_child(joints[i]);
        }
        // A vertex names its joints by their indices in `skin_joints`. Slots count up from 0, so tracking
        // these joints first, and in order, makes each joint's slot equal to that index.
        for (const std::uint32_t joint : model.skin_joints) tracker.track(joints[joint]);
    }

    bool is_skin_joint(std::uint32_t slot) const { return slot < model.skin_joints.size(); }

    Node& parent_of(std::size_t joint) {
        const std::int32_t parent = model.parents[joint];
        return parent < 0 ? character : joints[static_cast<std::size_t>(parent)];
    }

    // The body is skinned: each of its vertices follows up to four joints, by weight.
    void add_body() {
        for (const rig::Primitive& primitive : body_mesh.primitives) {
            const glm::vec3 tint = primitive.material.tinted ? rig::srgb(0xe0523e) : glm::vec3(1);
            add_draw({.primitive = primitive, .skinned = true}, {.tint = tint});
        }
    }

    // The lantern is a plain child of the hand. After this setup we never write to it, and yet it follows.
    void add_lantern() {
        Node& hand = parent_of(lantern_mesh.joint);  // The model has a joint for it, which we do not use.
        hand.add_child(lantern);
        lantern.set_local_position({0.03f, -0.13f, 0});
        lantern.set_local_euler_degrees({55, 0, 0});
        const std::uint32_t slot = tracker.track(lantern);
        for (const rig::Primitive& primitive : lantern_mesh.primitives) add_draw({primitive}, {.slot = slot});
    }

    // These never move, so each frame in flight uploads them only once.
    void add_scenery() {
        const auto place = [&](const rig::Primitive& primitive, glm::vec3 position, float scale) {
            Node& node = scenery.emplace_back();
            node.set_local_position(position);
            node.set_local_scale(glm::vec3(scale));
            add_draw({primitive}, {.slot = tracker.track(node)});
        };
        rig::Sculptor clay(model.geometry);  // Builds simple meshes.
        place(props::bush(clay), {-2.8f, 0, 0.3f}, 1);
        place(props::tree(clay, props::blossom), {0.95f, 0, -2.9f}, 0.48f);
        place(props::pine(clay), {-3.5f, 0, -1.1f}, 0.4f);
        const std::array paved_radii{glm::vec2(0, 1.95f)};
        place(props::ground(model.geometry, paved_radii), {-0.8f, 0, -0.5f}, 1);
    }

    void add_draw(gpu::Draw draw, const gpu::Instance& instance) {
        draw.first_instance = static_cast<std::uint32_t>(instances.size());
        draws.push_back(draw);
        instances.push_back(instance);
    }
};

// ---- 2. Animate ---------------------------------------------------------------------------------

// A setter stores its value, and marks the joint and its descendants dirty. It computes no matrix, so the
// hand is computed only once, however many of its ancestors move. Each tracked node that becomes dirty also
// notifies the tracker.
void animate(Scene& scene, double time) {
    const auto clip_time = static_cast<float>(std::fmod(time, scene.wave.duration));
    for (const rig::Track& track : scene.wave.tracks) {
        Node& joint = scene.joints[track.joint];
        const glm::vec4 value = track.value_at(clip_time);  // Interpolated between two keyframes.
        switch (track.property) {
        case rig::Property::position: joint.set_local_position(glm::vec3(value)); break;
        case rig::Property::rotation: joint.set_local_rotation(rig::Track::to_quat(value)); break;
        case rig::Property::scale: joint.set_local_scale(glm::vec3(value)); break;
        }
    }
}

// ---- 3. Upload what changed ---------------------------------------------------------------------

// This frame's buffer was last written three frames ago, so it needs every node that has moved since then.
// The dirty flags cannot tell us that, because reading a node's world matrix clears its flag. So the tracker
// keeps a separate set of moved nodes for each consumer, called a "channel", and each frame in flight uses a
// channel of its own. `drain` calls us once for each node in one channel, and empties that channel alone.
// A channel's first drain reports every node.
void upload_changes(Scene& scene, std::size_t channel, std::span<glm::mat3x4> matrices) {
    scene.tracker.drain(channel, [&](std::uint32_t slot, const Node& node) {
        // The parent's world matrix times the node's local matrix. If the node was dirty, sloth has now
        // computed it, after any dirty ancestors, whether those are tracked or not.
        glm::mat4 matrix = node.world_matrix();

        // The body's vertices are stored in the pose that it was modelled in. A joint's inverse bind matrix
        // takes them from there into the joint's space, and its world matrix takes them on into the world.
        if (scene.is_skin_joint(slot)) matrix *= scene.model.inverse_binds[slot];

        // The bottom row is always (0, 0, 0, 1), so we store only the top three rows, as a mat3x4's three
        // columns. The memory is mapped and host-coherent, so it needs no flush.
        matrices[slot] = glm::mat3x4(glm::transpose(matrix));
    });
}

// ---- The Vulkan objects -------------------------------------------------------------------------

// What the passes draw with. None of it knows about sloth: the buffer of matrices is the only link.
struct Renderer {
    Renderer(const Scene& scene, const app::Window* window, glm::uvec2 size, bool validate)
        : device(window ? window->handle() : nullptr, validate),
          screen(device, window, size, frames_in_flight),
          assets(device, scene.model.geometry, scene.instances) {
        while (frames.size() < frames_in_flight) frames.emplace_back(device, scene.tracker.slot_count());
    }
    ~Renderer() { device.wait_idle(); }

    gpu::Device device;
    gpu::Screen screen;  // The swapchain, and a command buffer and a fence for each frame in flight.
    gpu::Assets assets;  // The vertex, index and instance buffers.
    gpu::ShadowMap shadow_map{device, assets, 2048};
    gpu::ColourTarget colour{device, assets};
    std::vector<gpu::FrameBuffers> frames;
};

// ---- 4. The shadow pass -------------------------------------------------------------------------

const glm::vec3 to_sun = glm::normalize(glm::vec3(0.68f, 0.6f, 0.42f));

// The sun's rays are parallel, so its "camera" is an orthographic box, centred on the scene.
glm::mat4 light_matrix() {
    constexpr float reach = 5, bottom = reach, top = -reach;  // In Vulkan's clip space, Y points down.
    return glm::orthoRH_ZO(-reach, reach, bottom, top, -reach, reach) *
           glm::lookAtRH(glm::vec3(0), -to_sun, glm::vec3(0, 1, 0));
}

// Draws the scene from the sun, and keeps only the depth of the nearest surface at each texel.
//
// The vertex shader reads the buffer that step 3 filled. In short, support/shaders/shadow.vert does this:
//
//     mat3x4 rows = matrices[instance.slot];   // The lantern and the scenery have one matrix each.
//     if (draw.skinned)                        // `joints` and `weights` are vertex attributes.
//         rows = weights.x * matrices[joints.x] + weights.y * matrices[joints.y] +
//                weights.z * matrices[joints.z] + weights.w * matrices[joints.w];
//     mat4 to_world = mat4(transpose(rows));
//     gl_Position = view.light * to_world * vec4(position, 1);
void record_shadow_pass(const gpu::Commands& commands, const Renderer& renderer, const Scene& scene) {
    const gpu::Image& map = renderer.shadow_map.texture.image;

    // All frames share the map, so this barrier waits for the previous frame to finish reading it. The old
    // contents are discarded.
    gpu::transition(commands, *map.handle, gpu::use::sampled.discarded(), gpu::use::depth);
    gpu::begin_pass(commands, map, nullptr);  // Clears the depth. There is no colour attachment.
    commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *renderer.shadow_map.pipeline);
    for (const gpu::Draw& draw : scene.draws) renderer.assets.draw(commands, draw);
    commands.endRendering();

    // And this one makes the colour pass wait until the map is written.
    gpu::transition(commands, *map.handle, gpu::use::depth, gpu::use::sampled);
}

// ---- 5. The colour pass -------------------------------------------------------------------------

const glm::vec3 sky(0.62f, 0.77f, 0.92f);

// Draws the scene again, from the camera. The vertex shader finds `to_world` with the same code and the same
// buffer, so a shadow cannot lag behind its caster. Then support/shaders/colour.frag compares each point's
// depth from the sun with the shadow map. The comparison sampler returns 1 for lit and 0 for shadowed:
//
//     vec3 from_sun = (view.light * vec4(world_position, 1)).xyz;
//     float lit = texture(shadow_map, vec3(from_sun.xy * 0.5 + 0.5, from_sun.z));
void record_colour_pass(const gpu::Commands& commands, Renderer& renderer, const Scene& scene) {
    renderer.colour.begin(commands, renderer.screen.picture(), sky);
    commands.bindPipeline(vk::PipelineBindPoint::eGraphics, *renderer.colour.pipeline);
    renderer.assets.bind(commands, gpu::binding::shadow_map, renderer.shadow_map.texture);
    for (const gpu::Draw& draw : scene.draws) renderer.assets.draw(commands, draw);
    renderer.colour.end(commands, renderer.screen.picture());
}

// ---- The frame ----------------------------------------------------------------------------------

void draw_frame(Scene& scene, Renderer& renderer, const app::Camera& camera, double time) {
    // Waits until the GPU has finished with the oldest frame in flight, whose buffers we now reuse.
    if (!renderer.screen.acquire()) return;
    const std::size_t frame = renderer.screen.index();  // Which frame in flight: 0, 1 or 2.
    const gpu::FrameBuffers& buffers = renderer.frames[frame];

    animate(scene, time);
    upload_changes(scene, frame, buffers.matrices.as<glm::mat3x4>());
    const vk::Extent2D size = renderer.screen.picture().extent;
    buffers.view.as<gpu::View>()[0] = {.camera = camera.view_projection({size.width, size.height}),
                                       .light = light_matrix(),
                                       .eye = camera.position(),
                                       .haze_start = 12,
                                       .to_sun = to_sun,
                                       .sky = sky};

    const gpu::Commands& commands = renderer.screen.commands();
    renderer.assets.bind(commands, buffers);  // Gives the shaders `matrices` and `view`.
    record_shadow_pass(commands, renderer, scene);
    record_colour_pass(commands, renderer, scene);
    renderer.screen.submit();
}

void run(std::vector<std::string> arguments) {
    const bool validate = std::erase(arguments, "--validate") > 0;
    rig::require(
        arguments.empty() || (arguments.size() == 1 && !arguments[0].starts_with('-')),
        "takes only FILE.png, to draw there and not in a window, and --validate, to check the Vulkan calls");
    const glm::uvec2 size(1280, 720);
    Scene scene;
    app::Camera camera({-0.4f, 0.7f, 0}, 1.35f, 0.45f);

    if (arguments.empty()) {
        app::Window window(size, "name a FILE.png to draw there");
        Renderer renderer(scene, &window, size, validate);
        double time = 0;
        while (const std::optional<app::Input> input = window.poll()) {
            time += input->seconds;
            camera.orbit(-0.006 * input->drag);
            draw_frame(scene, renderer, camera, time);
        }
    } else {
        rig::check_output(arguments[0], ".png", "\x89PNG", {});  // Overwrites nothing but a PNG.
        Renderer renderer(scene, nullptr, size, validate);
        // Five frames, so that the picture comes from a buffer that was reused and got only the changes.
        for (const double time : {0.7, 0.9, 1.1, 1.3, 1.5}) draw_frame(scene, renderer, camera, time);
        rig::write_file(arguments[0], renderer.screen.png());
        std::printf("Wrote %s\n", arguments[0].c_str());
    }
}

}  // namespace lesson

int main(int argc, char** argv) {
    return app::run_program("sloth_minimal_shadows", [&] { lesson::run({argv + 1, argv + argc}); });
}
