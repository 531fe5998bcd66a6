#pragma once

// What each kind of workload does, written once over any contender's adapter.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "scene.hpp"

namespace bench {

enum class Kind {
    animate,           ///< Set every local, then copy every world matrix out.
    animate_parallel,  ///< The same, by the wall clock.
    update,            ///< Compute every matrix from locals that are in place.
    move,              ///< Set some positions, then copy the changed matrices out.
    read,              ///< Copy out matrices that have not changed.
    ik,                ///< Turn one joint of a chain, then read its tip.
    attach,
    reparent,
    destroy,
};

/// Jobs that use up their scene take one step.
constexpr bool runs_once(Kind kind) { return kind >= Kind::attach; }

class Job {
public:
    virtual ~Job() = default;

    /// The part that is timed.
    virtual void step() = 0;

    /// The matrices that the steps have produced.
    virtual std::vector<glm::mat4> results() = 0;
};

/// A library, wrapped. `world` may return the library's own matrix type, so no one is timed converting.
template <class A>
concept Adapter = requires(A a, std::size_t node, typename A::Matrix matrix) {
    { a.world(node) } -> std::convertible_to<typename A::Matrix>;
    { A::to_glm(matrix) } -> std::same_as<glm::mat4>;
    a.begin_writes();
    a.end_writes();
};

/// The defaults of an adapter that uses GLM's matrices and has no transactions.
struct GlmAdapter {
    using Matrix = glm::mat4;
    static glm::mat4 to_glm(const Matrix& matrix) { return matrix; }
    void begin_writes() {}
    void end_writes() {}
};

/// T * R * S, in the cheapest form that GLM offers. Internal, as files with different flags each need their
/// own.
static inline glm::mat4 compose(const Trs& trs) {
    const glm::mat3 r = glm::mat3_cast(trs.rotation);
    return {glm::vec4(r[0] * trs.scale.x, 0), glm::vec4(r[1] * trs.scale.y, 0),
            glm::vec4(r[2] * trs.scale.z, 0), glm::vec4(trs.position, 1)};
}

template <Adapter A, Kind K>
class JobOf final : public Job {
public:
    explicit JobOf(const Scene& scene, const auto&... options)
        : scene_(scene), adapter_(scene, options...), out_(scene.size()) {
        if constexpr (K == Kind::reparent || K == Kind::destroy) {
            adapter_.begin_writes();
            set_parents(&Leaf::first_parent);
            adapter_.end_writes();
        }
        if constexpr (K == Kind::move) copy_changed({});
        copy_all();
        // Only the edits themselves are timed: a transaction's commit is left out, as is sloth's next read.
        if constexpr (runs_once(K)) adapter_.begin_writes();
    }

    void step() override {
        ++steps_;
        if constexpr (K == Kind::animate || K == Kind::animate_parallel) animate(scene_.frames[steps_ % 2]);
        if constexpr (K == Kind::update) adapter_.update_all();
        if constexpr (K == Kind::move) move(scene_.moves[steps_ % scene_.moves.size()]);
        if constexpr (K == Kind::read) copy_all();
        if constexpr (K == Kind::ik) turn_each_joint(scene_.frames[steps_ % 2]);
        if constexpr (K == Kind::attach) set_parents(&Leaf::first_parent);
        if constexpr (K == Kind::reparent) set_parents(&Leaf::second_parent);
        if constexpr (K == Kind::destroy)
            for (const Leaf& leaf : scene_.leaves) adapter_.destroy(leaf.node);
        benchmark::ClobberMemory();
    }

    std::vector<glm::mat4> results() override {
        if constexpr (runs_once(K)) adapter_.end_writes();
        if constexpr (K == Kind::destroy) out_.resize(scene_.size() - scene_.leaves.size());
        if constexpr (runs_once(K) || K == Kind::update) copy_all();
        std::vector<glm::mat4> converted;
        converted.reserve(out_.size());
        for (const auto& matrix : out_) converted.push_back(A::to_glm(matrix));
        return converted;
    }

private:
    void copy_all() {
        const std::span out(out_);
        for (std::size_t i = 0; i < out.size(); ++i) out[i] = adapter_.world(i);
    }

    void animate(std::span<const Trs> locals) {
        if constexpr (requires { adapter_.animate(locals, std::span(out_)); }) {
            adapter_.animate(locals, std::span(out_));
        } else {
            adapter_.begin_writes();
            for (std::size_t i = 0; i < locals.size(); ++i) adapter_.set_trs(i, locals[i]);
            adapter_.end_writes();
            copy_all();
        }
    }

    void move(const Moves& moves) {
        adapter_.begin_writes();
        for (std::size_t i = 0; i < moves.nodes.size(); ++i)
            adapter_.set_position(moves.nodes[i], moves.positions[i]);
        adapter_.end_writes();
        copy_changed(moves.changed);
    }

    /// sloth has to find out what changed. The others are told, for free.
    void copy_changed(std::span<const std::uint32_t> changed) {
        if constexpr (requires { adapter_.copy_changed(std::span(out_)); }) {
            adapter_.copy_changed(std::span(out_));
        } else {
            for (const std::uint32_t i : changed) out_[i] = adapter_.world(i);
        }
    }

    void turn_each_joint(std::span<const Trs> locals) {
        for (std::size_t i = 0; i < locals.size(); ++i) {
            adapter_.begin_writes();
            adapter_.set_rotation(i, locals[i].rotation);
            adapter_.end_writes();
            out_[i] = adapter_.world(locals.size() - 1);
        }
    }

    void set_parents(std::uint32_t Leaf::*parent) {
        for (const Leaf& leaf : scene_.leaves) adapter_.set_parent(leaf.node, leaf.*parent);
    }

    const Scene& scene_;
    A adapter_;
    std::vector<typename A::Matrix> out_;
    std::size_t steps_ = 0;
};

/// One mode of one contender, on one kind of workload.
struct Entry {
    std::string contender, mode;
    Kind kind;
    std::function<std::unique_ptr<Job>(const Scene&)> start;
};

inline std::vector<Entry>& entries() {
    static std::vector<Entry> all;
    return all;
}

template <Adapter A, Kind K, class... Options>
Entry entry_of(const std::string& contender, const std::string& mode, const Options&... options) {
    return {contender, mode, K,
            [=](const Scene& scene) { return std::make_unique<JobOf<A, K>>(scene, options...); }};
}

/// Enters `A(scene, options...)` for these kinds. Each file under contenders/ calls it as the program starts.
template <Adapter A, Kind... Kinds, class... Options>
bool enter(const std::string& contender, const std::string& mode, const Options&... options) {
    (entries().push_back(entry_of<A, Kinds>(contender, mode, options...)), ...);
    return true;
}

}  // namespace bench
