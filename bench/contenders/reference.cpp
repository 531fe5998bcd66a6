// The right answers: double precision, no cache, and every read multiplies its way up to the root.

#include <glm/gtc/matrix_transform.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

class Reference : public GlmAdapter {
public:
    explicit Reference(const Scene& scene) : parents_(scene.parents), locals_(scene.frames[0]) {}

    void set_trs(std::size_t node, const Trs& trs) { locals_[node] = trs; }
    void set_position(std::size_t node, const glm::vec3& position) { locals_[node].position = position; }
    void set_rotation(std::size_t node, const glm::quat& rotation) { locals_[node].rotation = rotation; }
    void set_parent(std::size_t node, std::uint32_t parent) {
        parents_[node] = static_cast<std::int32_t>(parent);
    }
    void destroy(std::size_t node) { parents_[node] = -1; }
    void update_all() {}

    glm::mat4 world(std::size_t node) const {
        glm::dmat4 product(1);
        for (; node < parents_.size(); node = static_cast<std::size_t>(parents_[node])) {
            const Trs& local = locals_[node];
            const glm::dmat4 rigid = glm::translate(glm::dmat4(1), glm::dvec3(local.position)) *
                                     glm::mat4_cast(glm::normalize(glm::dquat(local.rotation)));
            product = glm::scale(rigid, glm::dvec3(local.scale)) * product;
        }
        return {product};
    }

private:
    std::vector<std::int32_t> parents_;
    std::vector<Trs> locals_;
};

using enum Kind;
const bool entered =
    enter<Reference, animate, animate_parallel, update, move, read, ik, attach, reparent, destroy>(
        "reference", "double");

}  // namespace
}  // namespace bench
