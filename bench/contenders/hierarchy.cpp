#include "hierarchy.hpp"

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

struct WithCallback : Packed {
    explicit WithCallback(const Scene& scene) : Packed(scene) {}

    void copy_changed(std::span<glm::mat4> out) {
        world_.drain(0, [out](std::uint32_t slot, const glm::mat4& matrix) { out[slot] = matrix; });
    }
};

struct IntoRows : Packed {
    using Matrix = glm::mat3x4;
    using Packed::Packed;

    static glm::mat4 to_glm(const Matrix& rows) { return to_mat4(rows); }
    void copy_changed(std::span<Matrix> out) { std::ignore = world_.drain_into(0, out); }
};

struct Built : Packed {
    explicit Built(const Scene& scene) : Packed(scene.size()) {}

    std::size_t slot_count() const { return ids_.size(); }

    void build(const Scene& scene, std::span<glm::mat4> out) {
        world_.reserve(scene.size());
        create_all(scene);
        copy_changed(out);
    }
};

using enum Kind;
const bool entered = enter<Animated<false>, animate>("Hierarchy", "one_setter") &&
                     enter<Animated<true>, animate>("Hierarchy", "three_setters") &&
                     enter<Packed, move, read, ik, reach, reparent, destroy>("Hierarchy", "plain") &&
                     enter<WithCallback, move>("Hierarchy_callback", "plain") &&
                     enter<IntoRows, move>("Hierarchy_mat3x4", "plain") &&
                     enter<Built, build>("Hierarchy", "reserved");

}  // namespace
}  // namespace bench
