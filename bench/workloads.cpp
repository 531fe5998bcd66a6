#include "workloads.hpp"

#include <algorithm>
#include <sstream>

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
    const Names everyone =
        fast + Names{"heap", "typical", "typical_direct", "deferred", "eager", "Ogre", "OSG"};

    /// It runs in every `stride`th round.
    void add(const std::string& name, Kind kind, int stride, const std::function<Scene()>& scene,
             const Names& names) {
        all.push_back({name, {kind}, scene, names, stride});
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

    /// Each of the three varies alone, from one write to every node, in chains of four that are all read.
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

    void add_worlds() {
        const Names all_ways = everyone + Names{"Hierarchy_callback"};
        const auto sparse = forest_of(100'000, 0.01);
        add("sparse", move, 2, sparse, all_ways);
        add_cold("sparse", move, 2, sparse, fast + Names{"typical", "deferred", "eager"});
        add("sparse_shuffled", move, 2, [=] { return shuffled(sparse()); }, {"Hierarchy", "nodes"});
        add("sparse_churned", move, 2, [=] { return churned(sparse()); },
            {"Hierarchy", "heap", "array", "array_tuned", "Filament"});
        add("moving_10", move, 2, forest_of(100'000, 0.1), all_ways);
        add("moving_100", move, 2, forest_of(100'000, 1), all_ways);
        add("sparse_x10", move, 2, forest_of(1'000'000, 0.01), fast);
        add("idle", move, 4, forest_of(1'000'000, 0), {"Hierarchy", "nodes", "scan"});
        add("build", build, 4, forest_of(100'000, 0), fast);
    }

    void add_characters() {
        add_warm_and_cold("crowd", animate, 1, crowd_of(100), everyone);

        const auto skinned_crowd = [plain = crowd_of(100)] { return skinned(plain()); };
        add_warm_and_cold("palette", palette, 1, skinned_crowd, {"Skeleton", "Pose", "array"});

        add("blend", slerp, 2, crowd_of(100),
            {"cross_fade", "GLM", "mix_layers", "GLM_nlerp", "Pose", "array"});
        all.back().kinds = {slerp, nlerp, interpolate};
    }

    void add_calls() {
        const Names callers = {"Hierarchy", "nodes", "GLM"};
        const auto few = [] { return bodies(500); };
        add("world_rotation", world_rotation, 1, few, callers);
        add("inverse_transform_point", inverse_transform_point, 1, few, callers);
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
        // Both far outgrow the cache. A scene that two cores' caches hold, and one core's does not, would
        // give a ratio above 2 that comes and goes.
        add("threads", animate_parallel, 3, crowd_of(10'000), fast);
        add("threads_world", move_parallel, 3, forest_of(1'000'000, 1), fast);
    }
};

}  // namespace

std::vector<Workload> standard_workloads(std::size_t divisor) {
    List list{divisor};
    list.add_sweep();
    list.add_worlds();
    list.add_characters();
    list.add_calls();
    list.add_reads();
    list.add_edits();
    list.add_threads();
    return list.all;
}

}  // namespace bench
