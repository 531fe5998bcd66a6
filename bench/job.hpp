#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <sloth/detail/simd/line_allocator.hpp>

#include "scene.hpp"

namespace bench {

enum class Kind {
    animate,           ///< Set every local, then copy every world matrix out.
    animate_parallel,  ///< The same, by the wall clock.
    update,            ///< Compute every matrix from locals that are in place.
    move,              ///< Set some positions, then copy the changed matrices out.
    move_parallel,     ///< The same, by the wall clock.
    read,              ///< Copy out matrices that have not changed.
    ik,                ///< Turn one joint of a chain, then read its tip's matrix.
    reach,             ///< The same, reading only the tip's position.
    slerp,             ///< Blend two poses, turning at a steady rate.
    nlerp,             ///< Blend two poses by a normalised sum.
    interpolate,       ///< Compute the world matrices between two ticks.
    build,             ///< Create a world, then copy every matrix out.
    attach,
    reparent,
    destroy,
};

/// Jobs that use up their scene take one step.
constexpr bool runs_once(Kind kind) { return kind >= Kind::build; }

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
