#include "app/panel.hpp"
#include "sample.hpp"
#include "shadows/frame.hpp"

using doctest::Approx;

namespace {

// A scene that plays its first clip, with its buffers in ordinary memory.
struct Harness {
    Harness(const rig::Model& model, const app::Options& options, std::size_t clip = 0)
        : scene(model, clip, options) {}

    shadows::Scene scene;
    shadows::BlindRenderer renderer{scene};

    app::Cost step(float seconds) {
        app::Stats stats;
        shadows::run_frame(scene, renderer, seconds, stats);
        return stats.frames.back();
    }

    void next_mode() { scene.crowd.set_mode(app::modes[(scene.crowd.mode() + 1u) % 3]); }
    glm::mat4 matrix(std::size_t slot) const {
        return glm::transpose(renderer.matrices[renderer.channel][slot]);
    }
    const shadows::Instance& first_of(std::size_t batch) const {
        return scene.stage.instances[scene.stage.batches[batch].first];
    }
    glm::mat4 world_of(std::size_t batch) const { return matrix(first_of(batch).slot); }

    // The first character's skinning matrix, into the world.
    glm::mat4 skin(std::size_t joint) const {
        const glm::mat4 entry = matrix(first_of(0).first_joint + joint);
        return scene.crowd.mode() == app::Mode::packed ? world_of(0) * entry : entry;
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
        Harness harness(rig::make_walker(), options);
        CHECK(harness.scene.park.prop_count == options.props);
        CHECK(harness.scene.slot_count() > options.props);
        for (std::size_t frame = 0; frame < shadows::frames_in_flight; ++frame)
            CHECK(harness.step(0.1f).uploaded == harness.scene.slot_count());
        // Five palettes, roots and lanterns, and a hub with two butterflies of three nodes each.
        CHECK(harness.step(0.1f).uploaded == 5 * (52 + 2) + 7);
        harness.scene.paused = true;
        for (std::size_t frame = 1; frame < shadows::frames_in_flight; ++frame)
            CHECK(harness.step(0.1f).uploaded > 0);
        CHECK(harness.step(0.1f).uploaded == 0);
    }
}

TEST_CASE("eager computes a joint for each write at or above it, lazy once, and packed all of them") {
    // The sample's node 1 is the parent of node 2, and node 0 stands apart.
    Sample sample;
    sample.root["animations"][1] = sample.root["animations"][0];
    json& channels = sample.root["animations"][1]["channels"];
    channels[1] = channels[0];
    channels[1]["target"]["node"] = 1;
    app::Options options = crowd_of(5, app::Mode::packed);
    options.shown.panel = true;
    using Counts = std::array<std::size_t, 3>;

    Harness leaf(rig::parse_model(sample.glb(), ""), options, 0),
        chain(rig::parse_model(sample.glb(), ""), options, 1);
    leaf.step(0.1f);
    chain.step(0.1f);
    CHECK(leaf.step(0.1f).computed == Counts{5, 5, 15});
    CHECK(chain.step(0.1f).computed == Counts{15, 10, 15});
    chain.scene.shown.panel = false;
    CHECK(chain.step(0.1f).computed == Counts{0, 0, 15});
    leaf.scene.paused = true;
    CHECK(leaf.step(0.1f).computed == Counts{});

    Harness nodding(rig::make_walker(), options, 2);
    nodding.step(0.1f);
    const app::Cost cost = nodding.step(0.1f);
    CHECK(cost.computed[app::eager] == 5);
    CHECK(cost.computed[app::lazy] == 5);
    check_one_line(cost.verdict(), "nothing to save");
}

TEST_CASE("nothing is computed only to be timed: a lazy joint that no mesh uses stays dirty") {
    Sample sample;
    sample.root["nodes"][2]["children"] = {3};
    sample.root["nodes"][3] = json::object();
    Harness harness(rig::parse_model(sample.glb(), ""), crowd_of(1, app::Mode::lazy));
    harness.step(0.1f);
    CHECK(harness.step(0.1f).computed[app::lazy] == 1);

    const std::vector<rig::Trs> locals(4, {.position = {1, 2, 3}});
    const std::array<std::uint32_t, 1> animated{1};
    const std::size_t before = rig::matrices_computed;
    for (const app::Mode mode : {app::lazy, app::packed})
        harness.scene.crowd.storages[mode].characters[0].set_pose(locals, animated);
    CHECK(rig::matrices_computed == before);
}

TEST_CASE("under the panel, a mode that is not drawn stores the same matrices as when it is") {
    const rig::Model model = rig::make_walker();
    for (const app::Mode mode : app::modes) {
        Harness drawn(model, crowd_of(3, mode)), timed(model, crowd_of(3, mode));
        timed.scene.shown.panel = true;
        timed.next_mode();
        for (int frame = 0; frame < 5; ++frame)
            CHECK(timed.step(0.1f).computed[mode] == drawn.step(0.1f).computed[mode]);
        const auto& buffer = drawn.renderer.matrices[drawn.renderer.channel];
        CHECK(std::ranges::equal(timed.scene.crowd.storages[mode].undrawn,
                                 std::span(buffer).first(drawn.scene.stage.first_park_slot)));
    }
}

TEST_CASE("the panel stays in its pixels, whatever a clip is called") {
    using app::Panel;
    constexpr std::size_t area = std::size_t{Panel::width} * Panel::height;
    app::Stats stats;
    stats.add({.transforms = {1e12, 0, 0}, .computed = {1, 2, 4'000'000'000}});
    const auto paint = [&](const std::string& state) {
        std::vector<Panel::Colour> pixels(2 * area, Panel::Colour(7));
        Panel{std::span(pixels).first(area)}.paint({Panel::width, 1}, app::lazy, state, stats);
        CHECK(std::ranges::count(pixels, Panel::Colour(7)) == area);
        return pixels;
    };
    CHECK(paint("\xe6\x9c\xa8\x01") == paint("????"));
    CHECK(paint(std::string(999, 'W')) != paint(std::string(999, '\n')));
}

TEST_CASE("characters are at different points of their clip, and move at its pace or at --speed") {
    app::Options options = crowd_of(2);
    // The walk has a stride of 0.84 m in 1.1 s, before the character is scaled.
    for (const std::optional<float> speed : {std::optional<float>(), std::optional(3.f)}) {
        options.speed = speed;
        Harness harness(rig::make_walker(), options);
        harness.step(0);
        CHECK(harness.matrix(harness.first_of(body).first_joint) !=
              harness.matrix(harness.scene.stage.instances[1].first_joint));
        const glm::mat4 before = harness.world_of(body);
        harness.step(0.011f);
        const glm::vec3 moved = glm::inverse(before) * harness.world_of(body)[3];
        CHECK(moved.z / (speed ? 0.033f / glm::length(before[0]) : 0.0084f) == Approx(1).epsilon(0.03));
        CHECK(std::abs(moved.x) < 0.06f * moved.z);
    }
}

TEST_CASE("a crowd goes along the path to a clip named as walking, and stays to another") {
    for (const bool walks : {true, false}) {
        Sample sample;
        sample.root["animations"][0]["name"] = walks ? "Walking_B" : "Death";
        Harness harness(rig::parse_model(sample.glb(), ""), crowd_of(4));
        harness.step(0);
        const glm::mat4 before = harness.world_of(0);
        harness.step(0.25f);
        const glm::vec3 moved = harness.world_of(0)[3] - before[3];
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
        Harness harness(model, options);
        const auto lift_after = [&](float seconds) {
            harness.step(seconds);
            return (glm::inverse(harness.skin(0)) * harness.skin(1))[3].y;
        };
        CHECK(lift_after(0) == Approx(2));
        harness.scene.crowd.next_clip();
        CHECK(lift_after(0) == Approx(2));
        CHECK(lift_after(0.2f) == Approx(4));  // Half of the fade.
        harness.scene.crowd.next_clip();
        CHECK(lift_after(0) == Approx(4));
        CHECK(lift_after(0.2f) == Approx(3));
        CHECK(lift_after(0.3f) == Approx(0));
        CHECK(lift_after(0) == Approx(0));
        CHECK(harness.scene.crowd.playing.size() == 1);
    }
}

TEST_CASE("the built-in character follows a butterfly with its head and an arm, without a jerk") {
    const rig::Model model = rig::make_walker();
    REQUIRE(model.limbs);
    const rig::Limbs limbs = model.limbs.value_or(rig::Limbs());
    Harness harness(model, crowd_of(1));
    const auto joint = [&](std::size_t j) { return harness.skin(j) * glm::inverse(model.inverse_binds[j]); };
    harness.step(0);
    int frames_looking = 0, frames_reaching = 0;
    // It takes under ten seconds to fly round.
    for (int frame = 0; frame < 600; ++frame) {
        const glm::mat4 head_before = joint(limbs.head), hand_before = joint(limbs.hand);
        harness.step(1 / 60.f);
        const glm::mat4 head = joint(limbs.head), hand = joint(limbs.hand);
        CHECK(distance(head, head_before) < 0.25f);
        CHECK(glm::distance(hand[3], hand_before[3]) < 0.08f);

        const shadows::Park& park = harness.scene.park;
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
    Harness steady(model, crowd_of(3)), changing(model, crowd_of(3));
    for (int frame = 0; frame < 60; ++frame) {
        if (frame % 4 == 1) changing.next_mode();
        changing.scene.shown.panel = frame >= 29;
        for (Harness* harness : {&steady, &changing}) {
            if (frame % 14 == 9) harness->scene.crowd.next_clip();
            harness->step(0.07f);
        }
        float error = distance(changing.world_of(lantern), steady.world_of(lantern));
        for (std::size_t joint = 0; joint < model.rest.size(); ++joint)
            error = std::max(error, distance(changing.skin(joint), steady.skin(joint)));
        CHECK(error < 1e-4f);
    }
}

TEST_CASE("a prop is dropped and picked up without a jump, also across a change of mode") {
    for (const app::Mode mode : app::modes) {
        Harness harness{rig::make_walker(), crowd_of(3, mode)},
            holding{rig::make_walker(), crowd_of(3, mode)};
        constexpr bool toggles_props = true, switches_mode = false;
        const auto check_no_jump = [&](bool toggles) {
            const glm::mat4 before = harness.world_of(lantern);
            toggles ? harness.scene.crowd.toggle_props() : harness.next_mode();
            harness.step(0);
            CHECK(distance(harness.world_of(lantern), before) < 1e-4f);
        };
        harness.step(0.3f);
        check_no_jump(switches_mode);
        check_no_jump(toggles_props);
        harness.step(1);
        const glm::mat4 landed = harness.world_of(lantern);
        CHECK((landed * glm::vec4(0, -0.34f, 0, 1)).y == Approx(0));
        check_no_jump(switches_mode);
        harness.step(1);
        CHECK(harness.world_of(lantern) == landed);

        check_no_jump(toggles_props);
        harness.step(1);
        holding.step(3.3f);
        CHECK(distance(harness.world_of(lantern), holding.world_of(lantern)) < 1e-4f);
    }
}

TEST_CASE("a model in any units stands on the ground at human size") {
    for (const double unit : {1e-5, 1.0, 1e5}) {
        Sample sample;
        sample.root["nodes"][0] = {
            {"mesh", 0}, {"scale", {unit, unit, unit}}, {"translation", {5 * unit, -7 * unit, 0}}};
        Harness harness{rig::parse_model(sample.glb(), ""), crowd_of(1, app::Mode::lazy)};
        harness.step(0);
        CHECK(glm::distance(harness.world_of(0) * glm::vec4(0, 0, 0, 1), glm::vec4(-0.9f, 0, 0, 1)) < 1e-4f);
        CHECK(glm::distance(harness.world_of(0) * glm::vec4(1, 1, 0, 1), glm::vec4(0.9f, 1.8f, 0, 1)) <
              1e-4f);
    }
}

TEST_CASE("the sun's frustum holds every caster and ignores the camera") {
    for (const std::uint32_t count : {1u, 48u, 300u}) {
        Harness harness{rig::make_walker(), crowd_of(count, app::Mode::packed)};
        const glm::mat4 light = harness.scene.light_matrix();
        harness.scene.camera.orbit({1, 0.1f});
        harness.step(1);
        CHECK(harness.scene.light_matrix() == light);

        float furthest = 0;
        for (const shadows::Batch& batch : harness.scene.stage.batches) {
            for (std::uint32_t i = batch.first; batch.casts_shadow && i < batch.end; ++i) {
                const glm::mat4 to_map = light * harness.matrix(harness.scene.stage.instances[i].slot);
                for (const rig::Vertex& vertex :
                     std::span(harness.scene.geometry().vertices)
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
