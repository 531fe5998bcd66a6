#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include <sloth/transform.hpp>

#include "rig/model.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

/// Makes a scene of all of a model's nodes, posed at two times of its first clip.
Scene character_of(const rig::Model& model) {
    std::vector<rig::Node> nodes(model.parents.size());
    rig::Node top;
    for (std::size_t i = 0; i < nodes.size(); ++i)
        (model.parents[i] < 0 ? top : nodes[static_cast<std::size_t>(model.parents[i])]).add_child(nodes[i]);

    const rig::Clip& clip = model.clips.empty() ? rig::rest_pose : model.clips.front();
    std::array<std::vector<rig::Trs>, 2> samples = {model.rest, model.rest};
    rig::sample(clip, 0.2F * clip.duration, samples[0]);
    rig::sample(clip, 0.7F * clip.duration, samples[1]);

    Scene scene;
    for (rig::Node& node : top.descendants()) {
        node.set_user_data(scene.size());
        scene.parents.push_back(
            node.parent() == &top ? -1 : static_cast<std::int32_t>(node.parent()->user_data()));
        for (std::size_t frame = 0; frame < 2; ++frame) {
            const rig::Trs& local = samples[frame][static_cast<std::size_t>(&node - nodes.data())];
            scene.frames[frame].push_back({local.position, local.rotation, local.scale});
        }
    }
    return scene;
}

Workload crowd_of(const std::string& name, const Scene& character, std::size_t divisor) {
    // A large model gets fewer copies, to keep the run short.
    const std::size_t count = std::min<std::size_t>(100, 64'000 / character.size()) / divisor;
    Workload workload{"rig_" + name,
                      {Kind::animate},
                      [=] { return crowd(character, std::max<std::size_t>(count, 2)); },
                      {"Skeleton", "Pose", "Hierarchy", "nodes", "typical", "deferred", "eager", "array",
                       "Filament", "OSG"}};
    workload.stride = 3;
    // Ogre drops shear, and would fail the check.
    if (character.has_uniform_scales()) workload.contenders.emplace_back("Ogre");
    return workload;
}

}  // namespace

std::vector<Workload> model_workloads(const std::vector<std::string>& paths, std::size_t divisor) {
    std::vector<Workload> all;
    // With --small, the built-in character tests this code even if no model is given.
    if (divisor > 1) all.push_back(crowd_of("built-in", character_of(rig::make_walker()), divisor));
    for (const std::filesystem::path path : paths) {
        const Scene character = character_of(rig::load_model(path));
        if (character.size() == 0) throw std::runtime_error(path.string() + ": the model has no nodes");
        all.push_back(crowd_of(path.filename().string(), character, divisor));
    }
    return all;
}

}  // namespace bench
