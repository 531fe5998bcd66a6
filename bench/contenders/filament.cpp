#include <bit>
#include <utility>

#include <filament/Engine.h>
#include <filament/TransformManager.h>
#include <math/mat4.h>
#include <utils/Entity.h>

#include "tree_job.hpp"

namespace bench {
namespace {

/// Outside a transaction each write recomputes its subtree; a commit recomputes every node once.
template <bool Transactions>
class Filament {
public:
    using Matrix = filament::math::mat4f;
    using Local = Trs;
    using Instance = filament::TransformManager::Instance;
    static glm::mat4 to_glm(const Matrix& matrix) { return std::bit_cast<glm::mat4>(matrix); }

    explicit Filament(const Scene& scene) : instances_(scene.size()), locals_(scene.frames[0]) {
        const auto instance = [&](std::int32_t node) {
            return node < 0 ? Instance() : manager_.getInstance(entity(static_cast<std::size_t>(node)));
        };
        const auto create = [&](std::size_t i) {
            manager_.create(entity(i), instance(scene.parents[i]), local_matrix(locals_[i]));
        };
        for (std::size_t i = 0; i < scene.size(); ++i) create(i);
        for (const Wave& wave : scene.churn) {
            for (const std::uint32_t node : wave.destroyed) destroy(node);
            for (const std::uint32_t node : wave.created) create(node);
        }
        // A commit moves parents in front of their children. It can take several commits to sort them all.
        const bool out_of_order = std::exchange(edited_, false);
        while (find_instances() && out_of_order) {
            begin_writes();
            end_writes();
        }
    }
    Filament(const Filament&) = delete;
    ~Filament() { filament::Engine::destroy(&engine_); }

    void begin_writes() {
        if (Transactions) manager_.openLocalTransformTransaction();
    }

    void end_writes() {
        if (Transactions) manager_.commitLocalTransformTransaction();
        if (std::exchange(edited_, false)) find_instances();
    }

    void set_trs(std::size_t node, const Trs& trs) {
        manager_.setTransform(instances_[node], local_matrix(trs));
    }

    Instance handle(std::size_t node) const { return instances_[node]; }

    void set_position(Instance instance, const glm::vec3& position) {
        Matrix local = manager_.getTransform(instance);
        local[3] = {position.x, position.y, position.z, 1};
        manager_.setTransform(instance, local);
    }

    void set_rotation(std::size_t node, const glm::quat& rotation) {
        set_trs(node, {locals_[node].position, rotation, locals_[node].scale});
    }

    void set_parent(std::size_t node, std::size_t parent) {
        manager_.setParent(instances_[node], instances_[parent]);
        edited_ = true;
    }

    void destroy(std::size_t node) {
        manager_.destroy(entity(node));
        edited_ = true;
    }

    const Matrix& world(std::size_t node) const { return manager_.getWorldTransform(instances_[node]); }

private:
    /// Looks up every instance again, since editing the tree renumbers them. Returns whether any changed.
    bool find_instances() {
        bool changed = false;
        for (std::size_t i = 0; i < instances_.size(); ++i) {
            const Instance now = manager_.getInstance(entity(i));
            changed |= std::exchange(instances_[i], now) != now;
        }
        return changed;
    }

    /// Filament's entity manager stops at 131,071 entities, but its transform manager takes any number as a
    /// key.
    static utils::Entity entity(std::size_t node) {
        return utils::Entity::import(static_cast<std::int32_t>(node + 1));
    }

    [[gnu::flatten]] static Matrix local_matrix(const Trs& trs) {
        return std::bit_cast<Matrix>(compose(trs));
    }

    filament::Engine* engine_ = filament::Engine::create(filament::Engine::Backend::NOOP);
    filament::TransformManager& manager_ = engine_->getTransformManager();
    std::vector<Instance> instances_;
    std::vector<Trs> locals_;
    bool edited_ = false;
};

using enum Kind;
const bool entered = enter<Filament<true>, animate, ik>("Filament", "transaction_" SLOTH_BENCH_FLAGS) &&
                     enter<Filament<false>, animate, ik>("Filament", "immediate_" SLOTH_BENCH_FLAGS);

// In the other kinds the adapter does no maths, so its flags make no difference.
#ifndef SLOTH_BENCH_NATIVE
const bool entered_once = enter<Filament<true>, move, reparent, destroy>("Filament", "transaction_default") &&
                          enter<Filament<false>, move, read>("Filament", "immediate_default");
#endif

}  // namespace
}  // namespace bench
