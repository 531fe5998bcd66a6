#pragma once

// Comes before every sloth header in the tests, so that they can count work and observe asserts in any build
// type.

#include <cstddef>
#include <new>
#include <string>

namespace test {

struct Work {
    std::size_t matrices = 0, decompositions = 0, euler_extractions = 0, allocations = 0, visits = 0;
};

inline thread_local Work work;

/// The work that this thread does in `action`.
template <class Action>
Work work_of(Action&& action) {
    work = {};
    action();
    return work;
}

/// The bytes that this thread has been given by `new` and has not handed back.
inline thread_local std::ptrdiff_t bytes_held = 0;

inline constexpr std::size_t unlimited = ~std::size_t{0};
inline thread_local std::size_t allocations_left = unlimited;

#ifdef __cpp_exceptions
/// Lets `action` allocate `allowed` times on this thread, and fails every allocation after that. Whether it
/// then threw `std::bad_alloc`.
template <class Action>
bool runs_out_of_memory(std::size_t allowed, Action&& action) {
    struct Limit {
        ~Limit() { allocations_left = unlimited; }
    };
    const Limit limit{};
    allocations_left = allowed;
    try {
        action();
    } catch (const std::bad_alloc&) {
        return true;
    }
    return false;
}
#endif

/// Fails the running test, unless `assert_of` is listening.
void on_assert(const char* message);

inline thread_local std::string* assert_listener = nullptr;

/// The message of the last assert that fires in `action`, which carries on as in a release build.
template <class Action>
std::string assert_of(Action&& action) {
    std::string message;
    assert_listener = &message;
    action();
    assert_listener = nullptr;
    return message;
}

}  // namespace test

#define SLOTH_ASSERT(condition, message) ((condition) ? void() : test::on_assert(message))
#define SLOTH_DETAIL_COUNT(counter, amount) (test::work.counter += (amount))
#define SLOTH_DETAIL_VISIT() (++test::work.visits)
