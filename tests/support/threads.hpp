#pragma once

#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace test {

inline constexpr std::size_t thread_count = 4;

/// All start at once, or the first could be done before the last began.
template <class Job>
void in_parallel(Job job) {
    std::vector<std::thread> threads;
    std::atomic<std::size_t> ready = 0;
    for (std::size_t i = 0; i < thread_count; ++i) {
        threads.emplace_back([&, i] {
            for (++ready; ready < thread_count;) std::this_thread::yield();
            job(i);
        });
    }
    for (std::thread& thread : threads) thread.join();
}

}  // namespace test
