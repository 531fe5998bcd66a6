// The array and nothrow forms of new and delete call these.

#include "allocations.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<bool> counting;
std::atomic<std::int64_t> allocation_count, allocated_bytes;

void* counted(void* memory, std::size_t size) {
    if (!memory) throw std::bad_alloc();
    if (counting) {
        ++allocation_count;
        allocated_bytes += static_cast<std::int64_t>(size);
    }
    return memory;
}

void release(void* memory, std::size_t size) {
    if (counting && memory) allocated_bytes -= static_cast<std::int64_t>(size);
    std::free(memory);
}

}  // namespace

void bench::start_counting() {
    allocation_count = allocated_bytes = 0;
    counting = true;
}

bench::Allocations bench::stop_counting() {
    counting = false;
    return {allocation_count, allocated_bytes};
}

void* operator new(std::size_t size) { return counted(std::malloc(size == 0 ? 1 : size), size); }
void* operator new(std::size_t size, std::align_val_t alignment) {
    const auto unit = static_cast<std::size_t>(alignment);
    // Aligned arrays are handed back without their size, so it is kept in front of them.
    void* const block = counted(std::aligned_alloc(unit, (size / unit + 2) * unit), size);
    *static_cast<std::size_t*>(block) = size;
    return static_cast<char*>(block) + unit;
}

void operator delete(void* memory) noexcept { release(memory, 0); }
void operator delete(void* memory, std::size_t size) noexcept { release(memory, size); }
void operator delete(void* memory, std::align_val_t alignment) noexcept {
    if (!memory) return;
    void* const block = static_cast<char*>(memory) - static_cast<std::size_t>(alignment);
    release(block, *static_cast<std::size_t*>(block));
}
void operator delete(void* memory, std::size_t, std::align_val_t alignment) noexcept {
    operator delete(memory, alignment);
}
