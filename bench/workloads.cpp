#include "workloads.hpp"

#include <algorithm>
#include <sstream>

#include "script.hpp"

namespace bench {
namespace {

using enum Kind;
using Names = std::vector<std::string>;

Names operator+(Names names, const Names& more) {
    names.insert(names.end(), more.begin(), more.end());
    return names;
}

struct List {
    std::size_t divisor;
    std::vector<Workload> all{};

    // The slowest rivals stay out of the largest scenes, where they would take most of the run.
    const Names fast = {"Skeleton", "Pose", "Hierarchy", "nodes", "array", "array_tuned", "Filament"};
    const Names everyone = fast + Names{"heap", "typical", "deferred", "eager", "Ogre", "OSG"};

    /// The workload runs in one round out of `stride`.
    void add(const std::string& name, Kind kind, int stride, const std::function<Scene()>& scene,
             const Names& names) {
        all.push_back({name, {kind}, scene, names, stride});
    }

    /// Repeats the last workload on another scene, in the same rounds.
    void add_variant(const std::string& name, const std::function<Scene()>& scene, const Names& names) {
        all.push_back({.name = name,
                       .kinds = all.back().kinds,
                       .make_scene = scene,
                       .contenders = names,
                       .joins_previous = true});
    }

    void add_cold(const std::string& name, Kind kind, int stride, const std::function<Scene()>& scene,
                  const Names& names) {
        add(name + "_cold", kind, stride, scene, names);
        all.back().flushed_bytes = (std::size_t{128} << 20) / divisor;
    }

    void add_warm_and_cold(const std::string& name, Kind kind, int stride,
                           const std::function<Scene()>& scene, const Names& names) {
        add(name, kind, stride, scene, names);
        add_cold(name, kind, stride, scene, names);
    }

    std::size_t scaled(std::size_t count) const { return std::max<std::size_t>(count / divisor, 2); }

    auto crowd_of(std::size_t count) const {
        return [count = scaled(count)] { return crowd(humanoid(), count); };
    }
    auto forest_of(std::size_t size, double share) const {
        return [share, size = scaled(size)] { return forest(size, share); };
    }

    /// Starts from chains four deep, in which every node is written once and read once. Then it varies the
    /// writes, the depth and the reads, one at a time.
    void add_sweep() {
        const auto add_point = [&](double writes, std::size_t depth, double share_read) {
            std::ostringstream name;
            name << "sweep_w" << writes << "_d" << depth << "_r" << share_read;
            const auto scene = [=, size = scaled(6400)] { return chains(size, depth, writes, share_read); };
            add_warm_and_cold(name.str(), sweep, 2, scene, {"nodes", "typical", "eager", "deferred"});
        };
        for (const double writes : {0.01, 0.1, 1.0, 10.0}) add_point(writes, 4, 1);
        for (const std::size_t depth : {1U, 16U}) add_point(1, depth, 1);
        for (const double share_read : {0.01, 0.1}) add_point(1, 4, share_read);
    }

