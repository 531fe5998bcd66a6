#pragma once

#include "detail/requirements.hpp"

#include <compare>
#include <cstddef>
#include <cstdint>
#include <typeindex>  // The lightest header that declares std::hash.

#include "fwd.hpp"

namespace sloth {

/// Names one node of a `Hierarchy`, in 8 plain bytes. The default id is no node.
///
/// An id holds in copies of its hierarchy, and is stale everywhere else: in other hierarchies, and once its
/// node was destroyed, cleared or rolled back. This rests on a random serial number, so a stale id passes for
/// a live one about once in two billion times. Ids differ from run to run: files and peers take slots.
class NodeId {
public:
    constexpr NodeId() = default;

    /// Small, and the node's own for life: the index into a GPU buffer or your own arrays. It is reused after
    /// the node is destroyed. `no_slot` for no node.
    constexpr std::uint32_t slot() const noexcept { return index_ - 1; }

    /// False for the default id. `Hierarchy::contains` tells whether the node still exists.
    constexpr explicit operator bool() const noexcept { return index_ != 0; }

    /// For the user data of a physics body or a script. The default id is 0, and so is what `from_bits` makes
    /// of a number that no id has.
    constexpr std::uint64_t bits() const noexcept { return std::uint64_t{serial_} << 32 | index_; }
    static constexpr NodeId from_bits(std::uint64_t bits) noexcept {
        const auto index = static_cast<std::uint32_t>(bits), serial = static_cast<std::uint32_t>(bits >> 32);
        return index != 0 && serial % 2 == 1 ? NodeId(index, serial) : NodeId();
    }

    /// The order and the hash go by the slot, so containers iterate alike on every machine.
    constexpr bool operator==(const NodeId&) const = default;
    constexpr auto operator<=>(const NodeId&) const = default;  // NOLINT(modernize-use-nullptr)

private:
    template <Scalar, AxisConvention>
    friend struct detail::NodeArrays;

    constexpr NodeId(std::uint32_t index, std::uint32_t serial) noexcept : index_(index), serial_(serial) {}

    std::uint32_t index_ = 0;
    std::uint32_t serial_ = 0;
};

}  // namespace sloth

template <>
struct std::hash<sloth::NodeId> {
    std::size_t operator()(sloth::NodeId id) const noexcept { return id.slot(); }
};
