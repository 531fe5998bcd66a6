// One frame, from top to bottom: sample, blend, solve, write, upload what changed, shadow pass, colour pass.

#include "shadows/frame.hpp"

#include <sloth/blending.hpp>
#include <sloth/ik.hpp>

namespace shadows {
namespace {

using app::Phase;

void animate(Scene& scene, std::size_t i, app::Stats& stats) {
    Crowd& crowd = scene.crowd;
    Character& character = crowd.characters[i];
    const Trs place = crowd.place_of(i);

    // 1. Sample each clip that plays, at this character's own time. Its cursor remembers the key.
    for (Playing& clip : crowd.playing)
        clip.sampler.sample(crowd.time_of(clip, i), clip.cursors[i], clip.locals);

    // 2. Blend. After a change of clip, the new one fades in over the old.
    std::span<Trs> blended = crowd.playing.front().locals;
    for (const Playing& clip : std::span(crowd.playing).subspan(1))
        sloth::cross_fade(blended, sloth::Layer<float>{clip.locals, clip.weight}, blended);
    std::span<const Trs> locals = blended;
    const std::optional<Lure> lure = crowd.notice(i, place, scene.park);
    stats.lap(Phase::sampling);

    // 3. Solve: look at a butterfly, and reach for it. An engine would solve on the character's own pose; a
    // spare one gives all three modes the same result.
    if (lure) {
        const rig::Limbs& limbs = lure->limbs;
        sloth::Pose<float>& pose = crowd.spare_pose;
        pose.set_locals(locals);
        sloth::aim(pose, limbs.head,
                   {.target = lure->position, .axis = limbs.face, .max_angle = 1.1f, .weight = lure->look});
        if (lure->reach > 0) {
            sloth::solve_two_bone(
                pose, limbs.arm, limbs.forearm, limbs.hand,
                {.target = lure->grasp, .pole = lure->elbow, .hinge = limbs.elbow, .weight = lure->reach});
        }
        locals = pose.locals();
        stats.lap(Phase::solving);
    }

    // 4. Write the result to the character's joints: eager nodes, lazy nodes or a packed pose.
    if (crowd.is_moving()) character.set_place(place);
    character.set_pose(locals, crowd.animated_joints());
    stats.lap(Phase::transforms);
}

// 5. Upload what changed. Each frame in flight has its own buffers, and so its own channel.
std::size_t upload_changes(Scene& scene, const Buffers& buffers) {
    Crowd& crowd = scene.crowd;
    std::size_t count = 0;
    const auto put = [&](const Node& node, const glm::mat4& matrix) {
        const std::uint32_t slot = scene.stage.tracker.slot_of(node);
        scene.stage.note(slot, matrix);
        buffers.worlds[slot] = matrix;
        ++count;
    };

    const std::size_t joints = crowd.spare_pose.size();
    for (std::size_t i = 0; i < crowd.characters.size(); ++i) {
        Character& character = crowd.characters[i];
        if (!character.take_change(buffers.channel)) continue;
        if (crowd.is_skinned()) {
            character.write_palette(buffers.palettes.subspan(i * joints, joints));
            count += joints;
        }
        if (crowd.mode() == Mode::eager) character.list_eager_nodes(put);
    }
    if (crowd.mode() != Mode::eager) {
        scene.stage.tracker.drain(buffers.channel,
                                  [&](std::uint32_t, const Node& node) { put(node, node.world_matrix()); });
    }

    const std::span<glm::mat4> props = buffers.worlds.subspan(scene.stage.crowd_worlds.size());
    scene.park.world.drain(buffers.channel, [&](std::uint32_t slot, const glm::mat4& matrix) {
        props[slot] = matrix;
        ++count;
    });
    return count;
}

}  // namespace

void run_frame(Scene& scene, Renderer& renderer, float seconds, app::Stats& stats) {
    // Waiting comes first, so that the poses are still in the cache when they are uploaded.
    stats.skip();
    const std::optional<Buffers> buffers = renderer.acquire();
    stats.lap(Phase::waiting);
    if (!buffers) return;

    scene.advance(seconds);
    stats.lap(Phase::transforms);
    if (scene.crowd.is_posing()) {
        for (std::size_t i = 0; i < scene.crowd.characters.size(); ++i) animate(scene, i, stats);
    }
    stats.uploads += upload_changes(scene, *buffers);
    renderer.upload_view();
    stats.lap(Phase::upload);

    // 6 and 7. Draw the depth that the sun sees, and then the picture. The draws name slots and hold no
    // matrix, so most frames submit the commands that they already have.
    if (renderer.commands_are_stale()) {
        renderer.record_shadow_pass();
        renderer.record_colour_pass();
    }
    stats.lap(Phase::commands);
    renderer.submit();
    stats.lap(Phase::waiting);
    ++stats.frames;
}

}  // namespace shadows
