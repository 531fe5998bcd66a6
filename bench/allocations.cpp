// Replaces the global `operator new` and `operator delete`. Their array and nothrow forms call these.

#include "allocations.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <new>

namespace {

std::atomic<bool> counting;
std::atomic<std::int64_t> allocation_count, allocated_bytes;

/// Stored in front of an aligned allocation, because its `operator delete` may not be told the size.
struct Header {
    void* block;
    std::size_t size;
};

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
    const std::size_t unit = std::max(static_cast<std::size_t>(alignment), alignof(Header));
    std::size_t room = size + unit;
    void* const block = counted(std::malloc(sizeof(Header) + room), size);
    void* memory = static_cast<Header*>(block) + 1;
    std::align(unit, size, memory, room);
    static_cast<Header*>(memory)[-1] = {block, size};
    return memory;
}

void operator delete(void* memory) noexcept { release(memory, 0); }
void operator delete(void* memory, std::size_t size) noexcept { release(memory, size); }
void operator delete(void* memory, std::align_val_t) noexcept {
    if (!memory) return;
    const Header header = static_cast<Header*>(memory)[-1];
    release(header.block, header.size);
}
void operator delete(void* memory, std::size_t, std::align_val_t alignment) noexcept {
    operator delete(memory, alignment);
}