    void add_frames() {
        const auto level = [size = scaled(100'000), body_count = scaled(2000), characters = scaled(200)] {
            return scripted_level(size, body_count, characters);
        };
        add_warm_and_cold("frame", frame, 1, level, {"sloth", "by_hand"});
        add("rollback", rollback, 1, forest_of(100'000, 0.01), {"Hierarchy", "array"});
    }

    void add_worlds() {
        const Names both_trees = {"Hierarchy", "nodes"};
        const auto add_world = [&](const std::string& name, const std::function<Scene()>& scene) {
            add(name, move, 2, scene,
                everyone + Names{"Hierarchy_callback", "Hierarchy_mat3x4", "Hierarchy_double"});
            add_variant(
                name + "_mirrored", [=] { return mirrored(scene()); }, both_trees);
        };
        const auto sparse = forest_of(100'000, 0.01);
        add_world("sparse", sparse);
        add_variant(
            "sparse_shuffled", [=] { return shuffled(sparse()); }, both_trees);
        add_variant("sparse_churned", [=] { return churned(sparse()); },
                    {"Hierarchy", "heap", "array", "array_tuned", "Filament"});
        add_cold("sparse", move, 2, sparse, fast + Names{"typical", "deferred", "eager"});
        add_world("moving_10", forest_of(100'000, 0.1));
        add_world("moving_100", forest_of(100'000, 1));
        add("sparse_x10", move, 2, forest_of(1'000'000, 0.01), fast);
        add("idle", move, 4, forest_of(1'000'000, 0), {"Hierarchy", "nodes", "scan"});
        add("build", build, 4, forest_of(100'000, 0), fast);
    }

    void add_characters() {
        add_warm_and_cold("crowd", animate, 1, crowd_of(100),
                          everyone + Names{"typical_direct", "nodes_double"});

        const auto skinned_crowd = [plain = crowd_of(100)] { return skinned(plain()); };
        add_warm_and_cold("palette", palette, 1, skinned_crowd, {"Skeleton", "Pose", "Pose_mat3x4", "array"});

        add("blend", slerp, 2, crowd_of(100),
            {"cross_fade", "GLM", "mix_layers", "GLM_nlerp", "Pose", "array"});
        all.back().kinds = {slerp, nlerp, interpolate};
    }

    void add_calls() {
        const Names both_trees = {"Hierarchy", "nodes"}, callers = both_trees + Names{"GLM"};
        const auto pairs = [](glm::vec3 parent_scale, glm::vec3 child_scale) {
            return [=] { return scaled_pairs(500, parent_scale, child_scale); };
        };
        const auto add_getter = [&](const std::string& name, Kind kind) {
            add(name, kind, 1, pairs({1, 1, 1}, {1, 1, 1}), callers);
            add_variant(name + "_floor", pairs({1, 1, 1}, {200, 0.1F, 150}), both_trees);
            add_variant(name + "_sheared", pairs({10, 1, 1}, {1, 1, 1}), both_trees);
        };
        add_getter("world_rotation", world_rotation);
        add_getter("world_scale", world_scale);
        add_getter("inverse_transform_point", inverse_transform_point);
        add_getter("inverse_world_matrix", inverse_world_matrix);

        const auto few = [] { return bodies(500); };
        add("turn_about_z", turn_about_z, 1, few, both_trees);
        add("set_world_pose", set_world_pose, 1, few, callers);
        add("look_at", look_at, 1, few, callers);

        const auto many = [count = scaled(10'000)] { return bodies(count); };
        const auto nested = [count = scaled(10'000)] { return nested_bodies(count); };
        add("bodies", set_world_pose, 1, many, callers + Names{"set_world_poses"});
        add("bodies_nested", set_nested_poses, 1, nested, {"set_world_poses", "GLM"});
    }

    void add_reads() {
        const auto long_chain = [] { return chain(32); };
        add("clean_read", read, 2, humanoid, everyone);
        add("ik", ik, 2, long_chain, everyone);
        add("hand", reach, 2, humanoid, everyone);
    }

    void add_edits() {
        const std::size_t size = scaled(100'000);
        const auto leaves = [=] { return forest_with_leaves(size); };
        add("reparent", reparent, 3, leaves, everyone);
        add("destroy", destroy, 3, leaves, everyone);
    }

    void add_threads() {
        // Both scenes are far larger than the caches. One that fitted two cores' caches but not one core's
        // would sometimes run more than twice as fast on two threads.
        add("threads", animate_parallel, 3, crowd_of(10'000), fast);
        add("threads_world", move_parallel, 3, forest_of(1'000'000, 1), fast);
    }
};

}  // namespace

std::vector<Workload> standard_workloads(std::size_t divisor) {
    List list{divisor};
    list.add_sweep();
    list.add_frames();
    list.add_worlds();
    list.add_characters();
    list.add_calls();
    list.add_reads();
    list.add_edits();
    list.add_threads();
    return list.all;
}

}  // namespace bench
