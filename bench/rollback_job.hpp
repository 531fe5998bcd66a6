#pragma once

// The rollback workload. A world has two snapshots: the scene before and after its first moves. Each step
// restores the other snapshot, and updates the previous and current matrices that rendering needs.

#include "job.hpp"

namespace bench {

template <class World>
class RollbackJob final : public Job {
public:
    explicit RollbackJob(const Scene& scene) : world_(scene), size_(scene.size()) {}

    void step() override { world_.restore(++steps_ % 2); }

    std::vector<glm::mat4> results() override {
        std::vector<glm::mat4> matrices;
        for (std::size_t node = 0; node < size_; ++node)
            matrices.insert(matrices.end(), {world_.previous(node), world_.current(node)});
        return matrices;
    }

private:
    World world_;
    std::size_t size_, steps_ = 0;
};

}  // namespace bench
