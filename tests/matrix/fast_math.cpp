// Built with -ffast-math, under which std::isfinite is always true. Every setter still refuses NaN and
// infinity, and changes nothing.

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include <sloth/sloth.hpp>

namespace {

using sloth::Space;
using sloth::Status;

int checks = 0, failures = 0;

void expect(bool right, const char* what) {
    ++checks;
    if (right) return;
    ++failures;
    std::printf("failed: %s\n", what);
}

#define REFUSES(...) expect((__VA_ARGS__) == Status::not_finite, #__VA_ARGS__)

/// Arguments with one bad number each. It comes as bits that the compiler cannot see, as if from a file.
template <class T>
struct Bad {
    T number = 0;
    glm::vec<3, T> vector{1, 2, 3};
    glm::qua<T> rotation = sloth::Trs<T>{}.rotation;
    glm::mat<4, 4, T> matrix{T(1)};
    std::array<sloth::Trs<T>, 3> locals{};

    Bad(const volatile std::uint64_t& double_bits, glm::length_t axis) {
        const std::uint64_t wide = double_bits;
        // The sign, the last 8 bits of the exponent and the start of the fraction.
        const auto narrow = static_cast<std::uint32_t>(wide >> 63 << 31 | (wide >> 29 & 0x7FFFFFFF));
        for (T* part : {&number, &vector[axis], &rotation[axis], &matrix[axis + 1][axis],
                        &locals[0].position[axis], &locals[1].rotation[axis], &locals[2].scale[axis]})
            std::memcpy(part, sizeof(T) == 8 ? static_cast<const void*>(&wide) : &narrow, sizeof(T));
    }
};

template <class Node, class T>
void check_node(Node& node, const Bad<T>& bad) {
    const sloth::Trs<T> good;
    REFUSES(node.set_local_position(bad.vector));
    REFUSES(node.set_local_rotation(bad.rotation));
    REFUSES(node.set_local_scale(bad.vector));
    REFUSES(node.set_local_matrix(bad.matrix));
    REFUSES(node.set_local_euler(bad.vector));
    REFUSES(node.set_local_euler_degrees(bad.vector));
    REFUSES(node.set_local_shear(bad.vector));
    for (const sloth::Trs<T>& trs : bad.locals) {
        REFUSES(node.set_local_trs(trs));
        REFUSES(node.set_local_values({.trs = trs}));
    }
    REFUSES(node.set_local_values({.shear = bad.vector}));
    REFUSES(node.set_local_values({.euler = bad.vector, .euler_unit = sloth::EulerUnit::degrees}));

    REFUSES(node.set_world_position(bad.vector));
    REFUSES(node.set_world_rotation(bad.rotation));
    REFUSES(node.set_world_pose(bad.vector, good.rotation));
    REFUSES(node.set_world_pose(good.position, bad.rotation));
    REFUSES(node.set_world_scale(bad.vector));
    REFUSES(node.set_world_euler(bad.vector));
    REFUSES(node.set_world_euler_degrees(bad.vector));
    REFUSES(node.set_world_matrix(bad.matrix));

    for (const Space space : {Space::local, Space::parent, Space::world}) {
        REFUSES(node.translate(bad.vector, space));
        REFUSES(node.rotate(bad.rotation, space));
        REFUSES(node.rotate_euler(bad.vector, space));
        REFUSES(node.rotate_euler_degrees(bad.vector, space));
    }
    REFUSES(node.rotate_around(bad.vector, good.rotation));
    REFUSES(node.rotate_around(good.position, bad.rotation));
    REFUSES(node.apply_world(bad.matrix));
    REFUSES(node.look_at(bad.vector));
    REFUSES(node.look_at(good.scale, bad.vector));
    REFUSES(sloth::aim(node, {.target = bad.vector, .axis = good.scale}));

    const sloth::LocalValues<T> values = node.local_values();
    expect(values == sloth::LocalValues<T>{}, "a node is as it was");
}

template <class T>
void check_trees(const Bad<T>& bad) {
    sloth::Transform<T> parent, child;
    parent.add_child(child);
    check_node(child, bad);

    const sloth::Trs<T> good;
    sloth::Hierarchy<T> world;
    const sloth::NodeId id = world.create(world.create());
    const sloth::NodeRef<T> node = world[id];
    REFUSES(world.set_world_poses({&id, 1}, {&bad.vector, 1}, {&good.rotation, 1}));
    REFUSES(world.set_world_poses({&id, 1}, {&good.position, 1}, {&bad.rotation, 1}));
    check_node(node, bad);
}

template <class T>
void check_character(const Bad<T>& bad) {
    const sloth::Trs<T> good;
    std::array<std::int32_t, 11> parents{-1, 0, 1};
    std::array<glm::mat<4, 4, T>, parents.size()> binds;
    binds.fill(glm::mat<4, 4, T>(T(1)));
    sloth::Skeleton<T> skeleton;
    expect(skeleton.assign(parents) == Status::ok, "a good skeleton is taken");
    sloth::Pose<T> pose(skeleton);

    // A kernel takes the first joints in a batch, and the last on their own.
    for (std::size_t joint = 0; joint < parents.size(); ++joint) {
        for (const sloth::Trs<T>& trs : bad.locals) {
            std::array<sloth::Trs<T>, parents.size()> locals{};
            locals[joint] = trs;
            REFUSES(pose.set_local(joint, trs));
            REFUSES(pose.set_locals(locals));
            REFUSES(skeleton.assign(parents, binds, locals));
        }
    }
    binds[4] = bad.matrix;
    REFUSES(skeleton.assign(parents, binds));

    REFUSES(pose.set_local_position(1, bad.vector));
    REFUSES(pose.set_local_rotation(1, bad.rotation));
    REFUSES(pose.set_local_scale(1, bad.vector));
    REFUSES(pose.set_model_position(1, bad.vector));
    REFUSES(pose.set_model_rotation(1, bad.rotation));
    REFUSES(pose.set_model_pose(1, bad.vector, good.rotation));
    REFUSES(pose.set_model_pose(1, good.position, bad.rotation));
    REFUSES(pose.set_model_scale(1, bad.vector));
    REFUSES(sloth::solve_two_bone(pose, 0, 1, 2, {.target = bad.vector}));
    REFUSES(sloth::solve_two_bone(pose, 0, 1, 2, {.target = good.scale, .weight = bad.number}));
    for (const sloth::Trs<T>& local : pose.locals()) expect(local == good, "a joint is as it was");

    std::array<sloth::Trs<T>, parents.size()> out{};
    REFUSES(sloth::cross_fade<T>(pose.locals(), {pose.locals(), bad.number}, out));
    REFUSES(sloth::add_layer<T>(out, {pose.locals(), bad.number}));
}

}  // namespace

int main() {
    constexpr std::uint64_t nan = 0x7FF8000000000000, infinity = 0x7FF0000000000000, sign = 1ULL << 63;
    for (const std::uint64_t bits : {nan, nan | sign, infinity, infinity | sign}) {
        for (glm::length_t axis = 0; axis < 3; ++axis) {
            check_trees(Bad<float>(bits, axis));
            check_trees(Bad<double>(bits, axis));
            check_character(Bad<float>(bits, axis));
            check_character(Bad<double>(bits, axis));
        }
    }
    std::printf("%d of %d checks failed\n", failures, checks);
    return failures == 0 ? 0 : 1;
}
