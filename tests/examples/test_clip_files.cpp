#include "rig/measure.hpp"
#include "sample.hpp"

namespace clip_file_tests {
namespace {

// The sample's square on a small skeleton, whose clip turns each bone a quarter turn about Z. Node 1 is the
// armature.
struct Rig : Sample {
    static constexpr std::size_t armature = 1, hips = 2, spine = 3, head = 4, leg = 5, foot = 6;

    explicit Rig(const std::string& prefix = "") {
        root["nodes"] = json::parse(R"([{"mesh": 0, "skin": 0}, {"name": "Armature", "children": [2]},
            {"name": "Hips", "translation": [0, 1, 0], "children": [3, 5]},
            {"name": "Spine", "translation": [0, 0.4, 0], "children": [4]}, {"name": "Head", "translation": [0, 0.5, 0]},
            {"name": "Leg.L", "translation": [0.3, 0, 0], "children": [6]}, {"name": "Foot.L", "translation": [0, 0.9, 0]}])");
        root["skins"][0]["joints"] = {hips, spine, head, leg, foot};
        set<float>(lifts, "VEC4", {0, 0, 0, 1, 0, 0, std::sqrt(0.5f), std::sqrt(0.5f)});
        channels() = json::array();
        for (std::size_t bone = hips; bone <= foot; ++bone) {
            node(bone)["name"] = prefix + node(bone)["name"].get<std::string>();
            animate(bone);
        }
    }

    json& node(std::size_t index) { return root["nodes"][index]; }
    json& channels() { return root["animations"][0]["channels"]; }
    void animate(std::size_t index) {
        channels().push_back({{"sampler", 0}, {"target", {{"node", index}, {"path", "rotation"}}}});
    }

    void add_bone(const std::string& name) {
        const std::size_t index = root["nodes"].size();
        node(index)["name"] = name;
        node(hips)["children"].push_back(index);
        root["skins"][0]["joints"].push_back(index);
        animate(index);
    }

