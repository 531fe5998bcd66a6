#pragma once

#include "avx2.hpp"
#include "baseline.hpp"
#include "processor.hpp"

namespace sloth::detail {

/// Calls `visit(name, backend)` for each vector type that this machine can run, the fastest last.
template <Scalar T, class Visit>
void for_each_backend(Visit&& visit) {
    visit("baseline", baseline::Backend<Quad<T>>{});
#ifdef SLOTH_DETAIL_DISPATCH
    if constexpr (std::same_as<T, float>) {
        if (has_avx2_and_fma()) visit("avx2", avx2::Backend<avx2::Vector>{});
    }
#endif
}

/// What `kernels_of(backend)` gives for the fastest one.
template <Scalar T, class KernelsOf>
auto with_fastest_backend(KernelsOf&& kernels_of) noexcept {
    decltype(kernels_of(baseline::Backend<Quad<T>>{})) fastest{};
    for_each_backend<T>([&](const char*, auto backend) { fastest = kernels_of(backend); });
    return fastest;
}

}  // namespace sloth::detail
