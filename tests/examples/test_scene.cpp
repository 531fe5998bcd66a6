#include "sample.hpp"
#include "shadows/scene/scene.hpp"

using doctest::Approx;

namespace {

// A scene with one frame in flight's buffers in ordinary memory.
struct Mirror {
    shadows::Scene scene;
    std::vector<glm::mat4> worlds = std::vector<glm::mat4>(scene.stage().tracker.slot_count());
    std::vector<glm::mat3x4> palettes = std::vector<glm::mat3x4>(scene.crowd.palette_size());

    std::size_t step(float seconds) {
        shadows::Stats stats;
        scene.crowd.animate(seconds, stats);
        return scene.upload_changes(0, worlds, palettes);
    }

    glm::mat4 world_of(std::size_t batch) const {
        return worlds[scene.stage().instances[scene.stage().batches[batch].first_instance].slot];
    }
};

shadows::Options crowd_of(std::uint32_t count, rig::Mode mode) {
    shadows::Options options;
    options.count = count;
    options.mode = mode;
    return options;
}

float distance(const glm::mat4& a, const glm::mat4& b) {
    float sum = 0;
    for (int i = 0; i < 4; ++i) sum += glm::distance(a[i], b[i]);
    return sum;
}

constexpr std::size_t body = 0, lantern = 2;  // Batches of the built-in character.

}  // namespace

TEST_SUITE_BEGIN("scene");

TEST_CASE("what stands still is not uploaded") {
    for (const rig::Mode mode : rig::modes) {
        Mirror mirror{{rig::make_walker(), crowd_of(5, mode)}};
        CHECK(mirror.step(0.1f) == mirror.worlds.size() + mirror.palettes.size());
        CHECK(mirror.step(0.1f) == mirror.palettes.size() + 10);  // Five roots and five lanterns.
        mirror.scene.crowd.paused = true;
        CHECK(mirror.step(0.1f) == 0);
    }
}

TEST_CASE("characters are at different points of their clip, and move at its pace") {
    Mirror mirror{{rig::make_walker(), crowd_of(2, rig::Mode::packed)}};
    mirror.step(0);
    CHECK(mirror.palettes[0] != mirror.palettes[mirror.palettes.size() / 2]);
    const glm::mat4 before = mirror.world_of(body);
    mirror.step(0.011f);
    const glm::vec3 moved = glm::inverse(before) * mirror.world_of(body)[3];
    CHECK(moved.z / 0.0084f == Approx(1).epsilon(0.03));
    CHECK(std::abs(moved.x) < 0.0005f);
}

TEST_CASE("a prop is dropped and picked up without a jump, also across a change of mode") {
    for (const rig::Mode mode : rig::modes) {
        Mirror mirror{{rig::make_walker(), crowd_of(3, mode)}},
            holding{{rig::make_walker(), crowd_of(3, mode)}};
        const auto check_no_jump = [&](void (shadows::Crowd::*action)()) {
            const glm::mat4 before = mirror.world_of(lantern);
            (mirror.scene.crowd.*action)();
            mirror.step(0);
            CHECK(distance(mirror.world_of(lantern), before) < 1e-4f);
        };
        mirror.step(0.3f);
        check_no_jump(&shadows::Crowd::next_mode);
        check_no_jump(&shadows::Crowd::toggle_props);
        mirror.step(1);
        const glm::mat4 landed = mirror.world_of(lantern);
        CHECK((landed * glm::vec4(0, -0.34f, 0, 1)).y == Approx(0));
        check_no_jump(&shadows::Crowd::next_mode);
        mirror.step(1);
        CHECK(mirror.world_of(lantern) == landed);

        check_no_jump(&shadows::Crowd::toggle_props);
        mirror.step(1);
        holding.step(3.3f);
        CHECK(distance(mirror.world_of(lantern), holding.world_of(lantern)) < 1e-4f);
    }
}

TEST_CASE("a model in any units stands on the ground at human size") {
    for (const double unit : {1e-5, 1.0, 1e5}) {
        Sample sample;
        sample.root["nodes"][0] = {
            {"mesh", 0}, {"scale", {unit, unit, unit}}, {"translation", {5 * unit, -7 * unit, 0}}};
        Mirror mirror{{rig::parse_model(sample.glb(), ""), crowd_of(1, rig::Mode::lazy)}};
        mirror.step(0);
        CHECK(glm::distance(mirror.world_of(0) * glm::vec4(0, 0, 0, 1), glm::vec4(-0.9f, 0, 0, 1)) < 1e-4f);
        CHECK(glm::distance(mirror.world_of(0) * glm::vec4(1, 1, 0, 1), glm::vec4(0.9f, 1.8f, 0, 1)) < 1e-4f);
    }
}

TEST_CASE("the sun's frustum holds every caster and ignores the camera") {
    for (const std::uint32_t count : {1u, 48u, 300u}) {
        Mirror mirror{{rig::make_walker(), crowd_of(count, rig::Mode::packed)}};
        const glm::mat4 light = mirror.scene.light_matrix();
        mirror.scene.camera.orbit({1, 0.1f});
        mirror.step(1);
        CHECK(mirror.scene.light_matrix() == light);

        float furthest = 0;
        for (const shadows::Batch& batch : mirror.scene.stage().batches) {
            for (std::uint32_t i = 0; batch.casts_shadow && i < batch.instance_count; ++i) {
                const glm::mat4 to_map =
                    light * mirror.worlds[mirror.scene.stage().instances[batch.first_instance + i].slot];
                for (const rig::Vertex& vertex :
                     std::span(mirror.scene.geometry().vertices)
                         .subspan(batch.primitive.first_vertex, batch.primitive.vertex_count)) {
                    const glm::vec3 at = to_map * glm::vec4(vertex.position, 1);
                    furthest = std::max({furthest, std::abs(at.x), std::abs(at.y), std::abs(2 * at.z - 1)});
                }
            }
        }
        CHECK(furthest <= 1);
        CHECK(furthest > 0.8f);
    }
}

TEST_SUITE_END();
