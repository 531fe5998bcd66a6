#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace sloth::detail {

/// An allocator that aligns arrays to a cache line, so that no 64-byte float matrix straddles two lines.
template <class T>
struct LineAllocator {
    using value_type = T;
    static constexpr std::align_val_t line{64};

    LineAllocator() = default;
    template <class U>
    explicit LineAllocator(const LineAllocator<U>&) noexcept {}

    T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), line)); }
    void deallocate(T* array, std::size_t) noexcept { ::operator delete(array, line); }

    friend bool operator==(const LineAllocator&, const LineAllocator&) = default;
};

template <class T>
using LineVector = std::vector<T, LineAllocator<T>>;

}  // namespace sloth::detail
