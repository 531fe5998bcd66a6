#include "run.hpp"

namespace {

const std::vector<std::string> no_driver{"VK_DRIVER_FILES=absent.json", "VK_ICD_FILENAMES=absent.json"};

// The largest magnitude in `expected`, and the largest difference from it.
void compare(const json& actual, const json& expected, double& magnitude, double& error) {
    if (expected.is_number()) {
        magnitude = std::max(magnitude, std::abs(expected.get<double>()));
        error = std::max(error, std::abs(actual.get<double>() - expected.get<double>()));
        return;
    }
    REQUIRE(actual.size() == expected.size());
    for (const auto& item : expected.items()) {
        compare(expected.is_array() ? actual.at(std::stoul(item.key())) : actual.at(item.key()), item.value(),
                magnitude, error);
    }
}

}  // namespace

TEST_SUITE_BEGIN("program");

TEST_CASE("a bad command line gets one line") {
    Run({"--count", "0"}).check_fails("--count");
    Run({"--count", "-1"}).check_fails("--count");
    Run({"--count", "10001"}).check_fails("10000");
    Run({"--props", "100001"}).check_fails("100000");
    for (const char* speed : {"-1", "nan", "inf"}) Run({"--speed", speed}).check_fails("--speed");
    Run({"--frames", "0"}).check_fails("--frames");
    Run({"--mode", "fast"}).check_fails("eager,lazy,packed");
    Run({"--time", "nan"}).check_fails("--time");
    for (const char* size : {"640", "0x480", "640x480x2", "9000x9000"})
        Run({"--size", size}).check_fails("--size");
    Run({"--screenshot", "absent/picture.png"}).check_fails("absent/picture.png");
    Run({"--clip", "run\n"}).check_fails(R"(0 "walk", 1 "wave", 2 "nod", none)");
    Run({"--help"}).check_prints("Space pause");
}

TEST_CASE("it says which clip plays, finds one in any letter case, and reads numbers as decimal") {
    const Run run({"--no-draw", "--clip", "WAVE", "--count", "010", "--props", "+0100", "--frames", "013"},
                  no_driver);
    run.check_prints(R"(Playing "wave". Clips: 0 "walk", 1 "wave")");
    for (const char* text : {"\n10 characters", "among 100 props", "Medians of 10 frames"})
        run.check_prints(text);
    CHECK(run.errors.empty());
}

TEST_CASE("an option that another leaves without effect gets a warning") {
    const auto check_warns = [](std::vector<std::string> arguments, const std::string& warning) {
        if (arguments[0] != "--dump-pose") arguments.insert(arguments.end(), {"--no-draw", "--frames", "1"});
        const Run run(arguments);
        CHECK(run.status == 0);
        check_one_line(run.errors, warning);
    };
    check_warns({"--dump-pose", "pose", "--screenshot", "a.png"}, "--screenshot is ignored with --dump-pose");
    check_warns({"--compare", "--mode", "lazy"}, "--mode is ignored with --compare");
    check_warns({"--compare", "--overlay"}, "--overlay is ignored with --compare");
    check_warns({"--validate"}, "--validate is ignored with --no-draw");
    check_warns({"--speed", "2", "--time", "0"}, "--speed is ignored with --time");
    check_warns({"--speed", "2", "--count", "1"}, "--speed is ignored with one character");
    check_warns({"--time", "2", "--clip", "none"}, "--time is ignored");
    const Run tiny({"--headless", "--overlay", "--size", "64x48", "--count", "1", "--frames", "1"});
    CHECK(tiny.status == 0);
    check_one_line(tiny.errors, "--overlay is ignored in a picture under 216x68");
}

TEST_CASE("neither a model nor a file that it names is overwritten, by any path") {
    const Scratch scratch;
    Sample sample;
    sample.use_image({{"uri", "skin.png"}});
    const fs::path model = scratch.write("hero.gltf", sample.gltf("hero.bin"));
    const fs::path buffer = scratch.write("hero.bin", sample.binary),
                   skin = scratch.write("skin.png", chequer_png(2));
    const fs::path renamed = scratch.write("other.json", Sample().glb()),
                   broken = scratch.write("broken.GLB", "?");
    fs::create_symlink(model, scratch.path / "soft");
    fs::create_hard_link(buffer, scratch.path / "hard");
    for (const char* option : {"--dump-pose", "--screenshot"}) {
        const auto check_kept = [&](const fs::path& output, std::vector<std::string> arguments) {
            const std::string before = rig::read_file(output, 1 << 20);
            arguments.insert(arguments.end(), {"--headless", option, output});
            Run(arguments).check_fails("is not overwritten");
            CHECK(rig::read_file(output, 1 << 20) == before);
        };
        for (const fs::path& output : {model, renamed, broken, scratch.path / "soft"}) check_kept(output, {});
        for (const fs::path& output :
             {model, buffer, skin, scratch.path / "hard", scratch.path / "." / "skin.png"})
            check_kept(output, {model});
    }
}

