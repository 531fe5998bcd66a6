#include "shadows/scene/park.hpp"

#include "rig/sculptor.hpp"
#include "shadows/scene/camera.hpp"

namespace shadows {
namespace {

constexpr std::uint32_t grass = 0x8db565, paving = 0xe0cba4, kerb = 0xbba883, stone = 0xd3cfc6,
                        water = 0x6fb9d6;
constexpr std::uint32_t bark = 0x7a5a40, leaves = 0x5f9e4c, needles = 0x3f7f57, blossom = 0xf4b9c4;
constexpr float half_path = 0.8f, clearing = 2.2f;

rig::Primitive sculpt_ground(rig::Geometry& geometry, int path_count) {
    rig::Sculptor clay(geometry);
    float inner = 0;
    // A little below zero, so that a flat model lying on it stays visible.
    const auto band = [&](std::uint32_t colour, float outer) {
        clay.lathe(colour, 96, {{outer, -0.001f}, {inner, -0.001f}});
        inner = outer;
    };
    const auto pave = [&](float outer) {
        band(paving, outer);
        band(kerb, outer + 0.08f);
    };
    if (path_count == 0) pave(clearing);
    for (int path = 0; path < path_count; ++path) {
        band(grass, paths::radius(path) - half_path - 0.08f);
        band(kerb, paths::radius(path) - half_path);
        pave(paths::radius(path) + half_path);
    }
    // Several bands keep the triangles near the camera small, and their depth precise.
    for (const float outer : {200.f, 1000.f, 20'000.f}) band(grass, outer);

    const rig::Primitive ground = clay.finish();
    for (rig::Vertex& vertex : std::span(geometry.vertices).subspan(ground.first_vertex))
        vertex.normal = {0, 1, 0};
    return ground;
}

rig::Primitive sculpt_fountain(rig::Sculptor& clay) {
    clay.lathe(stone, 12,
               {{1.6f, 0}, {1.55f, 0.35f}, {1.65f, 0.37f}, {1.65f, 0.47f}, {1.38f, 0.47f}, {1.38f, 0.3f}});
    clay.lathe(water, 12, {{1.38f, 0.33f}, {0, 0.33f}});
    clay.lathe(stone, 12,
               {{0.35f, 0.3f},
                {0.18f, 0.6f},
                {0.16f, 1.1f},
                {0.75f, 1.35f},
                {0.78f, 1.45f},
                {0.66f, 1.45f},
                {0.66f, 1.38f}});
    clay.lathe(water, 12, {{0.66f, 1.4f}, {0, 1.4f}});
    clay.lathe(stone, 8, {{0.13f, 1.4f}, {0.07f, 1.85f}, {0.18f, 2.02f}, {0.14f, 2.18f}, {0, 2.35f}});
    return clay.finish();
}

void add_crown(rig::Sculptor& clay, std::uint32_t colour, glm::vec3 centre, float r) {
    clay.lathe(colour, 7,
               {{0, -r}, {0.7f * r, -0.72f * r}, {r, -0.1f * r}, {0.78f * r, 0.55f * r}, {0, 0.95f * r}},
               centre);
}

rig::Primitive sculpt_tree(rig::Sculptor& clay, std::uint32_t colour) {
    clay.lathe(bark, 6, {{0.22f, 0}, {0.13f, 0.4f}, {0.1f, 2}});
    add_crown(clay, colour, {0, 2.5f, 0}, 1);
    add_crown(clay, colour, {0.6f, 1.95f, 0.25f}, 0.62f);
    add_crown(clay, colour, {-0.55f, 2.1f, -0.3f}, 0.66f);
    return clay.finish({.tinted = true});
}

rig::Primitive sculpt_pine(rig::Sculptor& clay) {
    clay.lathe(bark, 6, {{0.16f, 0}, {0.12f, 0.8f}});
    clay.lathe(
        needles, 7,
        {{0, 0.7f}, {1.1f, 0.7f}, {0.45f, 1.7f}, {0.85f, 1.65f}, {0.28f, 2.65f}, {0.58f, 2.6f}, {0, 3.8f}});
    return clay.finish({.tinted = true});
}

rig::Primitive sculpt_bush(rig::Sculptor& clay) {
    add_crown(clay, leaves, {0, 0.2f, 0}, 0.32f);
    add_crown(clay, needles, {0.22f, 0.1f, 0.1f}, 0.2f);
    return clay.finish({.tinted = true});
}

}  // namespace

Park::Park(int path_count, rig::Geometry& geometry, Stage& stage) {
    const std::array origin{Instance{stage.tracker.track(nodes_.emplace_back())}};
    rig::Sculptor clay(geometry);
    const rig::Primitive bush = sculpt_bush(clay);
    if (path_count == 0) {
        // Trees would spread the shadow map thin, and one character is seen close up.
        stage.add({bush}, plant(stage, clearing + 0.5f, 1.1f, 1.3f));
        radius = clearing + 1;
        height = 0.7f;
    } else {
        stage.add({sculpt_fountain(clay)}, origin);
        for (int path = 0; path < path_count; ++path) {
            stage.add({bush}, plant(stage, paths::radius(path) + paths::pitch / 2, 3.1f));
        }
        const float tree_line = paths::radius(path_count);
        stage.add({sculpt_tree(clay, leaves)}, plant(stage, tree_line, 5.5f, 1.3f));
        stage.add({sculpt_tree(clay, blossom)}, plant(stage, tree_line + 0.7f, 12, 1.3f));
        stage.add({sculpt_pine(clay)}, plant(stage, tree_line + 1.4f, 4.2f, 1.3f));
        radius = tree_line + 2.8f;
        height = 4.6f;
    }
    stage.add({.primitive = sculpt_ground(geometry, path_count), .casts_shadow = false}, origin);
}

std::vector<Instance> Park::plant(Stage& stage, float circle, float spacing, float opening) {
    const float arc = glm::two_pi<float>() - 2 * opening;
    const auto count = static_cast<int>(arc * circle / spacing);
    std::vector<Instance> instances;
    for (int i = 0; i < count; ++i) {
        const float chance = scatter(nodes_.size());
        const float angle = Camera::first_yaw + opening +
                            arc * (static_cast<float>(i) + 0.25f + chance / 2) / static_cast<float>(count);
        Node& node = nodes_.emplace_back();
        node.set_local_trs(
            {yaw(angle) * glm::vec3(0, 0, circle), yaw(40 * chance), glm::vec3(0.85f + 0.35f * chance)});
        instances.push_back({stage.tracker.track(node), 0,
                             glm::mix(glm::vec3(0.85f, 0.9f, 0.95f), glm::vec3(1.2f, 1.1f, 0.9f), chance)});
    }
    return instances;
}

}  // namespace shadows
