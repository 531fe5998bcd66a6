#include <optional>

#include <OgreNode.h>

#include "tree_job.hpp"

namespace bench {
namespace {

struct OgreNode final : Ogre::Node {
    Node* createChildImpl() override { return nullptr; }
    Node* createChildImpl(const Ogre::String&) override { return nullptr; }
};

/// Descendants are stale until an update, which starts either at the scene's root or at each written node.
template <bool FromRoot>
class OgreScene {
public:
    using Matrix = Ogre::Affine3;
    using Local = Trs;

    static glm::mat4 to_glm(const Matrix& matrix) {
        glm::mat4 converted(1);
        for (int i = 0; i < 12; ++i) converted[i % 4][i / 4] = matrix[static_cast<std::size_t>(i / 4)][i % 4];
        return converted;
    }

    explicit OgreScene(const Scene& scene) : nodes_(scene.size()) {
        for (std::size_t i = 0; i < scene.size(); ++i) {
            nodes_[i].emplace();
            write(i, scene.frames[0][i]);
            if (scene.parents[i] >= 0) set_parent(i, static_cast<std::size_t>(scene.parents[i]));
            // Ogre is slow to remove one child from among many, so the leaves that will get a parent are not
            // put under the root first.
            if (scene.parents[i] < 0 && i < scene.size() - scene.leaves.size()) root_->addChild(&*nodes_[i]);
        }
        root_->_update(true, false);
    }
    OgreScene(const OgreScene&) = delete;
    ~OgreScene() { root_.reset(); }

    void begin_writes() {}
    void end_writes() {
        if (FromRoot) root_->_update(true, false);
    }

    void set_trs(std::size_t node, const Trs& trs) {
        write(node, trs);
        written(node);
    }
    void set_position(std::size_t node, const glm::vec3& p) {
        nodes_[node]->setPosition(p.x, p.y, p.z);
        written(node);
    }
    void set_rotation(std::size_t node, const glm::quat& q) {
        nodes_[node]->setOrientation(q.w, q.x, q.y, q.z);
        written(node);
    }
    void set_parent(std::size_t node, std::size_t parent) {
        if (Ogre::Node* const old = nodes_[node]->getParent()) old->removeChild(&*nodes_[node]);
        nodes_[parent]->addChild(&*nodes_[node]);
    }
    void destroy(std::size_t node) { nodes_[node].reset(); }

    const Matrix& world(std::size_t node) const { return nodes_[node]->_getFullTransform(); }

private:
    void write(std::size_t node, const Trs& trs) {
        nodes_[node]->setPosition(trs.position.x, trs.position.y, trs.position.z);
        nodes_[node]->setOrientation(trs.rotation.w, trs.rotation.x, trs.rotation.y, trs.rotation.z);
        nodes_[node]->setScale(trs.scale.x, trs.scale.y, trs.scale.z);
    }

    void written(std::size_t node) {
        if (!FromRoot) nodes_[node]->_update(true, false);
    }

    std::optional<OgreNode> root_{std::in_place};
    std::vector<std::optional<OgreNode>> nodes_;
};

using enum Kind;
const bool entered =
    enter<OgreScene<true>, animate, move, read, ik, reparent, destroy>("Ogre", "update_root") &&
    enter<OgreScene<false>, move, ik>("Ogre", "update_written");

}  // namespace
}  // namespace bench
