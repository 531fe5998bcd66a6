#pragma once

// Atomic accesses to plain variables, and a lock made of them. <atomic> and <thread> would double the time
// that a file with one `Transform` takes to compile.

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "config.hpp"

#if !defined(__GNUC__) && !defined(__clang__)
#include <atomic>
#endif

// Define SLOTH_YIELD() to let other threads run in your platform's own way. sloth then includes no system
// header.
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

/// Whether the variable held `expected`, and so now holds `desired`. It acquires.
template <AtomicValue Value>
SLOTH_DETAIL_INLINE bool compare_and_swap(Value& variable, std::type_identity_t<Value> expected,
                                          std::type_identity_t<Value> desired) noexcept {
    return __atomic_compare_exchange(&variable, &expected, &desired, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED);
}

/// Gives the sum. It acquires and releases.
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

/// A yield gives way only to threads of the same priority. To let a lower one run, a thread has to `sleep`.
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

/// Spins for as long as another thread takes to compute a few matrices, then yields, and then sleeps.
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

/// Guards the slow path of a const member. Unlike a mutex it cannot throw, and a copy of it is a free lock.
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

    /// For the asserts that find an overlap of threads.
    bool is_free() const noexcept { return atomic_load<Order::relaxed>(holders_) == 0; }

    /// For threads that work on separate parts of what the lock guards.
    void lock_shared() noexcept {
        wait_until([this] {
            const std::int32_t holders = atomic_load<Order::relaxed>(holders_);
            return holders != exclusive && compare_and_swap(holders_, holders, holders + 1);
        });
    }
    void unlock_shared() noexcept { atomic_add(holders_, -1); }

private:
    static constexpr std::int32_t exclusive = -1;
    std::int32_t holders_ = 0;
};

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
