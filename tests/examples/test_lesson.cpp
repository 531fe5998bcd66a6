#include "pixels.hpp"
#include "rig/measure.hpp"
#include "run.hpp"

TEST_SUITE_BEGIN("lesson");

TEST_CASE("the lesson draws its last pose, the lantern and their shadows, with validation silent") {
    const Scratch scratch;
    const fs::path file = scratch.path / "lesson.png";
    const Run run({"--validate", file}, {}, SLOTH_LESSON);
    run.check_prints("Wrote");
    CHECK(run.errors.empty());
    Pixels picture;
    picture.decode(rig::read_file(file, 1 << 24));

    // The lesson's camera, sun and heading. The joints come from a packed skeleton, which it does not use.
    const app::Camera camera({-0.4f, 0.7f, 0}, 1.35f, 0.45f);
    const glm::vec3 to_sun(0.68f, 0.6f, 0.42f);
    const rig::Model model = rig::make_walker();
    const auto on_joint = [&](std::uint32_t joint, float time, glm::vec3 offset) {
        const glm::mat4 matrix = rig::model_matrices(model, model.clips[1], time)[joint];
        return rig::yaw(glm::radians(28.f)) * glm::vec3(matrix * glm::vec4(offset, 1));
    };
    const int sunlit = picture.seen_at(camera, {-1, 0, 1}).r;
    CHECK(sunlit > 200);
    const auto is_shadow_under = [&](glm::vec3 point) {
        const glm::ivec3 pixel = picture.seen_at(camera, point - to_sun * (point.y / to_sun.y));
        return pixel.r < sunlit - 50 && std::abs(pixel.r - pixel.g) < 15;  // Grey, unlike fur or grass.
    };

    // The last frame is at 0.3 s of the clip. Its buffer's earlier turn was at 0.9 s, with the arm swung out.
    const rig::Limbs limbs = model.limbs.value_or(rig::Limbs());
    const glm::vec3 palm = on_joint(limbs.hand, 0.3f, {0, -0.04f, 0}),
                    old_palm = on_joint(limbs.hand, 0.9f, {0, -0.04f, 0});
    CHECK(picture.seen_at(camera, palm).r > picture.seen_at(camera, palm).g);
    CHECK(picture.seen_at(camera, old_palm).r < picture.seen_at(camera, old_palm).g);
    CHECK(is_shadow_under(palm));
    CHECK_FALSE(is_shadow_under(old_palm));

    const glm::vec3 flame = on_joint(model.parts[1].joint, 0.3f, {0, -0.25f, 0});
    const glm::ivec3 glow = picture.seen_at(camera, flame);
    CHECK((glow.r > 230 && glow.b < 130));
    CHECK(is_shadow_under(flame));
}

TEST_CASE("the lesson explains its command line, and overwrites only a PNG") {
    const Scratch scratch;
    const fs::path notes = scratch.write("notes.png", "mine");
    Run({"--help"}, {}, SLOTH_LESSON).check_fails("takes only FILE.png");
    Run({notes}, {}, SLOTH_LESSON).check_fails("is not overwritten");
    CHECK(rig::read_file(notes, 100) == "mine");
    Run({}, {"DISPLAY=", "WAYLAND_DISPLAY=", "XDG_RUNTIME_DIR=/nonexistent"}, SLOTH_LESSON)
        .check_fails("name a FILE.png");
}

TEST_SUITE_END();
