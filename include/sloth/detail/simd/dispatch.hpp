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

/// Gives `run(backend)` for the fastest one. The choice is made at each call and never stored: a pointer to a
/// kernel would dangle once the plugin that chose it is unloaded.
template <Scalar T, class Run>
SLOTH_DETAIL_INLINE auto with_fastest_backend(Run&& run) noexcept {
#ifdef SLOTH_DETAIL_DISPATCH
    if constexpr (std::same_as<T, float>) {
        if (has_avx2_and_fma()) return run(avx2::Backend<avx2::Vector>{});
    }
#endif
    return run(baseline::Backend<Quad<T>>{});
}

}  // namespace sloth::detail
