#pragma once

#include <cstdint>
#include <utility>

#include "atomics.hpp"

namespace sloth::detail {

/// A reference-counted pointer, which may be null. Unlike `std::shared_ptr`, it stores no deleter or other
/// pointer to code, so it stays valid after the plugin that created it is unloaded.
template <class Value>
class Shared {
public:
    Shared() = default;
    Shared(const Shared& other) noexcept : block_(other.block_) {
        if (block_) atomic_add(block_->owners, 1);
    }
    Shared(Shared&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
    Shared& operator=(Shared other) noexcept {
        std::swap(block_, other.block_);
        return *this;
    }

    /// Not inlined, because g++ cannot follow the reference count and would warn of a use after free.
    SLOTH_DETAIL_NOINLINE ~Shared() {
        if (block_ && atomic_add(block_->owners, -1) == 0) delete block_;
    }

    static Shared make(Value value = {}) {
        Shared made;
        made.block_ = new Block{std::move(value)};
        return made;
    }

    explicit operator bool() const noexcept { return block_ != nullptr; }
    Value& operator*() const noexcept { return block_->value; }
    Value* operator->() const noexcept { return &block_->value; }

    bool is_only_owner() const noexcept { return atomic_load<Order::acquire>(block_->owners) == 1; }

    friend bool operator==(const Shared&, const Shared&) = default;

private:
    struct Block {
        Value value;
        std::int32_t owners = 1;
    };

    Block* block_ = nullptr;
};

}  // namespace sloth::detail
