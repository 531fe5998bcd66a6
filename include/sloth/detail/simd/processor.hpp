#pragma once

// Asks the processor which kernels it can run.

#include "../config.hpp"

#ifdef SLOTH_DETAIL_DISPATCH
#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

namespace sloth::detail {

#if defined(_WIN32)

// MSVC has no __builtin_cpu_supports, and clang-cl does not link the library behind it.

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
    // Asked once, since cpuid takes microseconds in a virtual machine.
    static const bool has = [] {
        constexpr int fma_osxsave_avx = 1 << 12 | 1 << 27 | 1 << 28, avx2_bit = 1 << 5;
        constexpr unsigned xmm_and_ymm = 6;  // The system must save them across a switch of threads.
        return cpuid(0).eax >= 7 && (cpuid(1).ecx & fma_osxsave_avx) == fma_osxsave_avx &&
               (saved_registers() & xmm_and_ymm) == xmm_and_ymm && (cpuid(7).ebx & avx2_bit) != 0;
    }();
    return has;
}

#else

inline bool has_avx2_and_fma() noexcept {
    static const bool has = [] {
        __builtin_cpu_init();  // A skeleton may be made during static initialisation.
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    }();
    return has;
}

#endif

}  // namespace sloth::detail
#endif
