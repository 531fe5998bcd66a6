#include <limits>

#include "rig/measure.hpp"
#include "sample.hpp"

namespace {

const char* const lfs_pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 200\n";

void check_refused(const fs::path& path, const std::string& cause) {
    std::string message = "it loaded";
    try {
        rig::load_model(path);
    } catch (const std::runtime_error& error) {
        message = error.what();
    }
    check_one_line(message, cause);
    CHECK(message.starts_with(path.string() + ": "));
}

void check_refused_bytes(std::string_view bytes, const std::string& cause) {
    check_refused(Scratch().write("bad.glb", bytes), cause);
}

// The sample with the JSON `value` at `pointer`.
struct Fault {
    const char *pointer, *value, *cause;
};

void check_faults(std::initializer_list<Fault> faults) {
    for (const Fault& fault : faults) {
        Sample sample;
        sample.root[json::json_pointer(fault.pointer)] = json::parse(fault.value);
        check_refused_bytes(sample.glb(), fault.cause);
    }
}

template <class T>
void check_refused_data(Sample::Accessor accessor, const char* type, const std::vector<T>& values,
                        const char* cause) {
    Sample sample;
    sample.set(accessor, type, values);
    check_refused_bytes(sample.glb(), cause);
}

}  // namespace

TEST_SUITE_BEGIN("bad files");

TEST_CASE("what is not a glTF file is named for what it is") {
    const Scratch scratch;
    check_refused(scratch.path, "is a directory");
    check_refused(scratch.path / "absent.glb", "No such file");
    check_refused("/dev/null", "not a regular file");
    check_refused_bytes("", "is empty");
    check_refused_bytes("Kaydara FBX Binary  ", "FBX");
    check_refused_bytes("; FBX 7.4.0 project file", "FBX");
    check_refused_bytes("PK\3\4 and so on", "a ZIP archive");
    check_refused_bytes(chequer_png(2), "a PNG image");
    check_refused_bytes(lfs_pointer, "git lfs pull");
    check_refused_bytes("\xff\xfe{", "UTF-16");
    check_refused_bytes("v 0 0 0\nv 1 0 0\n", "not glTF");
    check_refused_bytes("[1, 2]", "not glTF");
    // A buffer's bytes can be anything, also brackets.
    for (const std::string& buffer : {Sample().binary, std::string(200, '['), std::string(200, '{')})
        check_refused_bytes(buffer, "for a model's .bin, name its .gltf");
}

TEST_CASE("a file cut short anywhere is refused") {
    const std::string glb = Sample().glb(), gltf = Sample().gltf("data.bin");
    for (std::size_t size = 1; size < glb.size(); size += 7)
        check_refused_bytes(glb.substr(0, size), "truncated");
    check_refused_bytes(gltf.substr(0, gltf.size() / 2), "truncated");

    std::string honest_header = glb.substr(0, glb.size() - 4);
    honest_header.replace(8, 4, bytes_of<std::uint32_t>({static_cast<std::uint32_t>(honest_header.size())}));
    check_refused_bytes(honest_header, "truncated inside its binary chunk");
}

TEST_CASE("a buffer that is missing, short or a directory is named") {
    const Scratch scratch;
    const Sample sample;
    scratch.write("short.bin", sample.binary.substr(4));
    fs::create_directory(scratch.path / "folder.bin");
    for (const char* uri : {"absent.bin", "short.bin", "folder.bin"})
        check_refused(scratch.write("model.gltf", sample.gltf(uri)), uri);
    scratch.write("pointer.bin", lfs_pointer);
    check_refused(scratch.write("model.gltf", sample.gltf("pointer.bin")), "a Git LFS pointer");
}

TEST_CASE("other versions and required compression are refused") {
    check_faults({{"/asset/version", R"("1.0")", "export it as glTF 2.0"},
                  {"/asset/minVersion", R"("2.9")", "needs glTF \"2.9\""},
                  {"/extensionsRequired", R"(["ACME_fur"])", "unsupported extension \"ACME_fur\""},
                  {"/extensionsRequired", R"(["KHR_draco_mesh_compression"])",
                   "KHR_draco_mesh_compression; unpack it with `npx"},
                  {"/extensionsRequired", R"(["EXT_meshopt_compression"])",
                   "EXT_meshopt_compression; unpack it with `npx"}});
}

