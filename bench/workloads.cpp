#include "workloads.hpp"

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include <sloth/transform.hpp>

#include "rig/model.hpp"

namespace bench {
namespace {

/// Every node of a model, at two times of its first clip.
Scene character_of(const rig::Model& model) {
    std::vector<rig::Node> nodes(model.parents.size());
    rig::Node top;
    for (std::size_t i = 0; i < nodes.size(); ++i)
        (model.parents[i] < 0 ? top : nodes[static_cast<std::size_t>(model.parents[i])]).add_child(nodes[i]);

    const rig::Clip& clip = model.clips.empty() ? rig::rest_pose : model.clips.front();
    std::array<std::vector<Trs>, 2> samples = {model.rest, model.rest};
    rig::sample(clip, 0.2F * clip.duration, samples[0]);
    rig::sample(clip, 0.7F * clip.duration, samples[1]);

    Scene scene;
    for (rig::Node& node : top.descendants()) {
        node.set_user_data(scene.size());
        scene.parents.push_back(
            node.parent() == &top ? -1 : static_cast<std::int32_t>(node.parent()->user_data()));
        for (std::size_t frame = 0; frame < 2; ++frame)
            scene.frames[frame].push_back(samples[frame][static_cast<std::size_t>(&node - nodes.data())]);
    }
    return scene;
}

}  // namespace

std::vector<Workload> make_workloads(const std::vector<std::string>& model_paths, std::size_t divisor) {
    const auto crowd_of = [=](const Scene& character, std::size_t count) {
        return [=] { return crowd(character, std::max<std::size_t>(count / divisor, 2)); };
    };
    const auto forest_of = [=](std::size_t size, double share) {
        return [=] { return forest(size / divisor, share); };
    };

    std::vector<Workload> all;
    for (const std::size_t times : {1U, 10U}) {
        const std::string size = times == 1 ? "" : "_x10";
        const auto churn = [=] { return forest_with_leaves(times * 100'000 / divisor); };
        all.push_back({"crowd" + size, Kind::animate, crowd_of(humanoid(), times * 100)});
        all.push_back({"update" + size, Kind::update, crowd_of(humanoid(), times * 100)});
        all.push_back({"sparse" + size, Kind::move, forest_of(times * 100'000, 0.01)});
        all.push_back({"clean_read" + size, Kind::read, [=] { return crowd(humanoid(), times); }});
        all.push_back({"ik" + size, Kind::ik, [=] { return chain(times * 32); }});
        all.push_back({"attach" + size, Kind::attach, churn});
        all.push_back({"reparent" + size, Kind::reparent, churn});
        all.push_back({"destroy" + size, Kind::destroy, churn});
    }
    for (const int percent : {0, 10, 50, 100})
        all.push_back({"moving_" + std::to_string(percent), Kind::move, forest_of(100'000, percent / 100.0)});
    all.push_back({"idle", Kind::move, forest_of(1'000'000, 0), {"nodes", "scan"}});
    all.push_back({"flat", Kind::animate, crowd_of(chain(1), 6400), {"nodes", "eager"}});
    all.push_back({"threads", Kind::animate_parallel, crowd_of(humanoid(), 1000)});

    all.push_back({"rig_built-in", Kind::animate, crowd_of(character_of(rig::make_walker()), 100)});
    for (const std::filesystem::path path : model_paths) {
        const Scene character = character_of(rig::load_model(path));
        if (character.size() == 0) throw std::runtime_error(path.string() + ": the model has no nodes");
        // A crowd of a large model is kept to about the size of the largest standard one.
        all.push_back({"rig_" + path.filename().string(),
                       Kind::animate,
                       crowd_of(character, std::min<std::size_t>(100, 64'000 / character.size())),
                       {},
                       !character.has_uniform_scales()});
    }
    return all;
}

}  // namespace bench
