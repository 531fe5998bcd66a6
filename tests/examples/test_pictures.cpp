#include <glm/gtc/color_space.hpp>

#include "app/program.hpp"
#include "gpu/device.hpp"
#include "pixels.hpp"
#include "rig/sculptor.hpp"
#include "shadows/frame.hpp"

namespace {

app::Options small_picture() {
    app::Options options;
    options.size = {320, 240};
    options.validate = true;
    return options;
}

// The scene after `frames` frames, drawn with the validation layer silent.
struct Picture : Pixels {
    shadows::Scene scene;

    explicit Picture(const rig::Model& model, const app::Options& options = small_picture(), int frames = 1)
        : scene(model, model.clips.empty() ? std::nullopt : std::optional<std::size_t>(0), options) {
        decode(draw(options, frames));
        CHECK(app::validation_messages == 0);
        REQUIRE(glm::uvec2(size) == options.size);
    }

    std::string draw(const app::Options& options, int frames) {
        const auto renderer = shadows::make_vulkan_renderer(scene, nullptr, options);
        app::Stats stats;
        for (int frame = 0; frame < frames; ++frame) shadows::run_frame(scene, *renderer, 0.07f, stats);
        return renderer->screenshot_png();
    }

    glm::ivec3 at(glm::vec3 world) const { return seen_at(scene.camera, world); }

    /// Where the sun's ray through `point` meets the ground.
    glm::ivec3 under(glm::vec3 point) const { return at(point - scene.to_sun * (point.y / scene.to_sun.y)); }

    /// How many pixels differ by more than `levels` in some channel.
    int differences(const Picture& other, int levels) const {
        int count = 0;
        for (std::size_t i = 0; i < pixels.size(); ++i) {
            count += glm::any(glm::greaterThan(glm::abs(glm::ivec3(pixels[i]) - glm::ivec3(other.pixels[i])),
                                               glm::ivec3(levels)));
        }
        return count;
    }
};

const glm::vec3 middle(0, 0.9f, 0);

glm::ivec3 middle_of(Sample sample) {
    sample.root.erase("animations");
    return Picture(rig::parse_model(sample.glb(), "")).at(middle);
}

bool is_red(glm::ivec3 pixel) { return pixel.r > 100 && pixel.g < 10; }

}  // namespace

TEST_SUITE_BEGIN("pictures");

TEST_CASE("a post's shadow starts at its foot and ends under its top, and its sunny side is clean") {
    rig::Model post;
    post.parents = {-1};
    post.rest.resize(1);
    rig::Sculptor clay(post.geometry);
    clay.lathe(0xffffff, 16, {{0.1f, 0}, {0.1f, 1.8f}, {0, 1.8f}});
    post.parts.push_back({0, false, false, {clay.finish()}});
    app::Options options = small_picture();
    options.size = {640, 320};
    const Picture lit(post, options);
    options.shown.shadows = false;
    const Picture plain(post, options);

    for (const float height : {0.16f, 0.9f, 1.7f})
        CHECK(lit.under({0, height, 0}).r < plain.under({0, height, 0}).r - 50);
    for (const glm::vec3 clear :
         {glm::vec3(0, 2.05f, 0), glm::vec3(0, -0.3f, 0), glm::vec3(0.2f, 0.9f, 0.2f)})
        CHECK(lit.under(clear) == plain.under(clear));
    for (int i = 1; i < 35; ++i) {
        const glm::vec3 sunny(-0.03f, 0.05f * static_cast<float>(i), 0.095f);
        CHECK(lit.at(sunny) == plain.at(sunny));
    }
}

TEST_CASE("the shadow follows the skin") {
    const rig::Model model = rig::parse_model(Sample().glb(), "");
    app::Options options = small_picture();
    options.time = 0;
    options.size = {480, 360};
    const Picture low(model, options);
    options.time = 1;
    const Picture risen(model, options);
    // The square is scaled to 1.8 m, and the clip stretches it to 5.4 m.
    CHECK(risen.under({0, 2.1f, 0}).r < low.under({0, 2.1f, 0}).r - 50);
    CHECK(risen.under({0.6f, 1.5f, 0}) == low.under({0.6f, 1.5f, 0}));
}

TEST_CASE("every mode draws the same picture after more frames than are in flight") {
    const rig::Model model = rig::make_walker();
    app::Options options = small_picture();
    options.count = 6;
    const auto draw = [&](app::Mode mode, int frames) {
        options.mode = mode;
        return Picture(model, options, frames);
    };
    const Picture lazy = draw(app::Mode::lazy, 8);
    CHECK(draw(app::Mode::eager, 8).differences(lazy, 0) == 0);
    // Packed joints multiply in another order, so an edge may round across one of a pixel's samples.
    CHECK(draw(app::Mode::packed, 8).differences(lazy, 2) <= 20);
    CHECK(draw(app::Mode::lazy, 7).differences(lazy, 2) > 500);
}

