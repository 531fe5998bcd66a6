#pragma once

#include <cstddef>
#include <thread>
#include <vector>

namespace test {

inline constexpr std::size_t thread_count = 4;

template <class Job>
void in_parallel(Job job) {
    std::vector<std::thread> threads;
    for (std::size_t i = 0; i < thread_count; ++i) threads.emplace_back(job, i);
    for (std::thread& thread : threads) thread.join();
}

}  // namespace test
