#pragma once

// Two processor hints: prefetch and spin-wait pause. This file includes no standard header, so it can be
// test-compiled for any target, even without that target's standard library.

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

// SLOTH_DETAIL_PREFETCH starts loading a cache line. The address need not be valid.
// SLOTH_DETAIL_PAUSE tells the core that this thread is in a spin loop.
#if defined(_MSC_VER) && !defined(__clang__)
#if defined(_M_ARM64) || defined(_M_ARM64EC)
#define SLOTH_DETAIL_PREFETCH(address) __prefetch(address)
#define SLOTH_DETAIL_PAUSE() __yield()
#elif defined(_M_X64) || defined(_M_IX86)
#define SLOTH_DETAIL_PREFETCH(address) \
    _mm_prefetch(static_cast<const char*>(static_cast<const void*>(address)), _MM_HINT_T0)
#define SLOTH_DETAIL_PAUSE() _mm_pause()
#endif
#elif defined(__GNUC__) || defined(__clang__)
#define SLOTH_DETAIL_PREFETCH(address) __builtin_prefetch(address)
#if defined(__x86_64__) || defined(__i386__)
#define SLOTH_DETAIL_PAUSE() __builtin_ia32_pause()
#elif defined(__aarch64__)
#define SLOTH_DETAIL_PAUSE() __asm__ __volatile__("yield")
#endif
#endif

#ifndef SLOTH_DETAIL_PREFETCH
#define SLOTH_DETAIL_PREFETCH(address) static_cast<void>(0)
#endif
#ifndef SLOTH_DETAIL_PAUSE
#define SLOTH_DETAIL_PAUSE() static_cast<void>(0)
#endif
