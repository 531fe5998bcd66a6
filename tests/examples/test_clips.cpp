#include <glm/gtc/constants.hpp>

#include "rig/travel.hpp"
#include "sample.hpp"

using doctest::Approx;
using rig::Interpolation;
using rig::Property;

namespace {

constexpr float tau = glm::two_pi<float>();
constexpr std::uint32_t root = 1, top = 2;  // The sample's joints.

// The sample's unit square, with `clip` for its only clip.
rig::Model playing(rig::Clip clip) {
    rig::Model model = rig::parse_model(Sample().glb(), "");
    model.clips = {std::move(clip)};
    return model;
}

rig::Track slide(std::uint32_t joint, glm::vec3 to, float seconds) {
    return {joint, Property::position, Interpolation::linear, {0, seconds}, {glm::vec4(0), glm::vec4(to, 0)}};
}

glm::vec4 turn(float angle, glm::vec3 axis) { return {axis * std::sin(angle / 2), std::cos(angle / 2)}; }

// In two seconds, the middle of the square goes through `angle` of a circle, facing along it.
rig::Clip circling(float angle, float radius) {
    rig::Track path{root, Property::position, Interpolation::linear, {}, {}};
    rig::Track heading{root, Property::rotation, Interpolation::linear, {}, {}};
    for (int step = 0; step <= 200; ++step) {
        const float share = static_cast<float>(step) / 200, arm = radius + 0.5f;
        path.times.push_back(2 * share);
        path.values.emplace_back(arm - arm * std::cos(angle * share), 0, arm * std::sin(angle * share), 0);
        heading.values.push_back(turn(angle * share, {0, 1, 0}));
    }
    heading.times = path.times;
    return {"Take 1", 2, {path, heading}};
}

glm::vec2 velocity_of(const rig::Clip& clip) { return rig::find_travel(playing(clip), clip).velocity; }

void check_plays_on_the_spot(const rig::Clip& clip) {
    const rig::Model model = playing(clip);
    const rig::Bounds bounds = rig::survey(model, {model, clip, rig::find_travel(model, clip)}).bounds;
    CHECK(glm::length(bounds.min) < 0.01f);
    CHECK(glm::distance(bounds.max, {1, 1, 0}) < 0.01f);
}

// At times in no order, with one cursor, against the tracks one by one.
void check_sampler(const rig::Model& model, const rig::Clip& clip, std::vector<float> times) {
    const rig::Sampler sampler(model, clip);
    std::mt19937 random(1);
    for (int i = 0; i < 40; ++i) times.push_back(std::uniform_real_distribution(-0.5f, 3.5f)(random));
    std::size_t cursor = 12345;
    for (const float time : times) {
        std::vector<rig::Trs> wanted = model.rest, got(wanted.size(), {.position = glm::vec3(9)});
        rig::sample(clip, time, wanted);
        sampler.sample(time, cursor, got);
        float error = 0;
        for (std::size_t i = 0; i < got.size(); ++i) {
            const glm::quat a = got[i].rotation, b = wanted[i].rotation;
            error += glm::distance(got[i].position, wanted[i].position) +
                     glm::distance(got[i].scale, wanted[i].scale) +
                     std::min(glm::length(a - b), glm::length(a + b));
        }
        CAPTURE(time);
        CHECK(error < 1e-4f);
    }
}

}  // namespace

TEST_CASE("a sampler gives what the tracks give, whatever their keys") {
    const glm::vec4 a(1, 2, 3, 0), b(4, 1, 2, 0), c(2, 5, 1, 0);
    const glm::vec3 x(1, 0, 0), z(0, 0, 1);
    const rig::Clip clip{
        "mixed",
        3,
        {{0, Property::position, Interpolation::step, {0.5f, 1, 3}, {a, b, c}},
         {0, Property::rotation, Interpolation::linear, {0, 1.5f, 3}, {turn(0, x), turn(3, x), -turn(2, z)}},
         {1, Property::position, Interpolation::linear, {0, 1, 1, 2}, {a, b, c, a}},
         {1, Property::scale, Interpolation::cubic, {0.2f, 2.5f}, {a, b, c, c, a, b}},
         {2, Property::scale, Interpolation::linear, {0.7f}, {c}}}};
    check_sampler(playing(clip), clip, {0, 0.5f, 0.999f, 1, 1.001f, 2, 2.999f, 3});
    check_sampler(playing(clip), rig::rest_pose, {0});

    const rig::Model walker = rig::make_walker();
    check_sampler(walker, walker.clips[0], {0, walker.clips[0].duration});
}

