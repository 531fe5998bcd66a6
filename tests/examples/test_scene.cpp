#include "sample.hpp"
#include "shadows/frame.hpp"

using doctest::Approx;

namespace {

// A scene that plays its first clip, with its buffers in ordinary memory.
struct Mirror {
    Mirror(const rig::Model& model, const app::Options& options) : scene(model, 0, options) {}

    shadows::Scene scene;
    shadows::BlindRenderer renderer{scene};

    // Returns how many matrices were uploaded.
    std::size_t step(float seconds) {
        app::Stats stats;
        shadows::run_frame(scene, renderer, seconds, stats);
        return stats.uploads;
    }

    const std::vector<glm::mat4>& worlds() const { return renderer.worlds[renderer.channel]; }
    const std::vector<glm::mat3x4>& palettes() const { return renderer.palettes[renderer.channel]; }

    glm::mat4 world_of(std::size_t batch) const {
        return worlds()[scene.stage.instances[scene.stage.batches[batch].first].slot];
    }

    // The first character's skinning matrix, into the world.
    glm::mat4 skin(std::size_t joint) const {
        const glm::mat4 matrix(glm::transpose(palettes()[joint]));
        return scene.crowd.mode() == app::Mode::packed ? world_of(0) * matrix : matrix;
    }
};

app::Options crowd_of(std::uint32_t count, app::Mode mode = app::Mode::packed) {
    app::Options options;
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

TEST_CASE("what stands still is not uploaded, among however many props") {
    for (const app::Mode mode : app::modes) {
        app::Options options = crowd_of(5, mode);
        options.props = mode == app::Mode::packed ? 100'000 : 30;
        Mirror mirror(rig::make_walker(), options);
        CHECK(mirror.scene.park.prop_count == options.props);
        CHECK(mirror.worlds().size() > options.props);
        for (std::size_t frame = 0; frame < shadows::frames_in_flight; ++frame)
            CHECK(mirror.step(0.1f) == mirror.worlds().size() + mirror.palettes().size());
        // Five roots and lanterns, and a hub with two butterflies of three nodes each.
        CHECK(mirror.step(0.1f) == mirror.palettes().size() + 10 + 7);
        mirror.scene.paused = true;
        for (std::size_t frame = 1; frame < shadows::frames_in_flight; ++frame) CHECK(mirror.step(0.1f) > 0);
        CHECK(mirror.step(0.1f) == 0);
    }
}

TEST_CASE("characters are at different points of their clip, and move at its pace or at --speed") {
    app::Options options = crowd_of(2);
    // The walk has a stride of 0.84 m in 1.1 s, before the character is scaled.
    for (const std::optional<float> speed : {std::optional<float>(), std::optional(3.f)}) {
        options.speed = speed;
        Mirror mirror(rig::make_walker(), options);
        mirror.step(0);
        CHECK(mirror.palettes()[0] != mirror.palettes()[mirror.palettes().size() / 2]);
        const glm::mat4 before = mirror.world_of(body);
        mirror.step(0.011f);
        const glm::vec3 moved = glm::inverse(before) * mirror.world_of(body)[3];
        CHECK(moved.z / (speed ? 0.033f / glm::length(before[0]) : 0.0084f) == Approx(1).epsilon(0.03));
        CHECK(std::abs(moved.x) < 0.06f * moved.z);
    }
}

TEST_CASE("a crowd goes along the path to a clip named as walking, and stays to another") {
    for (const bool walks : {true, false}) {
        Sample sample;
        sample.root["animations"][0]["name"] = walks ? "Walking_B" : "Death";
        Mirror mirror(rig::parse_model(sample.glb(), ""), crowd_of(4));
        mirror.step(0);
        const glm::mat4 before = mirror.world_of(0);
        mirror.step(0.25f);
        const glm::vec3 moved = mirror.world_of(0)[3] - before[3];
        CHECK((walks ? glm::dot(moved, glm::normalize(glm::vec3(before[2]))) > 0.1f : moved == glm::vec3(0)));
    }
}

TEST_CASE("a change of clip fades, also in the middle of a fade, and ends in the new clip") {
    Sample sample;
    sample.root["animations"][1] = sample.root["animations"][0];
    sample.root["animations"][1]["samplers"][0]["output"] = 7;
    sample.set<float>(7, "VEC3", {0, 0, 0, 0, 6, 0});
    const rig::Model model = rig::parse_model(sample.glb(), "");
    for (const app::Mode mode : app::modes) {
        app::Options options = crowd_of(1, mode);
        options.time = 1;
        Mirror mirror(model, options);
        const auto lift_after = [&](float seconds) {
            mirror.step(seconds);
            return (glm::inverse(mirror.skin(1)) * mirror.skin(2))[3].y;
        };
        CHECK(lift_after(0) == Approx(2));
        mirror.scene.crowd.next_clip();
        CHECK(lift_after(0) == Approx(2));
        CHECK(lift_after(0.2f) == Approx(4));  // Half of the fade.
        mirror.scene.crowd.next_clip();
        CHECK(lift_after(0) == Approx(4));
        CHECK(lift_after(0.2f) == Approx(3));
        CHECK(lift_after(0.3f) == Approx(0));
        CHECK(lift_after(0) == Approx(0));
        CHECK(mirror.scene.crowd.playing.size() == 1);
    }
}

TEST_CASE("the built-in character follows a butterfly with its head and an arm, without a jerk") {
    const rig::Model model = rig::make_walker();
    REQUIRE(model.limbs);
    const rig::Limbs limbs = model.limbs.value_or(rig::Limbs());
    Mirror mirror(model, crowd_of(1));
    const auto joint = [&](std::size_t j) { return mirror.skin(j) * glm::inverse(model.inverse_binds[j]); };
    mirror.step(0);
    int frames_looking = 0, frames_reaching = 0;
    // It takes under ten seconds to fly round.
    for (int frame = 0; frame < 600; ++frame) {
        const glm::mat4 head_before = joint(limbs.head), hand_before = joint(limbs.hand);
        mirror.step(1 / 60.f);
        const glm::mat4 head = joint(limbs.head), hand = joint(limbs.hand);
        CHECK(distance(head, head_before) < 0.25f);
        CHECK(glm::distance(hand[3], hand_before[3]) < 0.08f);

        const shadows::Park& park = mirror.scene.park;
        const glm::vec4 butterfly(park.world[park.flocks[0].bodies[0]].world_position(), 1);
        const auto points_at_it = [&](glm::vec4 from, glm::vec4 along) {
            return glm::dot(glm::normalize(along), glm::normalize(butterfly - from)) > 0.99f;
        };
        const glm::vec4 shoulder = joint(limbs.arm)[3];
        frames_looking += points_at_it(head[3], head * glm::vec4(limbs.face, 0));
        frames_reaching += points_at_it(shoulder, hand[3] - shoulder);
    }
    CHECK(frames_looking > 150);
    CHECK(frames_reaching > 60);
}

TEST_CASE("every mode uploads the same, through fades and changes of mode") {
    const rig::Model model = rig::make_walker();
    Mirror steady(model, crowd_of(3)), changing(model, crowd_of(3));
    for (int frame = 0; frame < 60; ++frame) {
        if (frame % 4 == 1) changing.scene.crowd.next_mode();
        for (Mirror* mirror : {&steady, &changing}) {
            if (frame % 14 == 9) mirror->scene.crowd.next_clip();
            mirror->step(0.07f);
        }
        float error = distance(changing.world_of(lantern), steady.world_of(lantern));
        for (std::size_t joint = 0; joint < model.rest.size(); ++joint)
            error = std::max(error, distance(changing.skin(joint), steady.skin(joint)));
        CHECK(error < 1e-4f);
    }
}

TEST_CASE("a prop is dropped and picked up without a jump, also across a change of mode") {
    for (const app::Mode mode : app::modes) {
        Mirror mirror{rig::make_walker(), crowd_of(3, mode)}, holding{rig::make_walker(), crowd_of(3, mode)};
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
        Mirror mirror{rig::parse_model(sample.glb(), ""), crowd_of(1, app::Mode::lazy)};
        mirror.step(0);
        CHECK(glm::distance(mirror.world_of(0) * glm::vec4(0, 0, 0, 1), glm::vec4(-0.9f, 0, 0, 1)) < 1e-4f);
        CHECK(glm::distance(mirror.world_of(0) * glm::vec4(1, 1, 0, 1), glm::vec4(0.9f, 1.8f, 0, 1)) < 1e-4f);
    }
}

TEST_CASE("the sun's frustum holds every caster and ignores the camera") {
    for (const std::uint32_t count : {1u, 48u, 300u}) {
        Mirror mirror{rig::make_walker(), crowd_of(count, app::Mode::packed)};
        const glm::mat4 light = mirror.scene.light_matrix();
        mirror.scene.camera.orbit({1, 0.1f});
        mirror.step(1);
        CHECK(mirror.scene.light_matrix() == light);

        float furthest = 0;
        for (const shadows::Batch& batch : mirror.scene.stage.batches) {
            for (std::uint32_t i = batch.first; batch.casts_shadow && i < batch.end; ++i) {
                const glm::mat4 to_map = light * mirror.worlds()[mirror.scene.stage.instances[i].slot];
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
