#pragma once

#include <cstring>

#include "random.hpp"

#include <sloth/hierarchy.hpp>

namespace test {

/// How the parents lie among the slots.
enum class Layout { depth_first, one_root, breadth_first, scattered };
inline constexpr Layout layouts[] = {Layout::depth_first, Layout::one_root, Layout::breadth_first,
                                     Layout::scattered};

/// Enough nodes for many batches and for a parallel update, all dirty. One in 40 is general: mirrored, flat,
/// sheared or inheriting in part.
struct LargeWorld {
    static constexpr std::size_t size = 9000;

    sloth::Hierarchy<float> world;
    std::vector<sloth::NodeId> ids;    ///< Parents first.
    std::vector<std::size_t> parents;  ///< A root is its own.
    Random<float> random{11};

    explicit LargeWorld(Layout layout) {
        for (std::size_t i = 0; i < size; ++i) {
            ids.push_back(world.create());
            if (layout == Layout::scattered) std::swap(ids[i], ids[random.below(i + 1)]);
        }
        std::vector<std::size_t> path;
        for (std::size_t i = 0; i < size; ++i) {
            const std::size_t least = layout == Layout::one_root ? 1 : 0;
            while (path.size() > least && (path.size() > 6 || random.one_in(3))) path.pop_back();
            const bool by_path = layout == Layout::depth_first || layout == Layout::one_root;
            parents.push_back(!by_path ? i / 5 : path.empty() ? i : path.back());
            path.push_back(i);
            if (parents[i] != i) world[ids[parents[i]]].add_child(ids[i]);

            sloth::LocalValues<float> local{{random.position(), random.rotation(), random.vector(0.8, 1.25)}};
            switch (i < 30 ? 4 : random.below(160)) {
            case 0: local.trs.scale.x *= -1; break;
            case 1: local.trs.scale.y = 0; break;
            case 2: local.shear.z = 0.5; break;
            case 3: local.inherit = static_cast<Inherit>(1 + random.below(3)); break;
            default: break;
            }
            CHECK(world[ids[i]].set_local_values(local) == sloth::Status::ok);
        }
    }

    /// The largest error among matrices by slot, in roundings per level.
    double worst_error(std::span<const glm::mat4> matrices) const {
        std::vector<Expected> expected;
        double worst = 0;
        for (std::size_t i = 0; i < size; ++i) {
            const sloth::LocalValues<float> local = world[ids[i]].local_values();
            const Expected above = parents[i] == i ? Expected{} : expected[parents[i]];
            using Axes = sloth::RightHandedYUp;
            const double error = expected.emplace_back(above.inherited<Axes>(local.inherit).then<Axes>(local))
                                     .error_of(matrices[ids[i].slot()]);
            if (!(error <= worst)) worst = std::isnan(error) ? HUGE_VAL : error;
        }
        return worst;
    }
};

inline bool same_bits(std::span<const glm::mat4> a, std::span<const glm::mat4> b) {
    return a.size() == b.size() &&
           std::memcmp(std::as_bytes(a).data(), std::as_bytes(b).data(), a.size_bytes()) == 0;
}

}  // namespace test
