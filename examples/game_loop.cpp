// An engine's whole loop, a million kilometres from the origin: a prefab from a loader thread, physics at a
// fixed tick, a knight with two skins and a sword, mouse look, culling, and three frames in flight with
// interpolation and motion vectors. Four frames are drawn to a tick, and each is checked.
// Prints: 60 frames: the crate moved 1 m in each, and the sword stayed in the glove
// Prints: the camera saw the knight in 43 frames, and the truck in 60

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <vector>

#include <glm/gtc/matrix_transform.hpp>
#include <sloth/sloth.hpp>

using World = sloth::Hierarchy<double>;
using sloth::NodeId;

void require(sloth::Status status) {
    if (status == sloth::Status::ok) return;
    std::fprintf(stderr, "refused: %s\n", sloth::to_string(status));
    std::exit(1);
}

void expect(const char* what, const glm::vec3& found, const glm::vec3& expected) {
    if (glm::distance(found, expected) < 1e-3F) return;
    std::fprintf(stderr, "%s is off by %g\n", what, glm::distance(found, expected));
    std::exit(1);
}

/// A loader thread builds in a hierarchy of its own, so the game goes on meanwhile.
World load_prefab() {
    World prefab;
    const NodeId truck = prefab.create(), crate = prefab.create(truck);
    prefab[crate].set_local_position({-1, 1, 0});
    return prefab;
}

/// What the shaders read. In an engine these are mapped GPU memory.
struct Instance {
    glm::mat4 current, previous;
};
struct Palettes {
    std::array<glm::mat3x4, 3> body;
    std::array<glm::mat3x4, 2> glove;
};

