#pragma once

#include <pthread.h>

#include <cstddef>

#include <doctest/doctest.h>

namespace test {

inline constexpr std::size_t million = 1'000'000;

inline void on_small_stack(void (*job)()) {
    pthread_attr_t attributes;
    pthread_t thread{};
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, std::size_t{256} * 1024) == 0);
    const auto run = [](void* function) -> void* {
        (*static_cast<void (**)()>(function))();
        return nullptr;
    };
    CHECK((pthread_create(&thread, &attributes, run, &job) == 0 && pthread_join(thread, nullptr) == 0));
    pthread_attr_destroy(&attributes);
}

}  // namespace test
