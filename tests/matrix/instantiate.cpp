// Compiles every member for every scalar and convention; on Windows, under the macros of <windows.h>.

#ifdef _WIN32
#include <windows.h>
#endif

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#ifdef _WIN32
// libstdc++ asks <windows.h> to leave these out, which Microsoft's library does not.
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#endif

// As Qt defines them.
#define slots
#define signals public
#define emit

#include <sloth/sloth.hpp>

struct Aggregate {
    sloth::ChangeTracker<sloth::Transform<>> tracker;
    sloth::MotionHistory<sloth::Transform<>> history;
    sloth::Hierarchy<> world;
    sloth::Pose<> pose;
};
const Aggregate from_empty_braces{};
const sloth::Transform<> without_braces;

template class sloth::Transform<float, sloth::RightHandedYUp>;
template class sloth::Transform<float, sloth::LeftHandedYUp>;
template class sloth::Transform<float, sloth::RightHandedZUp>;
template class sloth::Transform<float, sloth::LeftHandedZUp>;
template class sloth::Transform<double, sloth::RightHandedYUp>;
template class sloth::Transform<double, sloth::LeftHandedYUp>;
template class sloth::Transform<double, sloth::RightHandedZUp>;
template class sloth::Transform<double, sloth::LeftHandedZUp>;
template class sloth::ChangeTracker<sloth::Transform<double>>;
template class sloth::MotionHistory<sloth::Transform<double>>;
template class sloth::MotionHistory<sloth::Hierarchy<float>>;
template struct sloth::Motion<double>;
template class sloth::Skeleton<float>;
template class sloth::Skeleton<double>;
template class sloth::Pose<float>;
template class sloth::Pose<double>;
template class sloth::Character<double>;
template class sloth::Hierarchy<float>;
template class sloth::Hierarchy<double, sloth::LeftHandedZUp>;
template class sloth::ConstNodeRef<double, sloth::LeftHandedZUp>;
template class sloth::NodeRef<double, sloth::LeftHandedZUp>;

// Function templates, which no class brings in.
sloth::Status attach(sloth::Hierarchy<double>& world, sloth::Character<double>& character) {
    const auto node = world[world.clone_subtree(world.create())];
    world.resolve([](std::size_t count, const auto& job) { job(0, count); });
    static_cast<void>(world.drain(0, [](std::uint32_t, const glm::dmat4&) {}));
    static_cast<void>(world.drain_into(0, {}, [](std::size_t count, const auto& job) { job(0, count); }));
    character.clone_subtree(
        [&](const sloth::Transform<double>&) -> sloth::Transform<double>& { return character; });
    return node.attach(world.create(), 0, sloth::Keep::world);
}

sloth::Status draw(sloth::Hierarchy<double>& world, sloth::MotionHistory<sloth::Hierarchy<double>>& history,
                   std::span<glm::mat3x4> rows) {
    for (const auto root : world.roots()) static_cast<void>(history.snap(world, root.id()));
    static_cast<void>(
        world.clone_subtree(world[sloth::NodeId::from_bits(0)], [](sloth::NodeId, sloth::NodeId) {}));
    static_cast<void>(history.drain(0, [](std::uint32_t, const sloth::Motion<double>&) {}));
    static_cast<void>(history.drain_drawn(0, [](std::uint32_t, const sloth::Motion<double>&) {}));
    return world.drain_into(0, rows, {0, 0, 0});
}

sloth::Aabb<double> bound(const sloth::Pose<double>& pose, std::span<const sloth::Aabb<double>> boxes) {
    return sloth::transform_aabb(pose.model_matrix(0), pose.bounds(boxes));
}

sloth::Status solve(sloth::Pose<float>& pose, sloth::Transform<double>& node, const glm::mat4& matrix) {
    const glm::mat4 converted = sloth::convert<sloth::RightHandedYUp, sloth::LeftHandedZUp>(matrix);
    static_cast<void>(pose.set_local(0, sloth::to_trs(converted)));
    if (sloth::aim(node, {.target = {1, 0, 0}, .axis = {0, 1, 0}}) != sloth::Status::ok)
        return pose.set_model_pose(0, pose.model_position(1), pose.model_rotation(1));
    return sloth::solve_two_bone(pose, 0, 1, 2, {.target = {1, 0, 0}, .pole = {0, 1, 0}});
}
