#pragma once

#include "detail/requirements.hpp"

#include <compare>
#include <cstddef>
#include <cstdint>
#include <typeindex>  // The lightest header that declares std::hash.

#include "fwd.hpp"

namespace sloth {

/// An 8-byte handle to one node of a `Hierarchy`. The default id refers to no node.
///
/// An id is also valid in copies of its hierarchy. It is *stale* in any other hierarchy, and once its node
/// has been destroyed, cleared or rolled back. Staleness is detected by a random serial number, so a stale id
/// is mistaken for a live one about once in two billion times. Ids differ from run to run: use slots in save
/// files and network messages.
class NodeId {
public:
    constexpr NodeId() = default;

    /// Returns the node's slot: a small number to index a GPU buffer or your own arrays. It stays the same
    /// for the node's lifetime, and is reused after the node is destroyed. Returns `no_slot` for the default
    /// id.
    constexpr std::uint32_t slot() const noexcept { return index_ - 1; }

    /// Returns false for the default id. To find out whether the node still exists, call
    /// `Hierarchy::contains`.
    constexpr explicit operator bool() const noexcept { return index_ != 0; }

    /// Convert the id to an integer and back, for example for the user data of a physics body or a script.
    /// The default id converts to 0. `from_bits` returns the default id for a number that cannot be an id.
    constexpr std::uint64_t bits() const noexcept { return std::uint64_t{serial_} << 32 | index_; }
    static constexpr NodeId from_bits(std::uint64_t bits) noexcept {
        const auto index = static_cast<std::uint32_t>(bits), serial = static_cast<std::uint32_t>(bits >> 32);
        return index != 0 && serial % 2 == 1 ? NodeId(index, serial) : NodeId();
    }

    /// Ids are ordered and hashed by slot, so containers iterate in the same order on every machine.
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
