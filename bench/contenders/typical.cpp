// The transform class that an engine would have without sloth: GLM, a vector of children, and a dirty flag
// that a write pushes down the tree. Like sloth's nodes it is lazy, so a read is never stale.

#include <type_traits>
#include <utility>

#include <glm/gtc/matrix_transform.hpp>

#include "tree_job.hpp"

namespace bench {
namespace {

/// How a node gets its local matrix.
enum class Build {
    product,         ///< translate * mat4_cast * scale, at each update.
    cached_product,  ///< The same, but kept until the node's own position, rotation or scale changes.
    direct,          ///< The columns are written directly, which saves two matrix products.
};

template <Build How>
class TypicalNode {
public:
    void add_child(TypicalNode& child) {
        children_.push_back(&child);
        child.parent_ = this;
        child.mark_dirty();
    }

    void set_trs(const Trs& trs) {
        trs_ = trs;
        note_write();
    }
    void set_position(const glm::vec3& position) {
        trs_.position = position;
        note_write();
    }
    void set_rotation(const glm::quat& rotation) {
        trs_.rotation = rotation;
        note_write();
    }
    void set_scale(const glm::vec3& scale) {
        trs_.scale = scale;
        note_write();
    }

    const glm::mat4& world_matrix() {
        if (is_dirty_) update();
        return world_;
    }

private:
    static constexpr bool caches_local = How == Build::cached_product;

    struct NoCache {};
    struct LocalCache {
        glm::mat4 matrix{1};
        bool is_dirty = true;
    };

    void note_write() {
        if constexpr (caches_local) local_.is_dirty = true;
        mark_dirty();
    }

    void mark_dirty() {
        // A dirty node's descendants are all dirty, so there is nothing left to mark.
        if (is_dirty_) return;
        is_dirty_ = true;
        for (TypicalNode* const child : children_) child->mark_dirty();
    }

    glm::mat4 product() const {
        return glm::translate(glm::mat4(1), trs_.position) * glm::mat4_cast(trs_.rotation) *
               glm::scale(glm::mat4(1), trs_.scale);
    }

    glm::mat4 local_matrix() {
        if constexpr (caches_local) {
            if (std::exchange(local_.is_dirty, false)) local_.matrix = product();
            return local_.matrix;
        } else {
            return How == Build::direct ? compose(trs_) : product();
        }
    }

    /// The parent comes first, so that no matrix has to be saved across the recursive call.
    [[gnu::flatten, gnu::noinline]] void update() {
        if (parent_ && parent_->is_dirty_) parent_->update();
        const glm::mat4 local = local_matrix();
        world_ = parent_ ? parent_->world_ * local : local;
        is_dirty_ = false;
    }

    alignas(16) glm::mat4 world_{1};
    Trs trs_;
    bool is_dirty_ = true;
    TypicalNode* parent_ = nullptr;
    std::vector<TypicalNode*> children_;
    [[no_unique_address]] std::conditional_t<caches_local, LocalCache, NoCache> local_;
};

/// The nodes lie in one array, as sloth's do.
template <Build How>
class Typical : public GlmAdapter {
public:
    explicit Typical(const Scene& scene) : nodes_(scene.size()) {
        for (std::size_t i = 0; i < scene.size(); ++i) {
            set_trs(i, scene.frames[0][i]);
            if (scene.parents[i] >= 0)
                nodes_[static_cast<std::size_t>(scene.parents[i])].add_child(nodes_[i]);
        }
    }

    void set_trs(std::size_t node, const Trs& trs) { nodes_[node].set_trs(trs); }
    void set_position(std::size_t node, const glm::vec3& position) { nodes_[node].set_position(position); }
    void set_rotation(std::size_t node, const glm::quat& rotation) { nodes_[node].set_rotation(rotation); }
    const glm::mat4& world(std::size_t node) { return nodes_[node].world_matrix(); }
    glm::vec3 position(std::size_t node) { return world(node)[3]; }

protected:
    LineVector<TypicalNode<How>> nodes_;
};

struct ThreeSetters : Typical<Build::product> {
    using Typical::Typical;

    void set_trs(std::size_t node, const Trs& trs) {
        nodes_[node].set_position(trs.position);
        nodes_[node].set_rotation(trs.rotation);
        nodes_[node].set_scale(trs.scale);
    }
};

// A cached local matrix is entered only where some nodes move without being written to.
using enum Kind;
const bool entered =
    enter<Typical<Build::product>, sweep, animate, move, read, ik, reach>("typical",
                                                                          "plain_" SLOTH_BENCH_FLAGS) &&
    enter<Typical<Build::cached_product>, sweep, move, ik, reach>("typical", "cached_" SLOTH_BENCH_FLAGS) &&
    enter<ThreeSetters, animate>("typical", "three_setters_" SLOTH_BENCH_FLAGS) &&
    enter<Typical<Build::direct>, animate>("typical_direct", SLOTH_BENCH_FLAGS);

}  // namespace
}  // namespace bench