TEST_CASE("optional Draco is refused only where the mesh has no plain copy") {
    Sample sample;
    sample.root["asset"]["minVersion"] = "2.0";
    sample.root["extensionsUsed"] = {"KHR_draco_mesh_compression"};
    sample.primitive()["extensions"]["KHR_draco_mesh_compression"]["bufferView"] = 0;
    CHECK(rig::parse_model(sample.glb(), "").warnings.empty());
    sample.root["accessors"][Sample::positions].erase("bufferView");
    check_refused_bytes(sample.glb(), "unpack it");
}

TEST_CASE("nothing may overrun its buffer") {
    check_faults({
        {"/accessors/5/count", "3", "accessors[5] overruns"},
        {"/accessors/0/byteOffset", "4", "accessors[0] overruns"},
        {"/accessors/0/byteOffset", "-4", "accessors[0].byteOffset is -4"},
        {"/accessors/0/byteOffset", "18446744073709551612", "accessors[0].byteOffset"},
        {"/accessors/0/count", "0", "accessors[0] is empty"},
        {"/bufferViews/0/byteStride", "16", "accessors[0] overruns"},
        {"/bufferViews/0/byteStride", "4", "wider than its stride"},
        {"/bufferViews/6/byteLength", "25", "bufferViews[6] overruns"},
        {"/bufferViews/0/byteOffset", "100000", "bufferViews[0] overruns"},
        {"/accessors/0/sparse",
         R"({"count": 4, "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 5}})",
         "overruns"},
        {"/accessors/0/sparse",
         R"({"count": 4, "indices": {"bufferView": 0, "componentType": 5125}, "values": {"bufferView": 0}})",
         "sparse index"},
        {"/accessors/4/count", "3", "3 TEXCOORD_0 elements for 4 positions"},
        {"/accessors/6/count", "1", "1 values where its key times need 2"},
        {"/animations/0/samplers/0/interpolation", R"("CUBICSPLINE")", "need 6"},
    });
}

TEST_CASE("every kind of index is checked") {
    check_faults({
        {"/scene", "1", "scene is 1"},
        {"/scenes/0/nodes/0", "3", "scenes[0].nodes[0] is 3"},
        {"/nodes/0/mesh", "4294967296", "nodes[0].mesh"},
        {"/nodes/0/skin", "-2", "nodes[0].skin"},
        {"/nodes/1/children/0", R"("two")", "nodes[1].children[0]"},
        {"/skins/0/joints/1", "9", "skins[0].joints[1]"},
        {"/skins/0/inverseBindMatrices", "7", "inverseBindMatrices"},
        {"/meshes/0/primitives/0/attributes/POSITION", "7", "attributes[POSITION]"},
        {"/meshes/0/primitives/0/material", "1", "material is 1"},
        {"/materials/0/pbrMetallicRoughness/baseColorTexture/index", "0", "0 textures"},
        {"/materials/0/emissiveTexture/index", "0", "emissiveTexture.index"},
        {"/images", R"([{"bufferView": 7}])", "images[0].bufferView"},
        {"/accessors/0/bufferView", "7", "accessors[0].bufferView"},
        {"/bufferViews/0/buffer", "1", "bufferViews[0].buffer"},
        {"/animations/0/channels/0/sampler", "1", "no sampler 1"},
        {"/animations/0/channels/0/target/node", "3", "target.node"},
    });
    check_refused_data<std::uint16_t>(Sample::indices, "SCALAR", {0, 1, 4}, "index 4, beyond its 4 vertices");
    check_refused_data(Sample::joints, "VEC4", std::vector<std::uint16_t>(16, 2),
                       "joint 2, beyond its skin of 2");
}

TEST_CASE("the nodes must form trees") {
    check_faults({{"/nodes/2/children", "[1]", "cycle"},
                  {"/nodes/0/children", "[0]", "cycle"},
                  {"/nodes/0/children", "[2]", "two parents"},
                  {"/scenes/0/nodes", "[1, 2]", "has a parent"}});
}