TEST_CASE("an output replaces only a file of its own kind, and has the name of one") {
    const Scratch scratch;
    const auto write = [&](const char* option, const char* name) {
        return Run(
            {"--headless", "--count", "1", "--frames", "1", "--size", "8x8", option, scratch.path / name});
    };
    for (const char* name : {"scene.bin", "package.json", "notes.png"}) {
        scratch.write(name, R"({"name": "mine"})");
        for (const char* option : {"--dump-pose", "--screenshot"})
            write(option, name).check_fails("is not overwritten");
        CHECK(rig::read_file(scratch.path / name, 100) == R"({"name": "mine"})");
    }
    write("--screenshot", "x.jpg").check_fails("must end in .png");
    write("--dump-pose", "x.bin").check_fails("must end in .json");
    for (int time = 0; time < 2; ++time) {
        CHECK(write("--dump-pose", "x.json").status == 0);
        CHECK(write("--screenshot", "x.PNG").status == 0);
    }
}

TEST_CASE("with further files, it plays the first of their clips that is no T-pose") {
    const Scratch scratch;
    Sample sample;
    sample.root["nodes"][2]["name"] = "head";
    const fs::path model = scratch.write("model.glb", sample.glb());
    json& clips = sample.root["animations"];
    clips[1] = clips[0];
    clips[0]["name"] = "T-Pose";
    clips[1]["name"] = "Walk_Loop";
    Run({model, scratch.write("clips.glb", sample.glb()), "--no-draw"})
        .check_prints(R"(Playing "Walk_Loop")");
}

TEST_CASE("clips named before their model are told apart from it") {
    const Scratch scratch;
    Sample mesh, clips;
    mesh.root.erase("animations");
    clips.root.erase("meshes");
    clips.root["nodes"][0] = json::object();
    Run({scratch.write("clips.glb", clips.glb()), scratch.write("model.glb", mesh.glb()), "--no-draw"})
        .check_fails("clips.glb: has no mesh, only a skeleton and clips; name the file with its mesh first");
}

TEST_CASE("it starts in lazy mode, and takes a mode or the rest pose in any letter case") {
    Run({"--no-draw", "--frames", "1"}).check_prints("Running lazy");
    const Run run({"--no-draw", "--frames", "1", "--mode", "Eager", "--clip", "None"});
    run.check_prints("Running eager");
    run.check_prints("Playing the rest pose");
}

TEST_CASE("an output past the limit on a file's size is reported, and leaves no file") {
    const Scratch scratch;
    const std::vector<std::string> tight{"sh", "-c", "ulimit -f 1; exec \"$@\"", "sh"};
    Run({"--dump-pose", scratch.path / "pose.json"}, tight)
        .check_fails("pose.json: cannot be written: File too large");
    CHECK(fs::is_empty(scratch.path));
}

TEST_CASE("running out of memory is reported as that") {
    const Scratch scratch;
    Sample picture, mesh;
    std::string png = chequer_png(2);
    png.replace(16, 8, std::string("\0\0\x3e\0\0\0\x3e\0", 8));  // 15872 x 15872
    picture.use_image({{"bufferView", picture.add_view(png)}});
    mesh.root["accessors"][0] = json::parse(R"({"componentType": 5126, "type": "VEC3", "count": 9000000})");
    const std::vector<std::string> tight{"sh", "-c", "ulimit -v 100000; exec \"$@\"", "sh"};
    for (const Sample& sample : {picture, mesh})
        Run({scratch.write("large.glb", sample.glb()), "--no-draw"}, tight).check_fails("ran out of memory");
    Run({"--headless"}, tight).check_fails("ran out of memory");
}

TEST_CASE("a file that cannot be shown gets one line, and leaves earlier output alone") {
    const Scratch scratch;
    const fs::path picture = scratch.write("picture.png", "\x89PNG");
    const auto check_fails = [&](const std::string& bytes, const std::string& cause) {
        Run({scratch.write("bad\n.glb", bytes), "--headless", "--count", "10000", "--screenshot", picture})
            .check_fails("bad .glb: " + cause);
        CHECK(rig::read_file(picture, 100) == "\x89PNG");
    };
    check_fails(Sample().glb().substr(0, 99), "is truncated");
    check_fails(R"({"asset": {"version": "2.0"}})", "has no triangles");
    Sample large;
    while (large.root["nodes"].size() < 999) large.root["nodes"].push_back(json::object());
    check_fails(large.glb(), "allows --count 2000 at most");
}

TEST_CASE("a warning is one line, and a picture follows") {
    const Scratch scratch;
    Sample sample;
    sample.use_image({{"uri", "absent.png"}});
    const Run run({scratch.write("model.glb", sample.glb()), "--headless", "--size", "9999x1", "--size",
                   "64x48", "--screenshot", scratch.path / "picture.png"});
    run.check_prints("Medians of 7 frames");
    run.check_prints("Wrote " + (scratch.path / "picture.png").string());
    check_one_line(run.errors, "absent.png");
    CHECK(rig::read_file(scratch.path / "picture.png", 1 << 20).starts_with("\x89PNG"));
}

