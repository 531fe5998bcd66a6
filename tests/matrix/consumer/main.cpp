#include <sloth/sloth.hpp>

#if defined(EXPECT_OWN_GLM) && !defined(FROM_OWN_GLM)
#error "sloth did not use the project's own GLM"
#endif

static_assert(SLOTH_VERSION >= 300);

int main() {
    sloth::Transform<float> parent, child;
    parent.add_child(child);
    parent.set_local_position({1, 2, 3});
    return child.world_position() == glm::vec3(1, 2, 3) ? 0 : 1;
}
