#pragma once

// Most squares and labels are zero or small. So each group of 16 bytes is left out if it is zero,
// and halved if its odd bytes are. Two bits for each group tell which, and come first.

#include <cstddef>

#include "core/support/index.hpp"

namespace voxspan {

/// Only multiples of it can be squeezed.
inline constexpr Index squeezed_unit = 64;

/// How many bytes the squeezed form of so many may touch, when it is written or read.
constexpr Index squeezed_room(Index bytes) { return bytes + bytes / squeezed_unit + 16; }

/// Returns the size of the squeezed form.
Index squeeze(const std::byte* from, Index bytes, std::byte* to);

/// `bytes` is their number before they were squeezed.
void unsqueeze(const std::byte* from, Index bytes, std::byte* to);

}  // namespace voxspan