TEST_CASE("without a driver it says what to install, and still dumps a pose") {
    Run({"--headless"}, no_driver).check_fails("mesa-vulkan-drivers");
    Run({"--clip", "wave", "--dump-pose", "/dev/stdout"}, no_driver).check_prints(R"("clip":1)");
    // Without a runtime folder, libwayland adds a line of its own.
    Run({}, {"DISPLAY=", "WAYLAND_DISPLAY=", "XDG_RUNTIME_DIR=/nonexistent"}).check_fails("--headless");
}

TEST_CASE("a message from the validation layer fails the run") {
    // The layer's advice on best practices is off by default, and objects to any small allocation.
    const Run run({"--headless", "--validate", "--frames", "1", "--count", "1", "--size", "32x32"},
                  {"VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_BEST_PRACTICES_EXT"});
    CHECK(run.status == 1);
    CHECK(run.errors.find("the validation layer sent") != std::string::npos);
}

TEST_CASE("--compare takes a crowd, needs no driver, and gives the counts and the times warm and cold") {
    const Scratch scratch;
    const Run run({scratch.write("model.glb", Sample().glb()), "--compare", "--frames", "2"}, no_driver);
    // Of 48 characters' three joints, a leaf is animated.
    for (const char* text : {"48 characters", "over 2 rounds", "eager      lazy    packed",
                             "computed                           48        48       144", "Warm caches",
                             "Cold caches", "times as fast", "nothing to save"})
        run.check_prints(text);
}

TEST_CASE("a still crowd uploads nothing, and gets no ratio") {
    Run({"--headless", "--frames", "5", "--count", "2", "--size", "32x32", "--time", "0.2"})
        .check_prints("0 computed, 0 uploaded\n");
    for (const char* still : {"--clip=none", "--time=0.2"}) {
        const Run run({"--compare", "--frames", "1", "--count", "2", still});
        run.check_prints("Nothing is written");
        CHECK(run.output.find("times as fast") == std::string::npos);
    }
}

TEST_CASE("a thousand characters run") {
    Run({"--headless", "--validate", "--frames", "1", "--count", "1000", "--size", "64x48"})
        .check_prints("1000 characters");
}

TEST_CASE("memory stays flat over 2,000 frames") {
    const Scratch scratch;
    const fs::path model = scratch.write("model.glb", Sample().glb());
    const auto peak = [&](const char* frames) {
        // A warm shader cache would hide a leak behind the memory that compiling takes.
        const Run run({model, "--headless", "--size", "32x32", "--frames", frames},
                      {"MESA_SHADER_CACHE_DISABLE=true"});
        run.check_prints("fps");
        return run.peak_kilobytes;
    };
    const long early = peak("100"), late = peak("2000");
    MESSAGE("peak kB after 100 and 2000 frames: ", early, ", ", late);
    CHECK(late - early < 2000);
}

TEST_SUITE_END();

TEST_CASE("every expected pose matches in every mode" * doctest::test_suite("poses")) {
    const fs::path folder = SLOTH_MODELS_DIR;
    int poses = 0;
    for (const fs::directory_entry& file : fs::directory_iterator(folder / "expected")) {
        // The reference does not normalise the quaternions that these three store roughly.
        const fs::path name = file.path().stem();
        const bool rough =
            name == "Animation_SamplerType_01" || name == "Accessor_SparseType_03" || name == "SimpleSkin";
        for (const json& expected : json::parse(rig::read_file(file, 1 << 24))) {
            ++poses;
            const std::string model = expected["model"],
                              clip = expected["clip"].is_null() ? "none" : expected["clip"].dump();
            for (const std::string mode : {"eager", "lazy", "packed"}) {
                const Run run({folder / "models" / model, "--clip", clip, "--time", expected["time"].dump(),
                               "--mode", mode, "--dump-pose", "/dev/stdout"});
                INFO(model, ", clip ", clip, ", ", mode, ": ", run.errors);
                REQUIRE(run.status == 0);
                const json actual = json::parse(run.output);
                double magnitude = 0, error = 0;
                for (const char* key : {"nodes", "bounds"})
                    compare(actual.at(key), expected[key], magnitude, error);
                CHECK(error <= magnitude * (rough ? 5e-3 : 1e-4));
                CHECK(actual["clip"] == expected["clip"]);
            }
        }
    }
    MESSAGE(poses, " poses");
    CHECK(poses > 0);
}

TEST_CASE("every model renders with validation silent" * doctest::test_suite("models")) {
    int models = 0;
    for (const fs::directory_entry& file :
         fs::recursive_directory_iterator(fs::path(SLOTH_MODELS_DIR) / "models")) {
        if (file.path().extension() != ".gltf" && file.path().extension() != ".glb") continue;
        ++models;
        CAPTURE(file.path());
        Run({file.path(), "--headless", "--validate", "--frames", "2", "--size", "64x48"})
            .check_prints("fps");
    }
    MESSAGE(models, " models");
    CHECK(models > 0);
}
