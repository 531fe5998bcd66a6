#pragma once

#include <concepts>

namespace sloth::detail {

/// Calls `action` when its scope ends, also by a callback's throw. Unlike `try`, it compiles without
/// exceptions.
template <std::invocable Action>
class OnExit {
public:
    explicit OnExit(Action action) noexcept : action_(action) {}
    OnExit(const OnExit&) = delete;
    OnExit& operator=(const OnExit&) = delete;

    ~OnExit() {
        if (armed_) action_();
    }

    void cancel() noexcept { armed_ = false; }

private:
    Action action_;
    bool armed_ = true;
};

}  // namespace sloth::detail
