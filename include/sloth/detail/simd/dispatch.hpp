#pragma once

// Run-time choice between the baseline and the AVX2 kernels. All dispatch goes through this file. The
// processor's features are detected once, and each call then branches on the result.

#include "avx2.hpp"
#include "baseline.hpp"

#if defined(SLOTH_DETAIL_DISPATCH) && defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

namespace sloth::detail {

#ifdef SLOTH_DETAIL_DISPATCH
#if defined(_WIN32)

// Windows uses cpuid directly. MSVC has no __builtin_cpu_supports, and clang-cl does not link the library
// that implements it.

struct Cpuid {
    int eax, ebx, ecx, edx;
};

#if defined(__GNUC__) || defined(__clang__)
inline Cpuid cpuid(int leaf) noexcept {
    Cpuid r{};
    __asm__("cpuid" : "=a"(r.eax), "=b"(r.ebx), "=c"(r.ecx), "=d"(r.edx) : "a"(leaf), "c"(0));
    return r;
}
inline unsigned saved_registers() noexcept {
    unsigned low = 0;
    __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
    return low;
}
#else
inline Cpuid cpuid(int leaf) noexcept {
    int r[4];
    __cpuidex(r, leaf, 0);
    return {r[0], r[1], r[2], r[3]};
}
inline unsigned saved_registers() noexcept { return static_cast<unsigned>(_xgetbv(0)); }
#endif

inline bool has_avx2_and_fma() noexcept {
    // Cache the result, because cpuid takes microseconds in a virtual machine.
    static const bool has = [] {
        constexpr int fma_osxsave_avx = 1 << 12 | 1 << 27 | 1 << 28, avx2_bit = 1 << 5;
        constexpr unsigned xmm_and_ymm = 6;  // The OS must save these registers on a context switch.
        return cpuid(0).eax >= 7 && (cpuid(1).ecx & fma_osxsave_avx) == fma_osxsave_avx &&
               (saved_registers() & xmm_and_ymm) == xmm_and_ymm && (cpuid(7).ebx & avx2_bit) != 0;
    }();
    return has;
}

#else

inline bool has_avx2_and_fma() noexcept {
    static const bool has = [] {
        __builtin_cpu_init();  // Needed because a skeleton may be built during static initialisation.
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    }();
    return has;
}

#endif

/// Clears the upper halves of the AVX registers at the end of a scope, because SSE code runs slowly while
/// they are in use. Only MSVC needs this. g++ and clang clear them at the end of every function that uses
/// them.
struct UpperHalvesGuard {
#if defined(_MSC_VER) && !defined(__clang__)
    ~UpperHalvesGuard() { _mm256_zeroupper(); }
#endif
};
#endif

/// Calls `visit(name, backend)` for each backend that this machine can run, with the fastest one last. The
/// tests use it to check every backend.
template <Scalar T, class Visit>
void for_each_backend(Visit&& visit) {
    visit("baseline", baseline::Backend<Quad<T>>{});
#ifdef SLOTH_DETAIL_DISPATCH
    if constexpr (std::same_as<T, float>) {
        if (has_avx2_and_fma()) visit("avx2", avx2::Backend<avx2::Vector>{});
    }
#endif
}

/// Calls `run(backend)` with the fastest backend, and returns its result. It branches on every call instead
/// of storing a function pointer, which would dangle once the plugin that stored it is unloaded.
template <Scalar T, class Run>
SLOTH_DETAIL_INLINE auto with_fastest_backend(Run&& run) noexcept {
#ifdef SLOTH_DETAIL_DISPATCH
    if constexpr (std::same_as<T, float>) {
        if (has_avx2_and_fma()) {
            [[maybe_unused]] const UpperHalvesGuard guard{};
            return run(avx2::Backend<avx2::Vector>{});
        }
    }
#endif
    return run(baseline::Backend<Quad<T>>{});
}

}  // namespace sloth::detail
