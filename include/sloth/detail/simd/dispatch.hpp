#pragma once

#include "avx2.hpp"
#include "joint_kernels.hpp"

namespace sloth::detail {

/// Calls `visit(name, kernels)` for each set of batch kernels that this machine can run, the fastest last.
template <Scalar T, class Visit>
void for_each_joint_kernels(Visit&& visit) {
    visit("baseline", baseline::kernels<Quad<T>>);
#ifdef SLOTH_DETAIL_DISPATCH
    if constexpr (std::same_as<T, float>) {
        __builtin_cpu_init();  // A skeleton may be made during static initialisation.
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
            visit("avx2", avx2::kernels<avx2::Vector>);
    }
#endif
}

template <Scalar T>
JointKernels<T> fastest_joint_kernels() noexcept {
    JointKernels<T> fastest{};
    for_each_joint_kernels<T>([&](const char*, const JointKernels<T>& kernels) { fastest = kernels; });
    return fastest;
}

}  // namespace sloth::detail
