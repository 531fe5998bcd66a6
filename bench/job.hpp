#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <sloth/detail/simd/line_allocator.hpp>

#include "scene.hpp"

namespace bench {

/// What a step does. The comments name the file that has the job.
enum class Kind {
    // tree_job.hpp
    sweep,             ///< Set some local transforms, perhaps repeatedly, then read some matrices.
    animate,           ///< Set every local transform, then copy every world matrix out.
    animate_parallel,  ///< The same on several threads, timed by the wall clock.
    move,              ///< Set some positions, then copy the changed matrices out.
    move_parallel,     ///< The same on several threads, timed by the wall clock.
    read,              ///< Copy out matrices that have not changed.
    ik,                ///< Turn one joint of a chain, then read its tip's matrix.
    reach,             ///< The same, reading only the tip's position.
    build,             ///< Create a world, then copy every matrix out.
    reparent,
    destroy,

    // crowd_job.hpp
    slerp,        ///< Blend two poses, with rotations that turn at a steady rate.
    nlerp,        ///< Blend two poses by a normalised sum.
    interpolate,  ///< Compute the world matrices between two ticks.
    palette,      ///< Compute skinning matrices from new local transforms.

    // call_job.hpp
    world_rotation,
    world_scale,
    inverse_transform_point,
    inverse_world_matrix,
    turn_about_z,  ///< Set the local rotation from an angle in degrees, then read the world matrix.
    set_world_pose,
    set_nested_poses,  ///< `set_world_pose`, in any order, on nodes that may be each other's parents.
    look_at,

    rollback,  ///< rollback_job.hpp
    frame,     ///< frame_job.hpp
};

/// These jobs change their scene for good, so they can take only one step.
constexpr bool runs_once(Kind kind) { return kind >= Kind::build && kind <= Kind::destroy; }

constexpr bool is_parallel(Kind kind) {
    return kind == Kind::animate_parallel || kind == Kind::move_parallel;
}

/// One contender, set up on one scene.
class Job {
public:
    virtual ~Job() = default;

    /// The part that is timed.
    virtual void step() = 0;

    /// The matrices that the steps have produced.
    virtual std::vector<glm::mat4> results() = 0;

    /// The heap memory that the contender holds, if the job counts it.
    virtual std::optional<std::int64_t> bytes_held() const { return {}; }
};

/// One mode of one contender, on one kind of workload.
struct Entry {
    std::string contender, mode;
    Kind kind;
    std::function<std::unique_ptr<Job>(const Scene&)> start;
};

/// Each file under contenders/ adds its entries to this list as the program starts.
inline std::vector<Entry>& entries() {
    static std::vector<Entry> all;
    return all;
}

/// Adds an entry whose job is `J(scene, options...)`.
template <std::derived_from<Job> J, class... Options>
bool enter_job(const std::string& contender, const std::string& mode, Kind kind, const Options&... options) {
    entries().push_back(
        {contender, mode, kind, [=](const Scene& scene) { return std::make_unique<J>(scene, options...); }});
    return true;
}

/// Returns the contender's own ids or pointers for these nodes, or the indices if it has none. Jobs look them
/// up before the clock starts, so no contender is timed on the lookup.
template <class Adapter>
auto handles_of(Adapter& adapter, const std::vector<std::uint32_t>& nodes) {
    if constexpr (requires { adapter.handle(0); }) {
        std::vector<decltype(adapter.handle(0))> handles;
        handles.reserve(nodes.size());
        for (const std::uint32_t node : nodes) handles.push_back(adapter.handle(node));
        return handles;
    } else {
        return nodes;
    }
}

template <class Adapter>
using Handles = decltype(handles_of(std::declval<Adapter&>(), {}));

inline glm::mat4 to_mat4(const glm::mat4& matrix) { return matrix; }
inline glm::mat4 to_mat4(const glm::mat3x4& rows) { return glm::transpose(glm::mat4(rows)); }

/// A vector that starts on a cache line, so that no `mat4` in it straddles two.
using sloth::detail::LineVector;

/// T * R * S, in the cheapest form that GLM offers. It is static so that the linker cannot give a file the
/// copy that was built with other flags.
static inline glm::mat4 compose(const Trs& trs) {
    const glm::mat3 r = glm::mat3_cast(trs.rotation);
    return {glm::vec4(r[0] * trs.scale.x, 0), glm::vec4(r[1] * trs.scale.y, 0),
            glm::vec4(r[2] * trs.scale.z, 0), glm::vec4(trs.position, 1)};
}

}  // namespace bench
