#pragma once

#include <concepts>
#include <cstddef>

#include "../maths/above.hpp"
#include "../pose/riders.hpp"

namespace sloth::detail {

template <class V>
class JointBridge;

template <Scalar To, Scalar From>
Quat<To> with_precision(const Quat<From>& q) noexcept {
    return {static_cast<To>(q.w), Vec3<To>(Vec3<From>(q.x, q.y, q.z))};
}

template <Scalar To, Scalar From>
Frame<To> with_precision(const Frame<From>& frame) noexcept {
    return {Mat4<To>(frame.matrix), frame.signs};
}

template <Scalar To, Scalar From>
Stage<To> with_precision(const Stage<From>& stage) noexcept {
    const Trs<From>& trs = stage.local;
    return {{Vec3<To>(trs.position), with_precision<To>(trs.rotation), Vec3<To>(trs.scale)},
            stage.id,
            stage.before};
}

/// What a node asks of a pose whose precision need not be its own. Answers are in double, which loses
/// nothing.
struct PoseKind {
    bool is_float;
    std::size_t (*size)(void* pose) noexcept;
    void (*add_rider)(void* pose, Rider& rider, std::size_t joint) noexcept;
    Frame<double> (*frame)(void* pose, std::size_t joint) noexcept;
    Quat<double> (*rotation)(void* pose, std::size_t joint) noexcept;
    Stage<double> (*stage)(void* pose, std::size_t joint) noexcept;
};

/// A template over `Access`, so that pose.hpp is needed only where there is a pose.
template <Scalar T, class Access = PoseAccess>
struct PoseCalls {
    static Pose<T>& as_pose(void* pose) noexcept { return *static_cast<Pose<T>*>(pose); }

    static std::size_t size(void* pose) noexcept { return as_pose(pose).size(); }
    static void add_rider(void* pose, Rider& rider, std::size_t joint) noexcept {
        Access::add_rider(as_pose(pose), rider, joint);
    }
    static Frame<double> frame(void* pose, std::size_t joint) noexcept {
        return with_precision<double>(Access::view(as_pose(pose), joint).frame());
    }
    static Quat<double> rotation(void* pose, std::size_t joint) noexcept {
        return with_precision<double>(rotation_product(Access::view(as_pose(pose), joint)));
    }
    static Stage<double> stage(void* pose, std::size_t joint) noexcept {
        // The address of a local, unlike that of its pose, holds when the pose is moved.
        const Trs<T>& local = as_pose(pose).locals()[joint];
        const auto parent = static_cast<std::size_t>(as_pose(pose).skeleton().parents()[joint]);
        return with_precision<double>(Stage<T>{local, reinterpret_cast<std::uintptr_t>(&local), parent});
    }
};

template <Scalar T, class Calls = PoseCalls<T>>
inline constexpr PoseKind pose_kind{std::same_as<T, float>, &Calls::size,     &Calls::add_rider,
                                    &Calls::frame,          &Calls::rotation, &Calls::stage};

}  // namespace sloth::detail
