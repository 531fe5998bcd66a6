#include <utility>

#include "rig/pose_json.hpp"
#include "rig/travel.hpp"
#include "sample.hpp"

using doctest::Approx;

namespace {

rig::Model load(const Sample& sample) { return rig::parse_model(sample.glb(), ""); }

float top_at(const rig::Model& model, float time) {
    return rig::part_bounds(model, model.parts.at(0), rig::model_matrices(model, model.clips.at(0), time))
        .max.y;
}

rig::Material material_of(const Sample& sample) { return load(sample).parts.at(0).primitives.at(0).material; }

void check_one_warning(const rig::Model& model, const std::string& wanted) {
    REQUIRE(model.warnings.size() == 1);
    check_one_line(*model.warnings.begin(), wanted);
    CHECK(model.geometry.indices.size() == 6);
}

}  // namespace

TEST_CASE("samplers step, run straight or follow their tangents, and hold beyond their ends") {
    Sample sample;
    CHECK(top_at(load(sample), 0.25f) == Approx(1.5));
    CHECK(top_at(load(sample), 7) == Approx(3));

    sample.root["animations"][0]["samplers"][0]["interpolation"] = "STEP";
    CHECK(top_at(load(sample), 0.99f) == Approx(1));

    // y = t^3 from t = 1 to 3, which a cubic reproduces exactly.
    sample.root["animations"][0]["samplers"][0]["interpolation"] = "CUBICSPLINE";
    sample.set<float>(Sample::times, "SCALAR", {1, 3});
    sample.set<float>(Sample::lifts, "VEC3", {0, 9, 0, 0, 1, 0, 0, 3, 0, 0, 27, 0, 0, 27, 0, 0, 9, 0});
    CHECK(top_at(load(sample), 1.5f) == Approx(1 + 3.375));
    CHECK(top_at(load(sample), 0) == Approx(2));
}

TEST_CASE("two skins may bind one node differently") {
    Sample sample;
    sample.set<float>(7, "MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1,
                                  1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 5, 0, 1});
    sample.root["skins"][1] = {{"joints", {1, 2}}, {"inverseBindMatrices", 7}};
    sample.root["nodes"][3] = {{"mesh", 0}, {"skin", 1}, {"translation", {0, 100, 0}}};
    sample.root["scenes"][0]["nodes"].push_back(3);
    const rig::Model model = load(sample);
    const auto matrices = rig::model_matrices(model, model.clips[0], 1);
    CHECK(rig::part_bounds(model, model.parts.at(0), matrices).max.y == Approx(3));
    CHECK(rig::part_bounds(model, model.parts.at(1), matrices).max.y == Approx(8));
}

TEST_CASE("strips and fans become triangles of the same winding") {
    Sample sample;
    sample.set<std::uint16_t>(Sample::indices, "SCALAR", {0, 1, 3, 2});
    sample.primitive()["mode"] = 5;
    CHECK(load(sample).geometry.indices == std::vector<std::uint32_t>{0, 1, 3, 1, 2, 3});
    sample.primitive()["mode"] = 6;
    sample.primitive().erase("indices");
    CHECK(load(sample).geometry.indices == std::vector<std::uint32_t>{0, 1, 2, 0, 2, 3});
}

TEST_CASE("a file loads however it was named and saved") {
    const Scratch scratch;
    Sample sample;
    const auto check_loads = [&](const std::string& name, const std::string& bytes) {
        CAPTURE(name);
        const rig::Model model = rig::load_model(scratch.write(name, bytes));
        CHECK(top_at(model, 1) == Approx(3));
        CHECK(model.warnings.empty());
        CHECK(model.geometry.textures.at(1).size == glm::uvec2(4));
    };
    fs::create_directory(scratch.path / "maps");
    scratch.write("maps/é + 木.png", chequer_png(4));
    scratch.write("a+b c.bin", sample.binary);
    sample.use_image({{"uri", "maps\\é + 木.png"}});

    check_loads("MODEL.GLB", sample.glb());
    check_loads("really binary.gltf", sample.glb());
    check_loads("Ünï + code.GLTF", sample.gltf("a+b c.bin"));
    check_loads("escaped.gltf", sample.gltf("a%2Bb%20c.bin"));
    std::string windows = "\xEF\xBB\xBF";
    for (const char c : sample.gltf("a+b c.bin")) windows += c == '\n' ? "\r\n" : std::string(1, c);
    check_loads("bom and crlf.gltf", windows);

    sample.root["nodes"][0]["mesh"] = 0.0;
    sample.root["accessors"][0]["count"] = 4.0;
    sample.root["extensionsRequired"] = {"KHR_mesh_quantization", "KHR_texture_transform"};
    check_loads("decimal indices and harmless extensions.glb", sample.glb());
}

