#include <osg/MatrixTransform>

#include "tree_job.hpp"

namespace bench {
namespace {

/// OpenSceneGraph caches no world matrix, so each read multiplies the matrices of all the ancestors.
class Osg {
public:
    using Matrix = osg::Matrixd;
    using Local = Trs;

    static glm::mat4 to_glm(const Matrix& matrix) {
        glm::mat4 converted(1);
        for (int i = 0; i < 16; ++i) converted[i / 4][i % 4] = static_cast<float>(matrix(i / 4, i % 4));
        return converted;
    }

    explicit Osg(const Scene& scene) : parents_(scene.parents), locals_(scene.frames[0]) {
        for (std::size_t i = 0; i < scene.size(); ++i) {
            nodes_.emplace_back(new osg::MatrixTransform);
            set_trs(i, locals_[i]);
            if (parents_[i] >= 0) set_parent(i, static_cast<std::size_t>(parents_[i]));
        }
    }

    void begin_writes() {}
    void end_writes() {}

    /// Every matrix is wanted here, so this makes one pass from the top, as a cull traversal would.
    void animate(std::span<const Trs> locals, std::span<Matrix> out) {
        for (std::size_t i = 0; i < locals.size(); ++i) set_trs(i, locals[i]);
        for (std::size_t i = 0; i < locals.size(); ++i) {
            if (parents_[i] < 0) {
                out[i] = nodes_[i]->getMatrix();
            } else {
                out[i].mult(nodes_[i]->getMatrix(), out[static_cast<std::size_t>(parents_[i])]);
            }
        }
    }

    void set_trs(std::size_t node, const Trs& trs) {
        Matrix local(osg::Quat(trs.rotation.x, trs.rotation.y, trs.rotation.z, trs.rotation.w));
        local.preMultScale(osg::Vec3d(trs.scale.x, trs.scale.y, trs.scale.z));
        local.setTrans(trs.position.x, trs.position.y, trs.position.z);
        nodes_[node]->setMatrix(local);
    }

    osg::MatrixTransform* handle(std::size_t node) const { return nodes_[node].get(); }

    static void set_position(osg::MatrixTransform* node, const glm::vec3& position) {
        Matrix local = node->getMatrix();
        local.setTrans(position.x, position.y, position.z);
        node->setMatrix(local);
    }

    void set_rotation(std::size_t node, const glm::quat& rotation) {
        set_trs(node, {locals_[node].position, rotation, locals_[node].scale});
    }

    void set_parent(std::size_t node, std::size_t parent) {
        detach(node);
        nodes_[parent]->addChild(nodes_[node].get());
    }

    void destroy(std::size_t node) {
        detach(node);
        nodes_[node] = nullptr;
    }

    Matrix world(std::size_t index) const {
        const osg::MatrixTransform* node = nodes_[index].get();
        Matrix product = node->getMatrix();
        while (node->getNumParents() != 0) {
            node = static_cast<const osg::MatrixTransform*>(node->getParent(0));
            product.postMult(node->getMatrix());
        }
        return product;
    }

private:
    void detach(std::size_t node) {
        if (nodes_[node]->getNumParents() != 0) nodes_[node]->getParent(0)->removeChild(nodes_[node].get());
    }

    std::vector<std::int32_t> parents_;
    std::vector<Trs> locals_;
    std::vector<osg::ref_ptr<osg::MatrixTransform>> nodes_;
};

using enum Kind;
const bool entered = enter<Osg, animate, move, read, ik, reparent, destroy>("OSG", "MatrixTransform");

}  // namespace
}  // namespace bench
