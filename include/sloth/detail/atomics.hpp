#pragma once

// Atomic operations on plain variables, and a spin lock built on them. This file exists because including
// <atomic> and <thread> would double the compile time of a file that uses one `Transform`.

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "config.hpp"

#if !defined(__GNUC__) && !defined(__clang__)
#include <atomic>
#endif

// Define SLOTH_YIELD() to yield to other threads in your platform's own way. sloth then includes no operating
// system header.
#if defined(SLOTH_YIELD)
#elif defined(_WIN32)
extern "C" __declspec(dllimport) int __stdcall SwitchToThread();
extern "C" __declspec(dllimport) void __stdcall Sleep(unsigned long);
#else
#include <sched.h>
#include <time.h>
#endif

namespace sloth::detail {

template <class Value>
concept AtomicValue = std::is_scalar_v<Value> && sizeof(Value) <= sizeof(void*);

#if defined(__GNUC__) || defined(__clang__)

enum class Order : int { relaxed = __ATOMIC_RELAXED, acquire = __ATOMIC_ACQUIRE, release = __ATOMIC_RELEASE };

template <Order order, AtomicValue Value>
SLOTH_DETAIL_INLINE Value atomic_load(const Value& variable) noexcept {
    Value value;
    __atomic_load(&variable, &value, static_cast<int>(order));
    return value;
}

template <Order order, AtomicValue Value>
SLOTH_DETAIL_INLINE void atomic_store(Value& variable, std::type_identity_t<Value> value) noexcept {
    __atomic_store(&variable, &value, static_cast<int>(order));
}

/// Stores `desired` if the variable holds `expected`, and returns whether it did. Has acquire ordering on
/// success.
template <AtomicValue Value>
SLOTH_DETAIL_INLINE bool compare_and_swap(Value& variable, std::type_identity_t<Value> expected,
                                          std::type_identity_t<Value> desired) noexcept {
    return __atomic_compare_exchange(&variable, &expected, &desired, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED);
}

/// Adds `amount` and returns the new value. Has acquire-release ordering.
inline std::int32_t atomic_add(std::int32_t& variable, std::int32_t amount) noexcept {
    return __atomic_add_fetch(&variable, amount, __ATOMIC_ACQ_REL);
}

#else

using Order = std::memory_order;

template <Order order, AtomicValue Value>
Value atomic_load(const Value& variable) noexcept {
    return std::atomic_ref(const_cast<Value&>(variable)).load(order);
}

template <Order order, AtomicValue Value>
void atomic_store(Value& variable, std::type_identity_t<Value> value) noexcept {
    std::atomic_ref(variable).store(value, order);
}

template <AtomicValue Value>
bool compare_and_swap(Value& variable, std::type_identity_t<Value> expected,
                      std::type_identity_t<Value> desired) noexcept {
    return std::atomic_ref(variable).compare_exchange_strong(expected, desired, Order::acquire);
}

inline std::int32_t atomic_add(std::int32_t& variable, std::int32_t amount) noexcept {
    return std::atomic_ref(variable).fetch_add(amount, Order::acq_rel) + amount;
}

#endif

/// Yields the processor, or sleeps briefly if `sleep` is set. A yield only lets threads of the same priority
/// run, so a thread that waits for a lower-priority thread has to sleep.
inline void let_others_run([[maybe_unused]] bool sleep) noexcept {
#if defined(SLOTH_YIELD)
    SLOTH_YIELD();
#elif defined(_WIN32)
    sleep ? Sleep(1) : static_cast<void>(SwitchToThread());
#else
    const timespec nap{0, 50'000};
    static_cast<void>(sleep ? nanosleep(&nap, nullptr) : sched_yield());
#endif
}

/// Waits until `done()` returns true. It first spins for about as long as another thread needs to compute a
/// few matrices, then yields, and finally sleeps.
template <std::predicate Done>
SLOTH_DETAIL_NOINLINE void wait_until(Done done) noexcept {
    constexpr int spins = 128, yields = 256;
    for (int tries = 0; !done(); tries += tries < spins + yields ? 1 : 0) {
        if (tries < spins) {
            SLOTH_DETAIL_PAUSE();
        } else {
            let_others_run(tries == spins + yields);
        }
    }
}

/// The lock that guards the slow path of a const member function. Unlike `std::mutex`, it cannot throw and
/// can be copied. A new copy is unlocked, and assignment leaves the lock as it is.
class SpinLock {
public:
    SpinLock() = default;
    SpinLock(const SpinLock&) noexcept {}
    SpinLock& operator=(const SpinLock&) noexcept {
        return *this;
    }  // NOLINT(bugprone-unhandled-self-assignment)

    SLOTH_DETAIL_INLINE bool try_lock() noexcept { return compare_and_swap(holders_, 0, exclusive); }
    SLOTH_DETAIL_INLINE void lock() noexcept {
        if (try_lock()) [[likely]]
            return;
        wait_until([this] { return atomic_load<Order::relaxed>(holders_) == 0 && try_lock(); });
    }
    SLOTH_DETAIL_INLINE void unlock() noexcept { atomic_store<Order::release>(holders_, 0); }

    /// Returns whether no thread holds the lock. Used by the asserts that detect data races.
    bool is_free() const noexcept { return atomic_load<Order::relaxed>(holders_) == 0; }

    /// Takes the lock in shared mode, for threads that work on separate parts of the guarded data.
    void lock_shared() noexcept {
        wait_until([this] {
            const std::int32_t holders = atomic_load<Order::relaxed>(holders_);
            return holders != exclusive && compare_and_swap(holders_, holders, holders + 1);
        });
    }
    void unlock_shared() noexcept { atomic_add(holders_, -1); }

private:
    static constexpr std::int32_t exclusive = -1;
    std::int32_t holders_ = 0;  ///< The number of shared holders, or `exclusive`.
};

/// Holds a `SpinLock` exclusively until the end of the scope.
class LockGuard {
public:
    SLOTH_DETAIL_INLINE explicit LockGuard(SpinLock& lock) noexcept : lock_(lock) { lock.lock(); }
    LockGuard(const LockGuard&) = delete;
    LockGuard& operator=(const LockGuard&) = delete;
    SLOTH_DETAIL_INLINE ~LockGuard() { lock_.unlock(); }

private:
    SpinLock& lock_;
};

}  // namespace sloth::detail
