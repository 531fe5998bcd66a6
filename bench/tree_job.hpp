#pragma once

// The workloads that write to a tree and read from it. They are written once, and call each contender through
// its adapter.

#include <concepts>
#include <span>
#include <utility>

#include "job.hpp"

namespace bench {

/// Wraps one contender. It takes and returns the contender's own types, so no conversion is timed.
template <class A>
concept Adapter = requires(A a, typename A::Matrix matrix, typename A::Local local) {
    { A::to_glm(matrix) } -> std::same_as<glm::mat4>;
    { local.position } -> std::convertible_to<glm::vec3>;
    a.begin_writes();
    a.end_writes();
};

/// The defaults of an adapter that uses GLM's types and has no transactions.
struct GlmAdapter {
    using Matrix = glm::mat4;
    using Local = Trs;
    static glm::mat4 to_glm(const Matrix& matrix) { return matrix; }
    void begin_writes() {}
    void end_writes() {}
};

template <Adapter A, Kind K>
class TreeJob final : public Job {
public:
    explicit TreeJob(const Scene& scene, const auto&... options)
        : scene_(scene), adapter_(scene, options...) {
        if constexpr (animates || K == Kind::sweep) frames_ = scene.frames_as<typename A::Local>();
        if constexpr (moves)
            for (const Moves& frame : scene.moves) movers_.push_back(handles_of(adapter_, frame.nodes));
        if constexpr (edits) {
            adapter_.begin_writes();
            set_parents(&Leaf::first_parent);
            adapter_.end_writes();
        }
        if constexpr (writes_by_slot) {
            out_.resize(adapter_.slot_count());
        } else {
            out_.resize(scene.size());
        }
        if constexpr (finds_changes && moves) {
            copy_changed({});
        } else if constexpr (K != Kind::build) {
            copy_all();
        }
        // Only the edits themselves are timed: a transaction's commit is left out, as is sloth's next read.
        if constexpr (edits) adapter_.begin_writes();
    }

    void step() override {
        ++steps_;
        if constexpr (K == Kind::sweep) write_and_read(scene_.accesses[steps_ % scene_.accesses.size()]);
        if constexpr (animates) animate(frames_[steps_ % 2]);
        if constexpr (moves) move(steps_ % movers_.size());
        if constexpr (K == Kind::read) copy_all();
        if constexpr (K == Kind::ik || K == Kind::reach) turn_each_joint(scene_.frames[steps_ % 2]);
        if constexpr (K == Kind::build) adapter_.build(scene_, std::span(out_));
        if constexpr (K == Kind::reparent) set_parents(&Leaf::second_parent);
        if constexpr (K == Kind::destroy)
            for (const std::uint32_t node : scene_.subjects) adapter_.destroy(node);
    }

    std::vector<glm::mat4> results() override {
        if constexpr (edits) adapter_.end_writes();
        std::vector<bool> destroyed(scene_.size());
        if constexpr (K == Kind::destroy)
            for (const std::uint32_t node : scene_.subjects) destroyed[node] = true;

        std::vector<glm::mat4> matrices;
        matrices.reserve(scene_.size());
        for (std::size_t node = 0; node < scene_.size(); ++node)
            if (!destroyed[node]) matrices.push_back(A::to_glm(result(node)));
        return matrices;
    }

private:
    using Out = std::span<typename A::Matrix>;
    using Locals = std::span<const typename A::Local>;

    static constexpr bool animates = K == Kind::animate || K == Kind::animate_parallel;
    static constexpr bool moves = K == Kind::move || K == Kind::move_parallel;
    static constexpr bool edits = K == Kind::reparent || K == Kind::destroy;
    static constexpr bool finds_changes = requires(A a, Out out) { a.copy_changed(out); };
    static constexpr bool has_slots = requires(A a) { a.slot_of(0); };
    static constexpr bool writes_by_slot = has_slots && (animates || moves || K == Kind::build);

    typename A::Matrix result(std::size_t node) {
        if constexpr (edits) {
            return adapter_.world(node);
        } else if constexpr (writes_by_slot) {
            return out_.at(adapter_.slot_of(node));
        } else {
            return out_[node];
        }
    }

    void copy_all() {
        const Out out(out_);
        const std::size_t count = writes_by_slot ? scene_.size() : out.size();
        for (std::size_t i = 0; i < count; ++i) out[i] = adapter_.world(i);
    }

    void write_and_read(const Accesses& frame) {
        adapter_.begin_writes();
        for (std::size_t pass = 0; pass < frame.passes; ++pass) {
            const Locals locals(frames_[(steps_ + pass) % 2]);
            for (const std::uint32_t node : frame.written) adapter_.set_trs(node, locals[node]);
        }
        adapter_.end_writes();
        const Out out(out_);
        for (const std::uint32_t node : frame.read) out[node] = adapter_.world(node);
    }

    void animate(Locals locals) {
        if constexpr (requires { adapter_.animate(locals, Out(out_)); }) {
            adapter_.animate(locals, Out(out_));
        } else {
            adapter_.begin_writes();
            for (std::size_t i = 0; i < locals.size(); ++i) adapter_.set_trs(i, locals[i]);
            adapter_.end_writes();
            copy_all();
        }
    }

    void move(std::size_t frame) {
        const std::span nodes(std::as_const(movers_[frame]));
        const std::span positions(scene_.moves[frame].positions);
        if constexpr (requires { adapter_.move(nodes, positions, Out(out_)); }) {
            adapter_.move(nodes, positions, Out(out_));
        } else {
            adapter_.begin_writes();
            for (std::size_t i = 0; i < nodes.size(); ++i) adapter_.set_position(nodes[i], positions[i]);
            adapter_.end_writes();
            copy_changed(scene_.moves[frame].changed);
        }
    }

    /// sloth has to find out what changed. A rival that cannot is given the list for free.
    void copy_changed(std::span<const std::uint32_t> changed) {
        const Out out(out_);
        if constexpr (finds_changes) {
            adapter_.copy_changed(out);
        } else {
            for (const std::uint32_t i : changed) out[i] = adapter_.world(i);
        }
    }

    void turn_each_joint(std::span<const Trs> locals) {
        const std::size_t turns = scene_.turns, tip = scene_.tip;
        for (std::size_t i = 0; i < turns; ++i) {
            adapter_.begin_writes();
            adapter_.set_rotation(i, locals[i].rotation);
            adapter_.end_writes();
            if constexpr (K == Kind::ik) {
                out_[i] = adapter_.world(tip);
            } else {
                out_[i][3] = glm::vec4(adapter_.position(tip), 1);
            }
        }
    }

    void set_parents(std::uint32_t Leaf::*parent) {
        for (const Leaf& leaf : scene_.leaves) adapter_.set_parent(leaf.node, leaf.*parent);
    }

    const Scene& scene_;
    A adapter_;
    std::array<std::vector<typename A::Local>, 2> frames_;
    std::vector<Handles<A>> movers_;
    LineVector<typename A::Matrix> out_;
    std::size_t steps_ = 0;
};

/// Adds an entry for each of these kinds, whose adapter is `A(scene, options...)`.
template <Adapter A, Kind... Kinds, class... Options>
bool enter(const std::string& contender, const std::string& mode, const Options&... options) {
    (enter_job<TreeJob<A, Kinds>>(contender, mode, Kinds, options...), ...);
    return true;
}

}  // namespace bench
