#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "fwd.hpp"

namespace sloth {

namespace detail {
template <Scalar T, AxisConvention Axes>
struct Arrays;
}

/// Names a node of a `Hierarchy` and of its copies, in 8 plain bytes. The default id is no node. Once the
/// node is destroyed the id is stale, and never names another.
class NodeId {
public:
    constexpr NodeId() = default;

    /// Small, and the node's own for life: the index into a GPU buffer or your own arrays. It is reused after
    /// the node is destroyed. `no_slot` for no node.
    constexpr std::uint32_t slot() const noexcept { return index_ - 1; }

    /// False for the default id. `Hierarchy::contains` tells whether the node still exists.
    constexpr explicit operator bool() const noexcept { return index_ != 0; }

    constexpr bool operator==(const NodeId&) const = default;
    constexpr auto operator<=>(const NodeId&) const = default;

private:
    template <Scalar, AxisConvention>
    friend struct detail::Arrays;
    friend std::hash<NodeId>;

    constexpr NodeId(std::uint32_t index, std::uint32_t generation) noexcept
        : index_(index), generation_(generation) {}

    std::uint32_t index_ = 0;
    std::uint32_t generation_ = 0;
};

}  // namespace sloth

template <>
struct std::hash<sloth::NodeId> {
    std::size_t operator()(sloth::NodeId id) const noexcept {
        return std::hash<std::uint64_t>{}(std::uint64_t{id.generation_} << 32 | id.index_);
    }
};
