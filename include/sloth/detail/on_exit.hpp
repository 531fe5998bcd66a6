#pragma once

#include <concepts>

namespace sloth::detail {

/// A scope guard. It calls `action` at the end of the scope, even if a user's callback throws. Unlike `try`
/// and `catch`, it also compiles with exceptions disabled.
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