TEST_CASE("a buffer may be longer than its byteLength") {
    const Scratch scratch;
    Sample sample;
    sample.binary += "12345678";
    scratch.write("long.bin", sample.binary);
    CHECK(top_at(rig::load_model(scratch.write("model.gltf", sample.gltf("long.bin"))), 1) == Approx(3));
    CHECK(top_at(load(sample), 1) == Approx(3));

    // The bytes 2, 1, 0 and three more, under a media type of the exporter's own.
    sample.root["buffers"][1] = {{"byteLength", 3}, {"uri", "data:application/x-mesh;base64,AgEABwcH"}};
    sample.root["bufferViews"][1] = {{"buffer", 1}, {"byteLength", 3}};
    sample.root["accessors"][Sample::indices].update({{"componentType", 5121}, {"count", 3}});
    CHECK(load(sample).geometry.indices == std::vector<std::uint32_t>{2, 1, 0});
}

TEST_CASE("indices may be sparse, with no view of their own") {
    Sample sample;
    sample.root["accessors"][Sample::indices] =
        json::parse(R"({"count": 3, "type": "SCALAR", "componentType": 5123,
        "sparse": {"count": 2, "indices": {"bufferView": 1, "byteOffset": 2, "componentType": 5123},
                   "values": {"bufferView": 1, "byteOffset": 8}}})");
    CHECK(load(sample).geometry.indices == std::vector<std::uint32_t>{0, 2, 3});
}

TEST_CASE("a GLB's unknown chunks are ignored") {
    const Scratch scratch;
    const Sample sample;
    const auto with_chunk = [](std::string glb) {
        glb += bytes_of<std::uint32_t>({4}) + "XTRAabcd";
        return glb.replace(8, 4, bytes_of<std::uint32_t>({static_cast<std::uint32_t>(glb.size())}));
    };
    CHECK(top_at(rig::parse_model(with_chunk(sample.glb()), ""), 1) == Approx(3));

    Sample outside;
    outside.root["buffers"][0]["uri"] = "data.bin";
    scratch.write("data.bin", std::exchange(outside.binary, ""));
    const std::string glb = outside.glb();
    CHECK(top_at(rig::parse_model(with_chunk(glb.substr(0, glb.size() - 8)), scratch.path), 1) == Approx(3));
}

TEST_CASE("a model lists every file that it names, even a missing or unused one") {
    const Scratch scratch;
    Sample sample;
    sample.use_image({{"uri", "maps\\absent%20map.png"}});
    sample.root["images"][1]["uri"] = "100% unused.png";
    sample.root["images"][2]["uri"] = "data:image/png;base64,AAAA";
    const fs::path buffer = scratch.write("a+b.bin", sample.binary);
    const fs::path path = scratch.write("model.gltf", sample.gltf("a+b.bin"));
    const std::vector<fs::path> files = rig::load_model(path).files;
    CHECK(std::set(files.begin(), files.end()) ==
          std::set{path, buffer, scratch.path / "maps/absent map.png", scratch.path / "100% unused.png"});
}

TEST_CASE("a specular-glossiness material shows its diffuse colour and texture") {
    Sample sample;
    sample.use_image({{"bufferView", sample.add_view(chequer_png(2))}});
    sample.root["extensionsRequired"] = {"KHR_materials_pbrSpecularGlossiness"};
    sample.root["materials"][0] = json::parse(R"({"extensions": {"KHR_materials_pbrSpecularGlossiness":
        {"diffuseFactor": [0, 0.5, 1, 1], "diffuseTexture": {"index": 0}}}})");
    CHECK(material_of(sample).colour == glm::vec4(0, 0.5f, 1, 1));
    CHECK(material_of(sample).texture == 1);
    CHECK(load(sample).warnings.empty());
}