int main() {
    std::future<World> loading = std::async(std::launch::async, load_prefab);

    // ---- The level

    const glm::dvec3 origin(1e9, 0, 1e9);  // Floats are 64 m apart here, so the GPU works relative to it.
    World world;
    const NodeId zone = world.create(), player = world.create(zone), camera = world.create(player);
    world[zone].set_local_position(origin);
    world[player].set_local_position({0, 0, 10});
    world[camera].set_local_position({0, 1.7, 0});

    // ---- The knight: three joints 1 m apart. His pose stays in float, since it is relative to his node.

    enum Joint { shoulder, elbow, hand };
    const auto unbind = [](float height) { return glm::translate(glm::mat4(1), glm::vec3(0, -height, 0)); };
    const std::array inverse_binds{unbind(0), unbind(1), unbind(2)};
    const std::array<sloth::Trs<float>, 3> rest{{{}, {.position = {0, 1, 0}}, {.position = {0, 1, 0}}}};
    sloth::Skeleton<float> skeleton;
    require(skeleton.assign({-1, shoulder, elbow}, inverse_binds, rest));

    // The glove was modelled around the hand, and has joints and inverse binds of its own.
    const std::array<std::uint32_t, 2> glove_joints{hand, elbow};
    const std::array glove_binds{unbind(0), unbind(-1)};
    const sloth::Skin<float> glove{glove_joints, glove_binds};
    const sloth::Aabb<float> bone{{-0.2F, 0, -0.2F}, {0.2F, 1, 0.2F}};
    const std::array joint_boxes{bone, bone, bone};

    const NodeId knight = world.create(zone), sword = world.create();
    world[knight].set_local_position({-13, 0, 0});
    sloth::Pose<float>& pose = *world[knight].add_pose(sloth::Pose(skeleton));
    require(world[sword].attach(knight, hand));
    world[sword].set_local_position({0, 0.5, 0});

    // ---- The prefab arrives. Each physics body remembers its node as a number.

    const World prefab = loading.get();
    const NodeId truck = world.clone_subtree(*prefab.roots().begin());
    const NodeId crate = *world[truck].children().begin();
    require(world[truck].set_parent(zone, sloth::Keep::local));
    const std::array<std::uint64_t, 2> user_data{crate.bits(), truck.bits()};  // In any order.
    std::array positions{world[crate].world_position(), world[truck].world_position()};
    const std::array rotations{world[crate].world_rotation(), world[truck].world_rotation()};

    // ---- The renderer. A frame also reads the last frame's palettes, so there is one more of those.

    constexpr std::size_t in_flight = 3;
    std::array<std::vector<Instance>, in_flight> instances;
    for (std::vector<Instance>& buffer : instances) buffer.resize(world.slot_count());
    std::array<Palettes, in_flight + 1> palettes{};
    const glm::dmat4 from_origin = glm::translate(glm::dmat4(1), -origin);

    sloth::MotionHistory<World> history;
    history.capture(world);

    constexpr double tick = 1.0 / 32, frame_time = 1.0 / 128;
    double lag = tick - frame_time;
    int knight_seen = 0, truck_seen = 0;
    constexpr std::size_t frames = 60;
    for (std::size_t frame = 0; frame < frames; ++frame) {
        // Simulate. The bodies and the player go 4 m a tick, and the knight's elbow turns by 20 degrees.
        for (lag += frame_time; lag >= tick; lag -= tick) {
            for (glm::dvec3& position : positions) position.x += 4;
            const std::array ids{NodeId::from_bits(user_data[0]), NodeId::from_bits(user_data[1])};
            require(world.set_world_poses(ids, positions, rotations));
            world[player].translate({4, 0, 0});
            const glm::quat turn = glm::angleAxis(glm::radians(20.0F), glm::vec3(0, 0, 1));
            require(pose.set_local_rotation(elbow, turn * pose.local_rotation(elbow)));
            history.capture(world);  // This captures the knight's pose too.
        }

        // The mouse turns the camera in every frame, and must not wait for a tick.
        const auto step = static_cast<float>(frame);
        world[camera].set_local_euler_degrees({0, -0.25 * step, 0});
        require(history.snap(world, camera));

        // Upload what has changed since this buffer's last turn.
        const double alpha = lag / tick;
        require(history.begin_frame(alpha));
        std::vector<Instance>& buffer = instances[frame % in_flight];
        require(history.drain_drawn(frame % in_flight, [&](std::uint32_t slot, const auto& drawn) {
            buffer[slot] = {glm::mat4(from_origin * drawn.current), glm::mat4(from_origin * drawn.previous)};
        }));
        const auto pose_alpha = static_cast<float>(alpha);
        Palettes& skins = palettes[frame % palettes.size()];
        const Palettes& last_skins = palettes[(frame + in_flight) % palettes.size()];
        require(pose.write_palette(skins.body, pose_alpha));
        require(pose.write_palette(glove, skins.glove, pose_alpha));

        // Cull in the camera's space. One plane stands in for the six of a frustum.
        const glm::dmat4 view = glm::inverse(history.interpolate(world, camera, alpha));
        const auto is_seen = [&](NodeId node, const sloth::Aabb<float>& box) {
            return sloth::transform_aabb(view * history.interpolate(world, node, alpha), box).min.z < 0;
        };
        knight_seen += is_seen(knight, pose.bounds(joint_boxes, pose_alpha)) ? 1 : 0;
        truck_seen += is_seen(truck, {{-2, 0, -1}, {2, 2, 1}}) ? 1 : 0;

        // Check what the shaders would get. The elbow turns by 5 degrees a frame.
        const auto tip = [](float at) {
            const float angle = glm::radians(5 * at);
            return glm::vec3(-13 - 1.5F * glm::sin(angle), 1 + 1.5F * glm::cos(angle), 0);
        };
        const auto skinned = [](const glm::mat4& node, const glm::mat3x4& joint, float height) {
            return node * glm::vec4(glm::vec4(0, height, 0, 1) * joint, 1);
        };
        const Instance &body = buffer[knight.slot()], &eye = buffer[camera.slot()];
        const float yaw = glm::radians(0.25F * step);
        expect("the crate", buffer[crate.slot()].current[3], {step - 1, 1, 0});
        expect("the camera", eye.current[3], {step, 1.7F, 10});
        expect("the line of sight", -eye.current[2], {glm::sin(yaw), 0, -glm::cos(yaw)});
        expect("the sword", buffer[sword.slot()].current[3], tip(step));
        expect("the body", skinned(body.current, skins.body[hand], 2.5F), tip(step));
        expect("the glove", skinned(body.current, skins.glove[0], 0.5F), tip(step));
        if (frame == 0) continue;
        expect("the last frame's crate", buffer[crate.slot()].previous[3], {step - 2, 1, 0});
        expect("the last frame's sword", buffer[sword.slot()].previous[3], tip(step - 1));
        expect("the last frame's glove", skinned(body.previous, last_skins.glove[0], 0.5F), tip(step - 1));
    }

    std::printf("%zu frames: the crate moved 1 m in each, and the sword stayed in the glove\n", frames);
    std::printf("the camera saw the knight in %d frames, and the truck in %d\n", knight_seen, truck_seen);
}