    void transform_offsets(const glm::mat3& matrix) {
        for (std::size_t bone = hips; bone <= foot; ++bone) {
            json& offset = node(bone)["translation"];
            const glm::vec3 moved =
                matrix * glm::vec3(offset[0].get<float>(), offset[1].get<float>(), offset[2].get<float>());
            offset = {moved.x, moved.y, moved.z};
        }
    }
};

rig::Model without_clips(Rig mesh) {
    mesh.root.erase("animations");
    return rig::parse_model(mesh.glb(), "");
}

void check_plays(const Rig& mesh, const Rig& clips) {
    rig::Model model = without_clips(mesh);
    rig::add_clips(model, Scratch().write("clips.glb", clips.glb()));
    CHECK(model.warnings.empty());
    // The spine points along -X after the hips' turn, and the head along -Y after the spine's too.
    const glm::vec3 head = rig::model_matrices(model, model.clips.at(0), 1)[Rig::head][3];
    CHECK(glm::distance(head, {-0.4f, 0.5f, 0}) < 1e-5f);
}

void check_refused(const Rig& mesh, const Rig& clips, const std::string& cause) {
    rig::Model model = without_clips(mesh);
    std::string message = "it plays";
    try {
        rig::add_clips(model, Scratch().write("clips.glb", clips.glb()));
    } catch (const std::runtime_error& error) {
        message = error.what();
    }
    check_one_line(message, "clips.glb: ");
    check_one_line(message, cause);
    CHECK((model.clips.empty() && model.files.empty() && model.warnings.empty()));
}

const glm::mat3 z_up(1, 0, 0, 0, 0, -1, 0, 1, 0);  // Takes +Y to -Z.

TEST_CASE("a bone is found whatever an exporter did to its namespace, punctuation and letter case") {
    const std::array prefixes{"",     "mixamorig:", "mixamorig", "mixamorig_", "mixamorig1:", "mixamorig12",
                              "Hero:"};
    for (const std::string in_model : prefixes) {
        for (const std::string in_clips : prefixes) {
            INFO(in_model, " and ", in_clips);
            Rig clips(in_clips);
            clips.animate(Rig::armature);
            clips.channels().back()["sampler"] = 1;
            clips.root["animations"][0]["samplers"][1] = {{"input", 5}, {"output", 7}};
            clips.set<float>(7, "VEC4", {0, 0, 0, 1, 0, 0, 0, 1});
            check_plays(Rig(in_model), clips);
        }
    }
    check_plays(Rig("Hero_"), Rig("hero:"));
    check_plays(Rig("Bip01 "), Rig("Bip01_"));
}

TEST_CASE("a bone's exact name wins over a mesh or another skeleton of a similar name") {
    Rig mesh("mixamorig");
    mesh.node(0)["name"] = "Spine";
    check_plays(mesh, Rig());

    Rig two("B:");
    two.node(0)["name"] = "A:Hips";
    two.node(Rig::armature)["children"].push_back(0);
    two.root["scenes"][0]["nodes"] = {Rig::armature};
    check_plays(two, Rig("B:"));
}

TEST_CASE("clips for bones of other names are refused with a name from each file") {
    Rig clips("CC_Base_");
    const std::string names = R"(they have "CC_Base_Hips", and the model has "Hips")";
    check_refused(Rig(), clips, names);
    clips.animate(Rig::armature);
    check_refused(Rig(), clips, names);
    clips.node(Rig::head)["name"] = "Head";
    check_refused(Rig(), clips, names);
}

TEST_CASE("a limb with other names gets a warning") {
    Rig clips;
    clips.node(Rig::leg)["name"] = "LeftUpLeg";
    clips.node(Rig::foot)["name"] = "LeftFoot";
    rig::Model model = without_clips(Rig());
    rig::add_clips(model, Scratch().write("clips.glb", clips.glb()));
    REQUIRE(model.warnings.size() == 1);
    check_one_line(
        *model.warnings.begin(),
        R"(lacks 2 of the 5 nodes that its clips animate: they have "LeftUpLeg", and the model has "Leg.L")");
}

TEST_CASE("spare nodes in either file, or a few in both, are played without a word") {
    Rig caped, with_targets;
    caped.add_bone("Cape");
    for (int i = 0; i < 8; ++i) with_targets.add_bone(rig::concat("IK ", i));
    check_plays(Rig(), with_targets);
    check_plays(with_targets, Rig());
    check_plays(caped, with_targets);
}

TEST_CASE("clips for bones of other lengths or axes are refused with the cause") {
    const auto check_offsets = [](const glm::mat3& matrix, const char* cause) {
        Rig clips;
        clips.transform_offsets(matrix);
        check_refused(Rig(), clips, cause);
    };
    check_offsets(glm::mat3(100), "100 times as long");
    check_offsets(glm::mat3(0.01f), "0.01 times as long");
    check_offsets(z_up, "other axes");
    check_offsets({0, 1, 0, 1, 0, 0, 0, 0, -1}, "other axes");

    Rig turned;
    turned.node(Rig::armature)["rotation"] = {std::sqrt(0.5), 0, 0, std::sqrt(0.5)};
    turned.node(Rig::hips)["translation"] = {0, 0, -1};
    check_refused(Rig(), turned, R"(the parent of "Hips" has other axes)");
}

TEST_CASE("a clip file may be saved in any pose, by a character of another build") {
    Rig clips;
    SUBCASE("taller") { clips.transform_offsets(glm::mat3(1.4f)); }
    SUBCASE("no offsets") { clips.transform_offsets(glm::mat3(0)); }
    SUBCASE("lying far away") {
        for (std::size_t bone = Rig::hips; bone <= Rig::foot; ++bone)
            clips.node(bone)["rotation"] = {0.5, 0.5, 0.5, 0.5};
        clips.node(Rig::hips)["translation"] = {7, 0.1, 3};
    }
    check_plays(Rig(), clips);
}

TEST_CASE("a further file without clips is refused as that") {
    Rig still;
    still.root.erase("animations");
    check_refused(Rig(), still, "has no clip that moves a node; name the model first");
}

}  // namespace
}  // namespace clip_file_tests