TEST_CASE("mirroring keeps the front face, and only a double-sided mesh has a back") {
    Sample rigid, skinned;
    rigid.root["nodes"][0] = {{"mesh", 0}};
    const glm::ivec3 front = middle_of(rigid);
    CHECK(is_red(front));
    rigid.root["nodes"][0]["scale"] = skinned.root["nodes"][1]["scale"] = {-1, 1, 1};
    CHECK(middle_of(rigid) == front);
    CHECK(middle_of(skinned) == front);

    rigid.root["nodes"][0]["scale"] = {1, 1, -1};
    CHECK_FALSE(is_red(middle_of(rigid)));
    rigid.root["materials"][0]["doubleSided"] = true;
    rigid.set<float>(7, "VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1});
    rigid.primitive()["attributes"]["NORMAL"] = 7;
    CHECK(middle_of(rigid) == front);
}

TEST_CASE("a mesh that its clip mirrors after many frames keeps its front face") {
    Sample sample;
    sample.root["nodes"][0] = {{"mesh", 0}};
    sample.root["animations"][0]["channels"][0]["target"] = {{"node", 0}, {"path", "scale"}};
    sample.set<float>(Sample::lifts, "VEC3", {1, 1, 1, -1, 1, 1});
    const rig::Model model = rig::parse_model(sample.glb(), "");
    CHECK(is_red(Picture(model, small_picture(), 5).at({0.1f, 0.4f, 0})));
    CHECK(is_red(Picture(model, small_picture(), 12).at({-0.3f, 0.4f, 0})));
}

TEST_CASE("a fine chequer, a material colour and a vertex colour of half the light look alike") {
    Sample textured, factored, painted;
    textured.use_image({{"bufferView", textured.add_view(chequer_png(1024))}});
    factored.root["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][0] = 0.5;
    painted.set(7, "VEC3", std::vector<float>(12, 0.5f));
    painted.primitive()["attributes"]["COLOR_0"] = 7;
    const int half = middle_of(factored).r;
    CHECK(std::abs(middle_of(textured).r - half) <= 2);
    CHECK(middle_of(painted).r == half);
    // In sRGB, half the light is 0.73 of the level.
    CHECK(half == doctest::Approx(0.73 * middle_of(Sample()).r).epsilon(0.02));
}

TEST_CASE("a black mesh shows its emission, where its emissive texture is bright") {
    Sample sample;
    sample.root["materials"][0] = json::parse(
        R"({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}, "emissiveFactor": [0, 1, 0]})");
    CHECK(middle_of(sample) == glm::ivec3(0, 255, 0));
    sample.root["images"][0]["bufferView"] = sample.add_view(chequer_png(1024));
    sample.root["textures"][0]["source"] = 0;
    sample.root["materials"][0]["emissiveTexture"]["index"] = 0;
    CHECK(std::abs(middle_of(sample).g - 188) <= 2);  // Half the light, in sRGB.
}

TEST_CASE("a texture whose minFilter is NEAREST is not averaged") {
    Sample sample;
    sample.use_image({{"bufferView", sample.add_view(chequer_png(1024))}});
    sample.root["textures"][0]["sampler"] = 0;
    sample.root["samplers"][0]["minFilter"] = 9728;
    const int level = middle_of(sample).r;
    CHECK((level == 0 || level == middle_of(Sample()).r));
}

TEST_CASE("the tint marks what a frame uploaded, and leaves the rest grey") {
    const rig::Model model = rig::parse_model(Sample().glb(), "");
    app::Options options = small_picture();
    options.shown.uploads = true;
    const auto redness = [](glm::ivec3 pixel) { return pixel.r - pixel.b; };
    const glm::vec3 ground(1.2f, 0, 0);
    CHECK(redness(Picture(model, options).at(ground)) > 50);
    const Picture moving(model, options, 4);
    CHECK(redness(moving.at(middle)) > 50);
    CHECK(redness(moving.at(ground)) == 0);
    options.time = 0;
    CHECK(redness(Picture(model, options, 4).at(middle)) == 0);
}

TEST_CASE("the panel and the shadow map are drawn over the picture") {
    const rig::Model model = rig::parse_model(Sample().glb(), "");
    app::Options options = small_picture();
    options.size = {640, 280};
    options.shown.panel = options.shown.shadow_map = true;
    const Picture picture(model, options);
    const auto count = [&](glm::ivec2 from, glm::ivec2 to, int least, int most) {
        int found = 0;
        for (int i = 0; i < 640 * 280; ++i) {
            const glm::ivec2 at(i % 640, i / 640);
            const glm::ivec3 pixel = picture.pixels[static_cast<std::size_t>(i)];
            found += at == glm::clamp(at, from, to) && pixel == glm::clamp(pixel, least, most);
        }
        return found;
    };
    CHECK(count({0, 0}, {639, 67}, 0, 70) > 640 * 68 * 3 / 4);
    CHECK(count({0, 0}, {639, 67}, 250, 255) > 500);
    // The map is 196 pixels wide. It is white where the sun meets no caster, and the square is in its middle.
    CHECK(count({444, 84}, {639, 279}, 255, 255) > 196 * 196 / 2);
    CHECK(count({512, 152}, {571, 211}, 0, 200) > 500);
}

TEST_CASE("a small picture has the panel's text pixel for pixel, or only its table, or no panel") {
    const rig::Model model = rig::parse_model(Sample().glb(), "");
    // The white pixels of the table's labels and counts, for a table that starts at `left`.
    const auto lettering = [&](glm::uvec2 size, unsigned left) {
        app::Options options = small_picture();
        options.size = size;
        options.shown.panel = true;
        const Picture picture(model, options);
        std::vector<bool> white;
        for (unsigned y = 0; y < 40; ++y) {
            for (unsigned x = left; x < left + 200; ++x)
                white.push_back(picture.pixels.at(y * size.x + x) == glm::u8vec3(255));
        }
        return white;
    };
    const std::vector<bool> full = lettering({640, 272}, 424);
    CHECK(std::ranges::count(full, true) > 300);
    CHECK(lettering({640, 100}, 424) == full);
    CHECK(lettering({321, 240}, 52) == full);
    CHECK(lettering({216, 68}, 0) == full);
    CHECK(std::ranges::count(lettering({215, 240}, 0), true) == 0);
}

TEST_CASE("glass is blended from back to front, whatever the file's order, and casts a lighter shadow") {
    // A red square, with a blue one just in front of it.
    const auto draw = [](double red_alpha, double blue_alpha, bool blue_first) {
        Sample sample;
        json& root = sample.root;
        root.erase("animations");
        root["meshes"][1] = root["meshes"][0];
        root["meshes"][1]["primitives"][0]["material"] = 1;
        for (const json& colour : {json{0, 0, 1, blue_alpha}, json{1, 0, 0, red_alpha}}) {
            root["materials"][colour[0] == 1 ? 0 : 1] = {
                {"alphaMode", "BLEND"}, {"pbrMetallicRoughness", {{"baseColorFactor", colour}}}};
        }
        root["nodes"][blue_first ? 1 : 0] = {{"mesh", 0}};
        root["nodes"][blue_first ? 0 : 1] = {{"mesh", 1}, {"translation", {0, 0, 0.02}}};
        app::Options options = small_picture();
        options.shown.shadows = blue_alpha == 0;
        const Picture picture(rig::parse_model(sample.glb(), ""), options);
        const auto linear = [](glm::ivec3 pixel) {
            return glm::convertSRGBToLinear(glm::vec3(pixel) / 255.f);
        };
        return std::pair(linear(picture.at(middle)), linear(picture.under({0.8f, 0.9f, 0})));
    };
    const auto [behind, sunlit] = draw(0, 0, false);
    const auto [red, shaded] = draw(1, 0, false);
    const glm::vec3 blue = draw(0, 1, false).first;
    for (const bool blue_first : {false, true}) {
        const glm::vec3 expected = glm::mix(glm::mix(behind, red, 0.5f), blue, 0.25f);
        CHECK(glm::distance(draw(0.5, 0.25, blue_first).first, expected) < 0.01f);
    }
    CHECK(shaded.r < sunlit.r - 0.2f);
    CHECK(glm::distance(draw(0.5, 0, false).second, (shaded + sunlit) / 2.f) < 0.02f);
}

TEST_CASE("matrices prefer the device's mapped memory, and a screenshot the host's cached memory") {
    using enum vk::MemoryPropertyFlagBits;
    vk::PhysicalDeviceMemoryProperties offered;
    const vk::MemoryPropertyFlags mapped = eHostVisible | eHostCoherent;
    for (const vk::MemoryPropertyFlags flags :
         {vk::MemoryPropertyFlags(eDeviceLocal), mapped, mapped | eHostCached, mapped | eDeviceLocal,
          mapped | eDeviceLocal | eDeviceCoherentAMD})
        offered.memoryTypes[offered.memoryTypeCount++].propertyFlags = flags;
    using Types = std::vector<std::uint32_t>;
    CHECK(gpu::memory_types(offered, 0b11111, gpu::memory::upload) == Types{3, 1, 2});
    CHECK(gpu::memory_types(offered, 0b11111, gpu::memory::readback) == Types{2, 1, 3});
    CHECK(gpu::memory_types(offered, 0b00011, gpu::memory::upload) == Types{1});
}

TEST_CASE("synchronisation validation is on: two unordered writes are reported") {
    const gpu::Device device(nullptr, true);
    const gpu::Buffer buffer = device.buffer(16, vk::BufferUsageFlagBits::eTransferDst, gpu::memory::device);
    for (const int writes : {1, 2}) {
        device.run_now([&](const gpu::Commands& commands) {
            for (int i = 0; i < writes; ++i) commands.fillBuffer(*buffer.handle, 0, 16, 0);
        });
        CHECK(app::validation_messages.exchange(0) == writes - 1);
    }
}

TEST_SUITE_END();
