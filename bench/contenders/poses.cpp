#include "poses.hpp"

#include <cstring>

namespace bench {
namespace {

namespace detail = sloth::detail;

/// The arrays of a whole scene, as the batch kernels take them.
class Arrays : public GlmAdapter {
public:
    explicit Arrays(const Scene& scene) : locals_(scene.frames[0]), models_(scene.size() + 1, glm::mat4(1)) {
        locals_.emplace_back();
    }

    glm::mat4 world(std::size_t node) const { return models_[node + 1]; }

protected:
    std::vector<Trs> locals_;
    detail::LineVector<glm::mat4> models_;
};

/// One instruction set's kernel alone, to show what dispatch chooses between.
class Kernel : public Arrays {
public:
    Kernel(const Scene& scene, const detail::JointKernels<float>& kernels)
        : Arrays(scene), kernels_(kernels) {
        order_.assign(std::span(scene.parents).first(scene.character_size));
    }

    void update_all() {
        const std::size_t joints = order_.steps.size();
        // Last to first, since each root finds its identity parent in the slot of the character before it.
        for (std::size_t first = locals_.size() - 1; first > 0;) {
            first -= joints;
            models_[first] = glm::mat4(1);
            kernels_.compute_models(order_.levels.data(), joints, &locals_[first], &models_[first + 1][0].x);
        }
    }

private:
    detail::JointKernels<float> kernels_;
    detail::JointOrder order_;
};

/// Reads each joint's 40 bytes and writes its 64, and computes nothing.
struct Floor : Arrays {
    using Arrays::Arrays;

    void update_all() {
        const std::span models(models_);
        const Trs* local = locals_.data();
        for (glm::mat4& model : models.subspan(1)) {
            auto* const to = reinterpret_cast<char*>(&model);
            std::memcpy(to, local, 32);
            std::memcpy(to + 32, reinterpret_cast<const char*>(local) + 8, 32);
            ++local;
        }
    }
};

bool enter_kernels() {
    detail::for_each_backend<float>([](const char* name, auto backend) {
        enter<Kernel, Kind::update>("kernel", name, joint_kernels(backend));
    });
    return true;
}

const bool entered = enter<Poses, Kind::animate, Kind::update>("Pose", "plain") &&
                     enter<Floor, Kind::update>("floor", "copy") && enter_kernels();

}  // namespace
}  // namespace bench
