// One frame, from top to bottom: sample, blend, solve, write, upload what changed, shadow pass, colour pass.

#include "shadows/frame.hpp"

#include <sloth/blending.hpp>
#include <sloth/ik.hpp>

namespace shadows {
namespace {

// Returns the local transform of each joint of character `i`, who stands at `place`.
std::span<const Trs> animate(Scene& scene, std::size_t i, const Trs& place, app::Cost& cost,
                             app::Stopwatch& watch) {
    Crowd& crowd = scene.crowd;

    // 1. Sample each clip that plays, at this character's own time. The cursor remembers the last keyframe.
    for (Playing& clip : crowd.playing)
        clip.sampler.sample(crowd.time_of(clip, i), clip.cursors[i], clip.locals);

    // 2. Blend. After a change of clip, the new clip fades in over the old.
    std::span<Trs> blended = crowd.playing.front().locals;
    for (const Playing& clip : std::span(crowd.playing).subspan(1))
        sloth::cross_fade(blended, sloth::Layer<float>{clip.locals, clip.weight}, blended);
    std::span<const Trs> locals = blended;
    const std::optional<Sighting> seen = crowd.notice(i, place, scene.park);
    cost.sampling += watch.lap();

    // 3. Solve: look at a butterfly, and reach for it. An engine would solve on the character's own pose.
    // Here a spare pose is used, so that all three modes get the same result.
    if (seen) {
        const rig::Limbs& limbs = seen->limbs;
        sloth::Pose<float>& pose = crowd.spare_pose;
        pose.set_locals(locals);
        sloth::aim(pose, limbs.head,
                   {.target = seen->position, .axis = limbs.face, .max_angle = 1.1f, .weight = seen->look});
        if (seen->reach > 0) {
            sloth::solve_two_bone(
                pose, limbs.arm, limbs.forearm, limbs.hand,
                {.target = seen->wrist, .pole = seen->elbow, .hinge = limbs.elbow, .weight = seen->reach});
        }
        locals = pose.locals();
        cost.solving += watch.lap();
    }
    return locals;
}

// Stores one mode's matrices: in the frame's buffer if that mode is drawn, and otherwise in ordinary memory.
struct Upload {
    Scene& scene;
    const Mode mode;
    const Buffers& buffers;
    app::Cost& cost;
    Crowd::Storage& storage = scene.crowd.storages[mode];
    const bool drawn = mode == scene.crowd.mode();
    const std::span<glm::mat3x4> matrices = drawn ? buffers.matrices : storage.undrawn;

    // Stores character `i`'s skinning matrices, if its joints have changed since this buffer was last used.
    void palette(std::size_t i) const {
        Character& character = storage.characters[i];
        if (!character.take_change(buffers.channel)) return;
        if (const std::size_t joints = scene.crowd.palette_size(); joints > 0) {
            const std::size_t first = storage.tracker.slot_count() + i * joints;
            character.write_palette(matrices.subspan(first, joints));
            note(first, joints);
        }
        if (mode == Mode::eager)
            character.list_eager_nodes([&](const Node& node, const glm::mat4& world) { put(node, world); });
    }

    // Stores the roots and the rigid meshes that have moved. In eager mode, `palette` has done that.
    void nodes() const {
        if (mode == Mode::eager) return;
        storage.tracker.drain(buffers.channel,
                              [&](std::uint32_t, const Node& node) { put(node, node.world_matrix()); });
    }

    void put(const Node& node, const glm::mat4& world) const {
        const std::uint32_t slot = storage.tracker.slot_of(node);
        matrices[slot] = glm::transpose(world);
        if (drawn) scene.stage.crowd_worlds[slot] = world;
        note(slot, 1);
    }

    void note(std::size_t slot, std::size_t count) const {
        if (!drawn) return;
        buffers.stamps[slot] = scene.frame;
        cost.uploaded += count;
    }
};

void update_crowd(Scene& scene, const Buffers& buffers, app::Cost& cost, app::Stopwatch& watch) {
    Crowd& crowd = scene.crowd;
    // The panel compares the three modes, so while it shows they all do the same work.
    const auto time_each_mode = [&](const auto& work) {
        for (const Mode mode : app::modes) {
            if (mode != crowd.mode() && !scene.shown.panel) continue;
            const std::size_t before = rig::matrices_computed;
            work(Upload{scene, mode, buffers, cost});
            cost.computed[mode] += rig::matrices_computed - before;
            cost.transforms[mode] += watch.lap();
        }
    };

    for (std::size_t i = 0; i < crowd.size(); ++i) {
        const Trs place = crowd.is_posing() ? crowd.place_of(i) : Trs();
        const auto locals =
            crowd.is_posing() ? animate(scene, i, place, cost, watch) : std::span<const Trs>();

        // Eager nodes compute their matrices in step 4, and the other two modes in step 5. So the two steps
        // are timed together.
        time_each_mode([&](const Upload& upload) {
            // 4. Write the pose to the character's joints: eager nodes, lazy nodes or a packed pose.
            Character& character = upload.storage.characters[i];
            if (crowd.is_moving()) character.set_place(place);
            if (crowd.is_posing()) character.set_pose(locals, crowd.animated_joints());

            // 5. Upload what changed. Each frame in flight has its own buffers, and so its own channel.
            upload.palette(i);
        });
    }
    time_each_mode([](const Upload& upload) { upload.nodes(); });
}

void upload_park(Scene& scene, const Buffers& buffers, app::Cost& cost) {
    const std::size_t park = scene.stage.first_park_slot;
    rig::check(scene.park.world.drain_into(buffers.channel, buffers.matrices.subspan(park)));
    // `drain_into` does not say which slots it stored.
    // The panel and the tint learn that from a second channel.
    scene.park.world.drain(frames_in_flight + buffers.channel, [&](std::uint32_t slot, const glm::mat4&) {
        buffers.stamps[park + slot] = scene.frame;
        ++cost.uploaded;
    });
}

}  // namespace

void run_frame(Scene& scene, Renderer& renderer, float seconds, app::Stats& stats) {
    app::Stopwatch watch;
    const std::optional<Buffers> buffers = renderer.acquire();
    if (!buffers) return;
    app::Cost& cost = stats.add({.waiting = watch.lap()});

    scene.advance(seconds);
    upload_park(scene, *buffers, cost);
    cost.park = watch.lap();
    update_crowd(scene, *buffers, cost, watch);

    // 6 and 7. Draw the depth that the sun sees, and then the picture.
    renderer.upload_view(stats);
    renderer.record_shadow_pass();
    renderer.record_colour_pass();
    cost.commands = watch.lap();
    renderer.submit();
    cost.waiting += watch.lap();
}

}  // namespace shadows
