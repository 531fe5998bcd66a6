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

enum class Kind {
    // tree_job.hpp
    sweep,             ///< Set some locals, some number of times, then read some matrices.
    animate,           ///< Set every local, then copy every world matrix out.
    animate_parallel,  ///< The same, by the wall clock.
    move,              ///< Set some positions, then copy the changed matrices out.
    move_parallel,     ///< The same, by the wall clock.
    read,              ///< Copy out matrices that have not changed.
    ik,                ///< Turn one joint of a chain, then read its tip's matrix.
    reach,             ///< The same, reading only the tip's position.
    build,             ///< Create a world, then copy every matrix out.
    reparent,
    destroy,

    // crowd_job.hpp
    slerp,        ///< Blend two poses, turning at a steady rate.
    nlerp,        ///< Blend two poses by a normalised sum.
    interpolate,  ///< Compute the world matrices between two ticks.
    palette,      ///< From new locals to skinning matrices.

    // call_job.hpp
    world_rotation,
    world_scale,
    inverse_transform_point,
    inverse_world_matrix,
    turn_about_z,  ///< Set the local rotation from an angle in degrees, then read the world matrix.
    set_world_pose,
    set_nested_poses,  ///< The same for nodes that hang from each other, in any order.
    look_at,

    rollback,  ///< rollback_job.hpp
    frame,     ///< frame_job.hpp
};

/// Jobs that use up their scene take one step.
constexpr bool runs_once(Kind kind) { return kind >= Kind::build && kind <= Kind::destroy; }

constexpr bool is_parallel(Kind kind) {
    return kind == Kind::animate_parallel || kind == Kind::move_parallel;
}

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

/// Each file under contenders/ adds to these as the program starts.
inline std::vector<Entry>& entries() {
    static std::vector<Entry> all;
    return all;
}

/// Enters `J(scene, options...)`.
template <std::derived_from<Job> J, class... Options>
bool enter_job(const std::string& contender, const std::string& mode, Kind kind, const Options&... options) {
    entries().push_back(
        {contender, mode, kind, [=](const Scene& scene) { return std::make_unique<J>(scene, options...); }});
    return true;
}

/// What a library knows these nodes by: its ids or pointers, or else their indices. They are looked up before
/// the clock starts, so that every contender is handed its own with each call.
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

/// Starts on a cache line, so that no matrix lies across two.
using sloth::detail::LineVector;

/// T * R * S, in the cheapest form that GLM offers. Internal, as files with different flags each need their
/// own.
static inline glm::mat4 compose(const Trs& trs) {
    const glm::mat3 r = glm::mat3_cast(trs.rotation);
    return {glm::vec4(r[0] * trs.scale.x, 0), glm::vec4(r[1] * trs.scale.y, 0),
            glm::vec4(r[2] * trs.scale.z, 0), glm::vec4(trs.position, 1)};
}

}  // namespace bench