TEST_CASE("values must have the right shape and be finite") {
    check_faults({
        {"/nodes/1/rotation", "[0, 0, 1]", "nodes[1].rotation is [0,0,1], not 4 numbers"},
        {"/nodes/1/rotation", "[0, 0, 0, 0]", "nodes[1] has an unusable rotation"},
        {"/nodes/1/matrix", "[1, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]", "not affine"},
        {"/nodes/1/translation", "[1e39, 0, 0]", "nodes[1].translation"},
        {"/materials/0/emissiveFactor", "[1, 1]", "not 3 numbers"},
        {"/nodes", "{}", "not an index into the 0 nodes"},
        {"/meshes/0/primitives/0", "{}", R"(not an object with "attributes")"},
        {"/meshes/0/primitives/0/mode", "7", "unknown mode"},
        {"/meshes/0/primitives/0/indices", "5", "component type"},
        {"/accessors/0/type", R"("VEC2")", "type that does not fit"},
        {"/animations/0/channels/0/target/path", R"("Rotation")", "unknown path"},
        {"/animations/0/channels/0/target/path", "1", "path is 1, not text"},
        {"/animations/0/channels/0/target", R"({"node": 2})", R"(not an object with "path")"},
        {"/materials/0/alphaMode", R"("opaque")", "unknown alphaMode"},
        {"/skins/0/joints", "[]", "no joints"},
        {"/animations/0/samplers/0/interpolation", R"("A\nB\u001b[0m")", "\"A B [0m\""},
    });
    check_refused_data<float>(Sample::lifts, "VEC3", {0, 0, 0, 0, std::numeric_limits<float>::quiet_NaN(), 0},
                              "finite");
    check_refused_data<float>(Sample::times, "SCALAR", {1, 0}, "backwards");
}

TEST_CASE("scales whose product overflows are refused when measured") {
    Sample sample;
    for (json& node : sample.root["nodes"]) node["scale"] = {1e9, 1e9, 1e9};
    sample.set<float>(Sample::positions, "VEC3", std::vector<float>(12, 1e9f));
    CHECK_THROWS_AS(rig::fit_scale(rig::parse_model(sample.glb(), "")), std::runtime_error);
}

TEST_CASE("each stated limit refuses") {
    check_faults({{"/accessors/0", R"({"componentType": 5126, "type": "VEC3", "count": 10000001})",
                   "10000000 vertices"},
                  {"/accessors/5", R"({"componentType": 5126, "type": "SCALAR", "count": 250000001})",
                   "250000000 numbers"}});
    check_refused_bytes(R"({"extras":)" + std::string(100'000, '['), "100 levels");
    check_refused_bytes(R"({"extras":[)" + std::string(5'000'000, ','), "5000000 JSON values");

    Sample many_nodes;
    while (many_nodes.root["nodes"].size() <= 65'536) many_nodes.root["nodes"].push_back(json::object());
    check_refused_bytes(many_nodes.glb(), "65536 nodes");

    Sample many_meshes;
    json& primitives = many_meshes.root["meshes"][0]["primitives"];
    while (primitives.size() <= 100'000) primitives.push_back({{"attributes", json::object()}});
    check_refused_bytes(many_meshes.glb(), "100000 primitives");
    many_meshes.root["cameras"][500'000] = nullptr;
    check_refused_bytes(many_meshes.glb(), "500000 cameras");

    Sample many_textures;
    for (std::size_t i = 0; i <= 1000; ++i) {
        many_textures.root["samplers"][i] = json::object();
        many_textures.root["textures"][i]["sampler"] = i;
        many_textures.root["materials"][i]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = i;
        many_textures.root["meshes"][0]["primitives"][i] = {{"attributes", {{"POSITION", 0}}},
                                                            {"material", i}};
    }
    check_refused_bytes(many_textures.glb(), "1000 textures");

    Sample wide_texture;
    std::string png = chequer_png(2);
    png.replace(16, 8, std::string("\0\0\x50\0\0\0\x50\0", 8));  // 20480 x 20480
    wide_texture.use_image({{"bufferView", wide_texture.add_view(png)}});
    check_refused_bytes(wide_texture.glb(), "texels");

    const Scratch scratch;
    const fs::path huge = scratch.write("huge.glb", "glTF");
    fs::resize_file(huge, (std::size_t{1} << 30) + 1);
    check_refused(huge, "past the limit of 1073741824");
}

TEST_CASE("a write that fails leaves nothing behind") {
    const Scratch scratch;
    CHECK_THROWS_AS(rig::write_file(scratch.path / "absent" / "pose.json", "x"), std::runtime_error);
    CHECK_THROWS_AS(rig::write_file(scratch.path / std::string(300, 'n'), "x"), std::runtime_error);
    CHECK(fs::is_empty(scratch.path));
}

TEST_SUITE_END();
