#pragma once

#include "rig/text.hpp"

/// What the loader refuses to go past. docs/models.md lists the same figures.
namespace rig::limits {

inline constexpr std::size_t bytes = std::size_t{1} << 30;  ///< Of the file; again of the files it names.
inline constexpr std::size_t json_depth = 100;
inline constexpr std::size_t json_values = 5'000'000;
inline constexpr std::size_t list_length = 500'000;  ///< Of accessors, materials and each other list.
inline constexpr std::size_t joints = 65'536;
inline constexpr std::size_t primitives = 100'000;   ///< A mesh counts once for each node that shows it.
inline constexpr std::size_t vertices = 10'000'000;  ///< Likewise.
inline constexpr std::size_t numbers = 250'000'000;  ///< Read from all accessors together.
inline constexpr std::size_t textures = 1'000;
inline constexpr std::size_t texels = std::size_t{1} << 28;
inline constexpr std::size_t baked_locals = 1 << 20;  ///< In a `Sampler`, which past this only gets slower.
inline constexpr double magnitude = 1e9;  ///< Keeps the square of a cubic sample finite in a float.

inline void check(std::size_t count, std::size_t limit, std::string_view things) {
    require(count <= limit, "is past the limit of ", limit, ' ', things);
}

}  // namespace rig::limits
