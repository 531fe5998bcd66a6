// One frame, from top to bottom: sample, blend, solve, write, upload what changed, shadow pass, colour pass.

#include "shadows/frame.hpp"

#include <sloth/blending.hpp>
#include <sloth/ik.hpp>

namespace shadows {
namespace {

void animate(Scene& scene, std::size_t i, app::Cost& cost, app::Stopwatch& watch) {
    Crowd& crowd = scene.crowd;
    const Trs place = crowd.place_of(i);

    // 1. Sample each clip that plays, at this character's own time. Its cursor remembers the key.
    for (Playing& clip : crowd.playing)
        clip.sampler.sample(crowd.time_of(clip, i), clip.cursors[i], clip.locals);

    // 2. Blend. After a change of clip, the new one fades in over the old.
    std::span<Trs> blended = crowd.playing.front().locals;
    for (const Playing& clip : std::span(crowd.playing).subspan(1))
        sloth::cross_fade(blended, sloth::Layer<float>{clip.locals, clip.weight}, blended);
    std::span<const Trs> locals = blended;
    const std::optional<Sighting> seen = crowd.notice(i, place, scene.park);
    cost.sampling += watch.lap();

    // 3. Solve: look at a butterfly, and reach for it. An engine would solve on the character's own pose; a
    // spare one gives all three modes the same result.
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

    // 4. Write the result to the character's joints: eager nodes, lazy nodes or a packed pose. The panel
    // compares the three, so while it shows they all get the same writes.
    for (const Mode mode : app::modes) {
        if (mode != crowd.mode() && !scene.shown.panel) continue;
        const std::size_t before = rig::matrices_computed;
        Character& character = crowd.storages[mode].characters[i];
        if (crowd.is_moving()) character.set_place(place);
        character.set_pose(locals, crowd.animated_joints());
        cost.computed[mode] += rig::matrices_computed - before;
        cost.transforms[mode] += watch.lap();
    }
}

// 5. Upload what changed. Each frame in flight has its own buffers, and so its own channel.
void upload_changes(Scene& scene, const Buffers& buffers, app::Cost& cost) {
    const Mode mode = scene.crowd.mode();
    Crowd::Storage& storage = scene.crowd.storages[mode];
    const auto note = [&](std::size_t slot, std::size_t count) {
        buffers.stamps[slot] = scene.frame;
        cost.uploaded += count;
    };
    const auto put = [&](const Node& node, const glm::mat4& matrix) {
        const std::uint32_t slot = storage.tracker.slot_of(node);
        buffers.matrices[slot] = glm::transpose(scene.stage.crowd_worlds[slot] = matrix);
        note(slot, 1);
    };

    const std::size_t joints = scene.crowd.palette_size();
    for (std::size_t i = 0; i < storage.characters.size(); ++i) {
        Character& character = storage.characters[i];
        if (!character.take_change(buffers.channel)) continue;
        if (joints > 0) {
            const std::size_t first = storage.tracker.slot_count() + i * joints;
            character.write_palette(buffers.matrices.subspan(first, joints));
            note(first, joints);
        }
        if (mode == Mode::eager) character.list_eager_nodes(put);
    }
    if (mode != Mode::eager) {
        storage.tracker.drain(buffers.channel,
                              [&](std::uint32_t, const Node& node) { put(node, node.world_matrix()); });
    }

    const std::size_t park = scene.stage.first_park_slot;
    rig::check(scene.park.world.drain_into(buffers.channel, buffers.matrices.subspan(park)));
    // A second channel, drained in step with that one, tells the panel and the tint what it stored.
    scene.park.world.drain(frames_in_flight + buffers.channel,
                           [&](std::uint32_t slot, const glm::mat4&) { note(park + slot, 1); });
}

}  // namespace

void run_frame(Scene& scene, Renderer& renderer, float seconds, app::Stats& stats) {
    // Waiting comes first, so that the poses are still in the cache when they are uploaded.
    app::Stopwatch watch;
    const std::optional<Buffers> buffers = renderer.acquire();
    if (!buffers) return;
    app::Cost& cost = stats.add({.waiting = watch.lap()});

    scene.advance(seconds);
    cost.sampling = watch.lap();
    for (std::size_t i = 0; scene.crowd.is_posing() && i < scene.crowd.size(); ++i)
        animate(scene, i, cost, watch);
    upload_changes(scene, *buffers, cost);
    cost.upload = watch.lap();

    // 6 and 7. Draw the depth that the sun sees, and then the picture.
    renderer.upload_view(stats);
    renderer.record_shadow_pass();
    renderer.record_colour_pass();
    cost.commands = watch.lap();
    renderer.submit();
    cost.waiting += watch.lap();
}

}  // namespace shadows
