#include "hierarchy.hpp"

#include <algorithm>

namespace bench {
namespace {

template <bool ThreeSetters>
struct Animated : Packed {
    explicit Animated(const Scene& scene) : Packed(scene) {}

    void animate(std::span<const Local> locals, std::span<glm::mat4> out) {
        for (std::size_t i = 0; i < locals.size(); ++i) {
            if constexpr (ThreeSetters) {
                auto node = world_[ids_[i]];
                node.set_local_position(locals[i].position);
                node.set_local_rotation(locals[i].rotation);
                node.set_local_scale(locals[i].scale);
            } else {
                set_trs(i, locals[i]);
            }
        }
        copy_changed(out);
    }
};

/// The consumer reads the hierarchy's own matrices.
struct InPlace : Packed {
    explicit InPlace(const Scene& scene) : Packed(scene) {}

    void copy_changed(std::span<glm::mat4>) { matrices = world_.world_matrices(); }
    void read_back(std::span<glm::mat4> out) const { std::ranges::copy(matrices, out.begin()); }

    std::span<const glm::mat4> matrices;
};

struct WithCallback : Packed {
    explicit WithCallback(const Scene& scene) : Packed(scene) {}

    void copy_changed(std::span<glm::mat4> out) {
        world_.drain(0, [out](std::uint32_t slot, const glm::mat4& matrix) { out[slot] = matrix; });
    }
};

class Built : public Packed {
public:
    Built(const Scene& scene, bool reserves) : Packed(scene.size()), reserves_(reserves) {}

    std::size_t slot_count() const { return ids_.size(); }

    void build(const Scene& scene, std::span<glm::mat4> out) {
        if (reserves_) world_.reserve(scene.size());
        create_all(scene);
        copy_changed(out);
    }

private:
    bool reserves_;
};

using enum Kind;
const bool entered = enter<Animated<false>, animate>("Hierarchy", "one_setter") &&
                     enter<Animated<true>, animate>("Hierarchy", "three_setters") &&
                     enter<Packed, move, read, ik, reach, attach, reparent, destroy>("Hierarchy", "plain") &&
                     enter<WithCallback, move>("Hierarchy_callback", "plain") &&
                     enter<InPlace, move>("Hierarchy_in_place", "plain") &&
                     enter<Built, build>("Hierarchy", "reserved", true) &&
                     enter<Built, build>("Hierarchy", "grown", false);

}  // namespace
}  // namespace bench
