#pragma once

// Relaxed atomic accesses to a byte, which threads may share. <atomic> would double the compile time.

namespace sloth::detail {

#if defined(__GNUC__) || defined(__clang__)
inline bool is_raised(const unsigned char& flag) noexcept {
    return __atomic_load_n(&flag, __ATOMIC_RELAXED) != 0;
}
inline void raise_flag(unsigned char& flag) noexcept { __atomic_store_n(&flag, 0xFF, __ATOMIC_RELAXED); }
inline void lower_flag(unsigned char& flag) noexcept { __atomic_store_n(&flag, 0, __ATOMIC_RELAXED); }
#else
inline bool is_raised(const volatile unsigned char& flag) noexcept { return flag != 0; }
inline void raise_flag(volatile unsigned char& flag) noexcept { flag = 0xFF; }
inline void lower_flag(volatile unsigned char& flag) noexcept { flag = 0; }
#endif

}  // namespace sloth::detail
