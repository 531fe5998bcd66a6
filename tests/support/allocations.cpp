// Counts every allocation, and fails those that a test asks for.
// The array forms of new and delete call these.

#include <cstdlib>
#include <new>

#include "hooks.hpp"

#if defined(__APPLE__)
#include <malloc/malloc.h>
#define malloc_usable_size malloc_size
#else
#include <malloc.h>
#endif

#ifdef _WIN32
static void* allocate(std::size_t size, std::size_t alignment) { return _aligned_malloc(size, alignment); }
static void free_block(void* memory) { _aligned_free(memory); }
static std::size_t size_of(void*) { return 0; }  // The tests of memory do not run here.
#else
static void* allocate(std::size_t size, std::size_t alignment) {
    void* memory = nullptr;
    return posix_memalign(&memory, alignment, size) == 0 ? memory : nullptr;
}
static void free_block(void* memory) { std::free(memory); }
static std::size_t size_of(void* memory) { return malloc_usable_size(memory); }
#endif

static void release(void* memory) {
    if (memory) test::bytes_held -= static_cast<std::ptrdiff_t>(size_of(memory));
    free_block(memory);
}

void* operator new(std::size_t size, std::align_val_t alignment) {
    ++test::work.allocations;
#ifdef __cpp_exceptions
    if (test::allocations_left == 0) throw std::bad_alloc();
    if (test::allocations_left != test::unlimited) --test::allocations_left;
#endif
    void* const memory = allocate(size, static_cast<std::size_t>(alignment));
    if (!memory) std::abort();
    test::bytes_held += static_cast<std::ptrdiff_t>(size_of(memory));
    return memory;
}

void* operator new(std::size_t size) {
    return operator new (size, std::align_val_t{alignof(std::max_align_t)});
}
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
    return test::allocations_left == 0 ? nullptr : operator new(size);
}
void* operator new(std::size_t size, std::align_val_t alignment, const std::nothrow_t&) noexcept {
    return test::allocations_left == 0 ? nullptr : operator new(size, alignment);
}

void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { release(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { release(memory); }