TEST_CASE("emission has its strength and its own coordinates, and is dark if its texture is lost") {
    Sample sample;
    sample.use_image({{"bufferView", sample.add_view(chequer_png(2))}});
    sample.root["extensionsUsed"] = {"KHR_materials_emissive_strength"};
    sample.root["materials"][0].update(json::parse(R"({"emissiveFactor": [1, 0.5, 0],
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 3}},
        "emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [2, 4]}}}})"));
    CHECK(material_of(sample).emission == glm::vec3(3, 1.5f, 0));
    CHECK(material_of(sample).emission_texture == 1);
    CHECK(load(sample).geometry.vertices[1].uv == glm::vec2(1));
    CHECK(load(sample).geometry.vertices[1].emission_uv == glm::vec2(3, 5));
    CHECK(load(sample).warnings.empty());
    sample.use_image({{"uri", "absent.png"}});
    CHECK(material_of(sample).emission == glm::vec3(0));
}

TEST_CASE("clips from another file move the nodes of the same name") {
    const Scratch scratch;
    Sample mesh, clips;
    mesh.root.erase("animations");
    // The mesh has the name of a bone, and comes first.
    for (const std::size_t node : {0u, 1u, 2u})
        mesh.root["nodes"][node]["name"] = node == 1 ? "hips" : "head";
    clips.root.erase("meshes");
    clips.root.erase("skins");
    clips.root["nodes"] =
        json::parse(R"([{"name": "hips", "children": [1]}, {"name": "head"}, {"name": "tail"}])");
    clips.root["scenes"][0]["nodes"] = {0, 2};
    json& channels = clips.root["animations"][0]["channels"];
    channels[1] = channels[0];
    channels[1]["target"]["node"] = 1;

    rig::Model model = load(mesh);
    const fs::path file = scratch.write("Stretch.glb", clips.glb());
    rig::add_clips(model, file);
    CHECK(top_at(model, 1) == Approx(3));
    CHECK(rig::find_clip(model.clips, "stretch") == 0u);
    CHECK(model.files.back() == file);
    CHECK(model.warnings.empty());

    for (const auto& [stranger, cause] :
         {std::pair(Sample(), "a node without a name"), {mesh, "has no clip"}}) {
        const fs::path other = scratch.write("Stretch.glb", stranger.glb());
        CHECK_THROWS_WITH(rig::add_clips(model, other), doctest::Contains(cause));
    }
    CHECK(model.clips.size() == 1);
}

