#include "workloads.hpp"

#include <algorithm>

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
    const Names fast = {"Pose", "Hierarchy", "nodes", "array", "Filament"};
    const Names everyone = fast + Names{"heap", "deferred", "eager", "Ogre", "OSG"};

    Workload& add(const std::string& name, Kind kind, const std::function<Scene()>& scene,
                  const Names& names) {
        return all.emplace_back(Workload{name, {kind}, scene, names});
    }

    auto crowd_of(std::size_t count, Scene (*character)() = humanoid) const {
        return [character, count = std::max<std::size_t>(count / divisor, 2)] {
            return crowd(character(), count);
        };
    }
    auto forest_of(std::size_t size, double share) const {
        return [share, size = size / divisor] { return forest(size, share); };
    }

    void add_worlds() {
        const Names other_ways = {"Hierarchy_callback", "Hierarchy_in_place", "array_in_place"};
        const auto sparse = forest_of(100'000, 0.01);
        const auto shuffled = [=] {
            const Scene scene = sparse();
            return renumbered(scene, random_order(scene.size()));
        };
        add("sparse", move, sparse, everyone + other_ways);
        add("moving_10", move, forest_of(100'000, 0.1), everyone + other_ways).stride = 2;
        add("moving_100", move, forest_of(100'000, 1), everyone + other_ways).stride = 2;
        add("sparse_x10", move, forest_of(1'000'000, 0.01), fast + other_ways).stride = 2;
        add("moving_10_x10", move, forest_of(1'000'000, 0.1), fast + other_ways).stride = 2;
        add("moving_100_x10", move, forest_of(1'000'000, 1), fast + other_ways).stride = 4;
        add("shuffled", move, shuffled,
            {"Hierarchy", "Hierarchy_callback", "nodes", "array_sorted", "Filament"});
        add("churned", move, [=] { return churned(sparse()); },
            {"Hierarchy", "Hierarchy_callback", "heap", "Filament"});
        add("idle", move, forest_of(1'000'000, 0), {"Hierarchy", "nodes", "scan"}).stride = 4;
        add("build", build, forest_of(100'000, 0), fast).stride = 4;
        add("moving_0", move, forest_of(100'000, 0), everyone).on_request = true;
        add("moving_50", move, forest_of(100'000, 0.5), everyone).on_request = true;
    }

    void add_characters() {
        const std::size_t flushed = (std::size_t{128} << 20) / divisor;
        add("crowd", animate, crowd_of(100), everyone);
        add("crowd_cold", animate, crowd_of(100), everyone).flushed_bytes = flushed;
        add("crowd_x10", animate, crowd_of(1000), fast + Names{"heap", "deferred"});
        add("flat", animate, crowd_of(6400, [] { return chain(1); }), {"nodes", "eager"}).stride = 2;
        add("update", update, crowd_of(100), fast + Names{"floor"});
        add("update_cold", update, crowd_of(100), fast + Names{"floor"}).flushed_bytes = flushed;
        add("update_x10", update, crowd_of(1000), fast + Names{"floor"}).on_request = true;
        add("blend", slerp, crowd_of(100),
            {"cross_fade", "mix_layers", "Pose", "nodes", "Hierarchy", "GLM", "GLM_nlerp", "array"})
            .kinds = {slerp, nlerp, interpolate};
    }

    void add_single_nodes() {
        add("clean_read", read, humanoid, everyone).stride = 2;
        add(
            "clean_read_x10", read, [] { return crowd(humanoid(), 10); }, everyone)
            .on_request = true;
        add(
            "ik", ik, [] { return chain(32); }, everyone)
            .stride = 2;
        add(
            "ik_x10", ik, [] { return chain(320); }, everyone)
            .on_request = true;
        add("hand", reach, humanoid, everyone);
        for (const auto& [name, kind] :
             {std::pair("attach", attach), {"reparent", reparent}, {"destroy", destroy}}) {
            const std::size_t size = 100'000 / divisor;
            add(
                name, kind, [=] { return forest_with_leaves(size); }, everyone)
                .stride = 2;
            add(
                name + std::string("_x10"), kind, [=] { return forest_with_leaves(10 * size); }, fast)
                .stride = 6;
        }
    }

    void add_threads() {
        // Both far outgrow the cache. A scene that two cores' caches hold, and one core's does not, would
        // give a ratio above 2 that comes and goes.
        add("threads", animate_parallel, crowd_of(10'000), fast).stride = 2;
        add("threads_world", move_parallel, forest_of(1'000'000, 1), fast);
    }
};

}  // namespace

std::vector<Workload> standard_workloads(std::size_t divisor) {
    List list{divisor};
    list.add_worlds();
    list.add_characters();
    list.add_single_nodes();
    list.add_threads();
    return list.all;
}

}  // namespace bench
