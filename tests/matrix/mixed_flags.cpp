// Compiled twice, with different -m flags, into one program. One half builds a scene and the other reads it.

#include <array>

#include <sloth/sloth.hpp>

using Node = sloth::Transform<float>;
using Layout = std::array<std::size_t, 22>;

template <class... Types>
static Layout layout_of() {
    return {sizeof(Types)..., alignof(Types)...};
}

static Layout layout() {
    return layout_of<Node, sloth::Transform<double>, Node::LocalState, sloth::Trs<float>,
                     sloth::Skeleton<float>, sloth::Pose<float>, sloth::Character<float>,
                     sloth::ChangeTracker<Node>, sloth::MotionHistory<Node>, sloth::Hierarchy<float>,
                     sloth::MotionHistory<sloth::Hierarchy<float>>>();
}

struct Scene {
    sloth::Character<float> character;
    Node hand;
    sloth::ChangeTracker<Node> tracker;
};

Layout build(Scene& scene);

#ifdef OTHER_HALF
Layout build(Scene& scene) {
    sloth::Skeleton<float> skeleton;
    if (skeleton.assign({-1, 0}) != sloth::Status::ok) return {};
    scene.character.pose() = sloth::Pose<float>(skeleton);
    scene.character.pose().set_local(0, {.position = {1, 2, 3}});
    scene.hand.attach(scene.character, 1);
    scene.tracker.track(scene.hand);
    scene.character.resolve_subtree();
    return layout();
}
#else
int main() {
    Scene scene;
    if (build(scene) != layout()) return 1;
    scene.character.set_local_scale({2, 2, 2});
    glm::vec3 found(0);
    scene.tracker.drain(0, [&](std::uint32_t, const Node& node) { found = node.world_position(); });
    return found == glm::vec3(2, 4, 6) ? 0 : 1;
}
#endif
