#include "script.hpp"

#include <algorithm>
#include <utility>

#include "random.hpp"

namespace bench {
namespace {

glm::vec3 nudged(const glm::vec3& position, Engine& engine) {
    return position + 0.1F * random_vector(engine);
}

glm::quat nudged(const glm::quat& rotation, Engine& engine) {
    return glm::normalize(rotation * glm::quat(1, 0.02F * random_vector(engine)));
}

/// One node in ten rests for half of the cycle.
void add_writes(Script& script, std::uint32_t node, const Trs& local, Engine& engine) {
    const bool rests = engine() % 10 == 0;
    const std::size_t first = engine() % Script::cycle;
    for (std::size_t i = 0; i < (rests ? Script::cycle / 2 : Script::cycle); ++i)
        script.ticks[(first + i) % Script::cycle].writes.push_back(
            {node, nudged(local.position, engine), nudged(local.rotation, engine)});
}

/// Picks the nodes that the game writes to, and those that physics moves.
void add_movers(Script& script, const Scene& scene, Engine& engine) {
    std::vector<bool> moves(scene.size());
    for (std::uint32_t node = 0; node < script.first_character; ++node) {
        const std::int32_t parent = scene.parents[node];
        const bool is_written = engine() % 20 == 0;
        const bool is_carried = parent >= 0 && moves[static_cast<std::size_t>(parent)];
        const bool is_body = !is_written && !is_carried && engine() % 32 == 0;
        if (is_written) add_writes(script, node, scene.frames[0][node], engine);
        if (is_body) script.bodies.push_back(node);
        moves[node] = is_written || is_carried || is_body;
    }
    for (std::size_t character = 0; character < script.characters; ++character) {
        const auto node = static_cast<std::uint32_t>(script.node_of(character));
        add_writes(script, node, scene.frames[0][node], engine);
    }
}

/// Each body shakes around the place where the level has it.
void add_body_poses(Script& script, const Scene& scene, Engine& engine) {
    for (const std::uint32_t body : script.bodies) {
        glm::vec3 position(0);
        glm::quat rotation(1, 0, 0, 0);
        for (std::size_t node = body; node < scene.size();
             node = static_cast<std::size_t>(scene.parents[node])) {
            const Trs& local = scene.frames[0][node];
            position = local.position + local.rotation * (local.scale * position);
            rotation = local.rotation * rotation;
        }
        for (Tick& tick : script.ticks) {
            tick.body_positions.push_back(nudged(position, engine));
            tick.body_rotations.push_back(nudged(rotation, engine));
        }
    }
}

void add_clips(Script& script, Engine& engine) {
    for (std::size_t joint = 0; joint < script.characters * script.joints(); ++joint) {
        const Trs rest = random_local(engine);
        for (Tick& tick : script.ticks)
            tick.joint_locals.push_back({rest.position, nudged(rest.rotation, engine), rest.scale});
    }
}

}  // namespace

Scene scripted_level(std::size_t size, std::size_t body_count, std::size_t character_count) {
    Engine engine(13);
    const Scene character = skinned(humanoid());
    Script script;
    script.joint_parents = character.parents;
    script.hand = character.tip;
    script.characters = character_count;
    script.first_character = size - 2 * character_count;

    Scene scene = forest(size, 0);
    scene.inverse_binds = character.inverse_binds;
    for (std::size_t i = 0; i < character_count; ++i) {
        scene.parents[script.node_of(i)] = -1;
        scene.parents[script.sword_of(i)] = static_cast<std::int32_t>(script.node_of(i));
    }

    add_movers(script, scene, engine);
    std::ranges::shuffle(script.bodies, engine);
    script.bodies.resize(std::min(script.bodies.size(), body_count));
    add_body_poses(script, scene, engine);
    add_clips(script, engine);
    scene.script = std::make_shared<Script>(std::move(script));
    return scene;
}

}  // namespace bench