TEST_CASE("a clip too large to hold as whole poses still plays") {
    // As whole poses, its keys would take 32 GB.
    rig::Track track{top, Property::position, Interpolation::linear, {}, {}};
    for (int key = 0; key < 400'000; ++key) {
        track.times.push_back(static_cast<float>(key) / 100'000);
        track.values.emplace_back(static_cast<float>(key % 7));
    }
    rig::Model model = playing({"long", 4, {track, slide(root, {1, 2, 3}, 2)}});
    model.parents.resize(2000);
    model.rest.resize(2000);
    check_sampler(model, model.clips[0], {});
}

TEST_CASE("root motion sets the speed and heading, whatever the clip is called") {
    const rig::Clip clip{"Walk", 2, {slide(root, {-6, 0, 8}, 2)}};
    CHECK(glm::distance(velocity_of(clip), {-3, 4}) < 1e-3f);
    check_plays_on_the_spot(clip);

    const rig::Model model = playing(clip);
    CHECK(rig::survey(model, {model, clip}).bounds.max.z == Approx(8));
}

TEST_CASE("root motion need not end in the pose that it began in") {
    const rig::Clip dodge{"Dodge", 1, {slide(root, {0.6f, 0, 0}, 1), slide(top, {0, -0.2f, 0}, 1)}};
    CHECK(glm::distance(velocity_of(dodge), {0.6f, 0}) < 1e-3f);
}

TEST_CASE("root motion may turn, even through a whole circle") {
    for (const float angle : {tau / 4, tau / 2, tau}) {
        CAPTURE(angle);
        const rig::Clip clip = circling(angle, 3);
        CHECK(glm::distance(velocity_of(clip), {0, 3 * angle / 2}) < 0.02f);
        check_plays_on_the_spot(clip);
    }
}

TEST_CASE("a fall, a spin, a shuffle and a trip there and back are not root motion") {
    const rig::Track topple{
        root, Property::rotation, Interpolation::linear, {0, 1}, {turn(0, {1, 0, 0}), turn(1.5f, {1, 0, 0})}};
    rig::Track trip = slide(root, {0, 0, 3}, 1);
    trip.times.push_back(2);
    trip.values.emplace_back(0);
    CHECK(velocity_of({"Death", 1, {topple, slide(root, {0, 0, 1}, 1)}}) == glm::vec2(0));
    CHECK(velocity_of(circling(tau, 0.1f)) == glm::vec2(0));
    CHECK(velocity_of({"Idle", 1, {slide(root, {0.03f, 0, 0}, 1)}}) == glm::vec2(0));
    CHECK(velocity_of({"Dance", 2, {trip}}) == glm::vec2(0));
}

TEST_CASE("without root motion, only a clip named as walking or running travels") {
    // The square is 1 high and is shown 1.8 m high.
    const auto speed = [](const char* name) {
        const glm::vec2 velocity = velocity_of({name, 1, {slide(top, {0, 0.1f, 0}, 1)}});
        CHECK(velocity.x == 0);
        return velocity.y * 1.8f;
    };
    for (const char* name : {"walk", "Walking_B", "Armature|WALK", "slowWalk2"})
        CHECK_MESSAGE(speed(name) == Approx(1.2), name);
    for (const char* name : {"Run", "Running_A", "FastRun", "run01", "Sprint"})
        CHECK_MESSAGE(speed(name) == Approx(3), name);
    for (const char* name : {"Bite", "Fly", "Drunk idle", "Rune", "Sidewalk", ""})
        CHECK_MESSAGE(speed(name) == 0, name);
    CHECK(speed("Walking_Backwards") == Approx(-1.2));
}

TEST_CASE("the scale depends on no clip") {
    CHECK(rig::fit_scale(playing({"far", 1, {slide(root, {0, 0, 50}, 1)}})) == Approx(1.8));
    CHECK(rig::fit_scale(playing({"tall", 1, {slide(top, {0, 5, 0}, 1)}})) == Approx(1.8));
}

TEST_CASE("what is scaled to a point counts for neither the size nor the frame") {
    Sample sample;
    sample.root["nodes"][3] = {{"mesh", 0}, {"scale", {0, 0, 0}}, {"translation", {100, -50, 0}}};
    SUBCASE("a mesh") {}
    SUBCASE("a skin") {
        sample.root["skins"][1]["joints"] = {3, 3};
        sample.root["nodes"][3]["skin"] = 1;
    }
    sample.root["scenes"][0]["nodes"].push_back(3);
    rig::Model model = rig::parse_model(sample.glb(), "");
    CHECK(rig::fit_scale(model) == Approx(1.8));
    const rig::Survey survey = rig::survey(model, {model, rig::rest_pose});
    CHECK(survey.bounds.max == glm::vec3(1, 1, 0));
    CHECK(survey.floor == 0);

    model.rest[root].scale = glm::vec3(0);
    CHECK(rig::fit_scale(model) == 1);
    CHECK(rig::survey(model, {model, rig::rest_pose}).floor == 0);
}

TEST_CASE("a clip is found by a word of its name, and the plainest name wins") {
    const auto find = [](std::initializer_list<const char*> names, const char* wanted = "walk") {
        std::vector<rig::Clip> clips;
        for (const char* name : names) clips.push_back({name, 0, {}});
        return rig::find_clip(clips, wanted);
    };
    for (const char* name :
         {"Walk_Loop", "Armature|TRex_Walk", "animation.model.walk", "Rig|Walking_A", "slowWalk2"})
        CHECK_MESSAGE(find({"Sidewalk", name, "Run"}) == 1u, name);
    CHECK(find({"Walk_Formal_Loop", "Walker", "Walk_Loop"}) == 2u);
    CHECK(find({"Walk_B", "Armature|Walk"}) == 1u);
    CHECK((find({"WalkJump", "Walking"}) == 1u && find({"Run_Jump", "Running"}, "run") == 1u));
    CHECK(find({"Walk_Loop", "Walk_Formal_Loop"}, "walk formal") == 1u);
    for (const char* wanted : {"7", "_", ""}) CHECK_THROWS(find({"Attack_7"}, wanted));
}

TEST_CASE("a reset track or a T-pose is the default clip only if there is no other") {
    const rig::Track rise = slide(top, {0, 1, 0}, 1);
    for (const char* name : {"RESET", "Rig|T-Pose", "TPose", "0_T_pose", "bind pose"}) {
        const std::vector<rig::Clip> clips{{name, 1, {rise}}, {"Sit", 0, {}}, {"Preset", 1, {rise}}};
        CHECK_MESSAGE(rig::default_clip(clips) == 2, name);
        CHECK(rig::default_clip(std::span(clips).first(1)) == 0);
    }
    const std::vector<rig::Clip> unnamed{{"Take 001", 0.07f, {slide(top, {0, 1, 0}, 0.07f)}},
                                         {"Take 002", 2, {slide(top, {0, 0, 0}, 2)}},
                                         {"Take 003", 1, {rise}}};
    CHECK(rig::default_clip(unnamed) == 2);
}

TEST_CASE("a clip is found by its index, then by its name, then in any letter case") {
    std::vector<rig::Clip> clips;
    for (const char* name : {"1", "Walk", "Run", "RUN", "Armature|Jump"}) clips.push_back({name, 0, {}});
    CHECK(rig::find_clip(clips, "1") == 1u);
    CHECK(rig::find_clip(clips, "RUN") == 3u);
    CHECK(rig::find_clip(clips, "walk") == 1u);
    CHECK(rig::find_clip(clips, "jump") == 4u);
    for (const char* none : {"none", "None", "NONE"}) CHECK(rig::find_clip(clips, none) == std::nullopt);
    clips.push_back({"None", 0, {}});
    CHECK(rig::find_clip(clips, "None") == 5u);
    CHECK(rig::find_clip(clips, "none") == std::nullopt);
    CHECK(rig::find_clip(clips, "run") == 2u);
    CHECK_THROWS_WITH(rig::find_clip(std::span(clips).first(2), "alk"),
                      R"(has no clip "alk"; choose from: 0 "1", 1 "Walk", none)");
}
