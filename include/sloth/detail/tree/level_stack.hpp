#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

namespace sloth::detail {

/// A fixed-size stack of the levels that a depth-first traversal has to return to. It never allocates. When
/// it holds `Capacity` levels, a push overwrites the oldest, and the traversal has to find the forgotten
/// levels again by climbing the tree.
template <class Level, std::size_t Capacity>
requires std::is_trivially_copyable_v<Level>
class LevelStack {
public:
    // Every loop constructs and copies iterators, so construction leaves the array uninitialised, and a copy
    // touches only the levels in use.
    LevelStack() noexcept {}
    LevelStack(const LevelStack& other) noexcept { *this = other; }
    LevelStack& operator=(const LevelStack& other) noexcept {  // NOLINT(bugprone-unhandled-self-assignment)
        begin_ = other.begin_;
        end_ = other.end_;
        has_forgotten_ = other.has_forgotten_;
        for (std::size_t i = begin_; i != end_; ++i)
            ::new (&levels_[i % Capacity]) Level(Level(other.levels_[i % Capacity]));
        return *this;
    }

    bool empty() const noexcept { return begin_ == end_; }
    bool has_forgotten() const noexcept { return has_forgotten_; }

    void push(const Level& level) noexcept {
        ::new (&levels_[end_++ % Capacity]) Level(level);
        if (end_ - begin_ <= Capacity) return;
        ++begin_;
        has_forgotten_ = true;
    }
    Level pop() noexcept { return levels_[--end_ % Capacity]; }

private:
    union {
        Level levels_[Capacity];
    };
    std::size_t begin_ = 0, end_ = 0;
    bool has_forgotten_ = false;
};

/// How many ancestors with unvisited siblings a traversal of descendants can remember.
inline constexpr std::size_t remembered_levels = 64;

}  // namespace sloth::detail