TEST_CASE("a blended material keeps its alpha, and only a masked one is cut out") {
    Sample sample;
    sample.root["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.25;
    for (const std::string mode : {"OPAQUE", "MASK", "BLEND"}) {
        sample.root["materials"][0]["alphaMode"] = mode;
        CHECK(material_of(sample).blend == (mode == "BLEND"));
        CHECK(material_of(sample).alpha_cutoff == (mode == "MASK" ? 0.5f : 0));
    }
    CHECK(material_of(sample).colour.a == 0.25f);
}

TEST_CASE("a texture transform's texCoord wins over the texture's") {
    Sample sample;
    sample.use_image({{"bufferView", sample.add_view(chequer_png(2))}});
    sample.set(7, "VEC2", std::vector<float>(8, 0.75f));
    sample.primitive()["attributes"]["TEXCOORD_1"] = 7;
    json& texture = sample.root["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
    texture["extensions"]["KHR_texture_transform"]["texCoord"] = 1;
    CHECK(load(sample).geometry.vertices[1].uv == glm::vec2(0.75f));
    texture.update(
        json::parse(R"({"texCoord": 1, "extensions": {"KHR_texture_transform": {"texCoord": 0}}})"));
    CHECK(load(sample).geometry.vertices[1].uv == glm::vec2(1));
}

TEST_CASE("a file with nothing to draw loads, and says why") {
    Sample sample;
    CHECK(load(sample).why_empty.empty());
    sample.root["nodes"][0] = json::object();
    check_one_line(load(sample).why_empty, "no triangles in its default scene");
    sample.root.erase("meshes");
    check_one_line(load(sample).why_empty, "no mesh, only a skeleton and clips");
}

TEST_CASE("a texture transform is baked into the coordinates") {
    Sample sample;
    sample.use_image({{"bufferView", sample.add_view(chequer_png(2))}});
    sample.root["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]
               ["KHR_texture_transform"] = {
        {"offset", {0, 1}}, {"scale", {2, 3}}, {"rotation", 1.57079632679}};
    const glm::vec2 uv = load(sample).geometry.vertices[1].uv;  // From (1, 1).
    CHECK(uv.x == Approx(3));
    CHECK(uv.y == Approx(-1));
}

TEST_CASE("what cannot be shown gives one warning and a model") {
    Sample sample;
    SUBCASE("a missing texture") {
        sample.use_image({{"uri", "absent.png"}});
        check_one_warning(load(sample), "absent.png");
    }
    SUBCASE("a texture that cannot be decoded") {
        sample.use_image({{"name", "torn"}, {"bufferView", sample.add_view(chequer_png(8).substr(0, 50))}});
        check_one_warning(load(sample), "torn");
    }
    SUBCASE("a WebP texture") {
        const std::size_t view = sample.add_view("RIFF1234WEBPVP8 ");
        sample.use_image({{"bufferView", view}});
        check_one_warning(load(sample),
                          R"(a WebP image; convert it with `npx @gltf-transform/cli png --formats "*")");
        sample.root["textures"][0] = json::parse(R"({"extensions": {"EXT_texture_webp": {"source": 0}}})");
        sample.root["extensionsRequired"] = {"EXT_texture_webp"};
        check_one_warning(load(sample), "a WebP image");
    }
    SUBCASE("an extension that is not drawn") {
        for (const char* name : {"EXT_mesh_gpu_instancing", "KHR_lights_punctual", "ACME_fur"}) {
            sample.root["extensionsUsed"] = {name, "KHR_texture_transform", "KHR_xmp_json_ld"};
            check_one_warning(load(sample), name);
        }
        sample.root["extensionsUsed"] = sample.root["extensionsRequired"] = {"KHR_materials_sheen"};
        check_one_warning(load(sample), "KHR_materials_sheen");
    }
    SUBCASE("morph targets") {
        sample.primitive()["targets"][0]["POSITION"] = 0;
        check_one_warning(load(sample), "morph");
    }
    SUBCASE("more than four influences") {
        sample.set(Sample::weights, "VEC4", std::vector<float>(16, 0.01f));
        sample.set(7, "VEC4", std::vector<std::uint16_t>(16, 1));
        sample.set(8, "VEC4", std::vector<float>(16, 0.24f));
        sample.primitive()["attributes"].update({{"JOINTS_1", 7}, {"WEIGHTS_1", 8}});
        check_one_warning(load(sample), "four influences");
        CHECK(top_at(load(sample), 1) == Approx(3));
    }
}

TEST_CASE("a pose is JSON whatever the file is called") {
    const rig::Model model = load(Sample());
    const json pose =
        json::parse(rig::pose_json(model, "a\"\n\xff", 0, 9, rig::model_matrices(model, model.clips[0], 9)));
    CHECK(pose["model"] == "a\"\n\xEF\xBF\xBD");
    CHECK(pose["nodes"]["2"][13] == 2);
    CHECK(pose["bounds"]["max"] == json{1, 3, 0});
}

TEST_CASE("the built-in character is smoothly skinned, holds a prop, and its soles do not slide") {
    const rig::Model model = rig::make_walker();
    CHECK(model.rest.size() >= 50);
    CHECK(std::ranges::count(model.parts, true, &rig::Part::prop) == 1);
    CHECK(std::ranges::count_if(model.geometry.vertices,
                                [](const rig::Vertex& v) { return v.weights.y == 0.5f; }) > 100);

    const rig::Clip& walk = model.clips[0];
    const glm::vec2 velocity = rig::find_travel(model, walk).velocity;
    CHECK(std::abs(rig::survey(model, {model, walk}).floor) < 0.003f);

    // Whatever touches the ground moves by under a tenth of the walking speed.
    constexpr float step = 0.011f;
    const auto body = std::span(model.geometry.vertices).first(model.parts[0].primitives[0].vertex_count);
    for (int i = 0; i < 100; ++i) {
        const auto now = rig::model_matrices(model, walk, step * static_cast<float>(i));
        const auto next = rig::model_matrices(model, walk, step * static_cast<float>(i + 1));
        float lowest = 1, slowest = 1;
        for (const rig::Vertex& vertex : body) {
            const glm::vec3 from =
                rig::vertex_matrix(model, model.parts[0], vertex, now) * glm::vec4(vertex.position, 1);
            const glm::vec3 to =
                rig::vertex_matrix(model, model.parts[0], vertex, next) * glm::vec4(vertex.position, 1);
            lowest = std::min(lowest, from.y);
            if (from.y < 0.005f)
                slowest =
                    std::min(slowest, glm::length(glm::vec2(to.x - from.x, to.z - from.z) / step + velocity));
        }
        CAPTURE(i);
        CHECK(std::abs(lowest) < 0.01f);
        CHECK(slowest < 0.076f);
    }
}
