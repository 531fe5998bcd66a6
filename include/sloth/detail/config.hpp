#pragma once

// Build configuration: the assert macro, hooks for the tests, inlining attributes and the choice of SIMD
// instruction set.

#include "processor.hpp"

/// Checks a precondition in debug builds. `message` is a string literal that starts with the function's name.
/// To use your engine's assert, define this macro before including any sloth header, identically in every
/// file.
#ifndef SLOTH_ASSERT
#include <cassert>
#define SLOTH_ASSERT(condition, message) assert((condition) && (message))
#endif

// The tests define this macro to count work. `counter` is `matrices`, `decompositions` or
// `euler_extractions`.
#ifndef SLOTH_DETAIL_COUNT
#define SLOTH_DETAIL_COUNT(counter, amount) static_cast<void>(0)
#endif

// The tests define this macro to count the steps of searches and tree walks, which compute no matrix.
#ifndef SLOTH_DETAIL_VISIT
#define SLOTH_DETAIL_VISIT() static_cast<void>(0)
#endif

#if defined(__GNUC__) || defined(__clang__)
#define SLOTH_DETAIL_INLINE [[gnu::always_inline]] inline
#define SLOTH_DETAIL_NOINLINE [[gnu::noinline]]
#define SLOTH_DETAIL_FLATTEN [[gnu::flatten]]
#elif defined(_MSC_VER)
#define SLOTH_DETAIL_INLINE __forceinline
#define SLOTH_DETAIL_NOINLINE __declspec(noinline)
#define SLOTH_DETAIL_FLATTEN
#else
#define SLOTH_DETAIL_INLINE inline
#define SLOTH_DETAIL_NOINLINE
#define SLOTH_DETAIL_FLATTEN
#endif

// WebAssembly is tested first, because Emscripten's -msse2 defines __SSE2__ and emulates the instructions.
#if !defined(SLOTH_NO_SIMD)
#if defined(__wasm_simd128__)
#define SLOTH_DETAIL_WASM
#elif defined(__SSE2__) || (defined(_M_X64) && !defined(_M_ARM64EC)) || \
    (defined(_M_IX86_FP) && _M_IX86_FP == 2)
#define SLOTH_DETAIL_SSE2
#elif defined(__aarch64__) || defined(_M_ARM64)
#define SLOTH_DETAIL_NEON
#endif
#endif

// SLOTH_DETAIL_DISPATCH means that the AVX2 kernels are compiled in, and are chosen at run time if the
// processor has AVX2. Two compilers get these kernels only if the whole file is compiled for AVX2:
// - g++ for Windows, which misaligns 32-byte values on the stack (see simd/avx2.hpp);
// - clang-cl before version 19, whose headers otherwise hide the intrinsics.
#ifdef SLOTH_DETAIL_SSE2
#if defined(__clang__) && defined(_MSC_VER) && __clang_major__ < 19
#if defined(__AVX2__) && defined(__FMA__)
#define SLOTH_DETAIL_DISPATCH
#endif
#elif defined(__GNUC__) && !defined(__clang__) && (defined(_WIN32) || defined(__CYGWIN__))
#ifdef __AVX2__
#define SLOTH_DETAIL_DISPATCH
#endif
#elif defined(__GNUC__) || defined(_MSC_VER)
#define SLOTH_DETAIL_DISPATCH
#endif
#endif
