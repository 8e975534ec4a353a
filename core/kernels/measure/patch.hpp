#pragma once

#include "core/kernels/slab.hpp"

namespace voxspan {

/// Some voxels of one piece in one word: what a measurement adds to a record at a time.
/// The sums must not depend on how a piece is cut into patches.
struct Patch {
  Place place;
  Word mask;
  Id piece;

  [[nodiscard]] VOXSPAN_INLINE int voxels() const { return count_bits(mask); }
  [[nodiscard]] VOXSPAN_INLINE int count(Word among) const { return count_bits(mask & among); }

  /// The sum of its bits' positions, one binary digit at a time.
  [[nodiscard]] VOXSPAN_INLINE int sum_of_bits() const {
    return count(0xAAAAAAAAAAAAAAAAU) + 2 * count(0xCCCCCCCCCCCCCCCCU) +
           4 * count(0xF0F0F0F0F0F0F0F0U) + 8 * count(0xFF00FF00FF00FF00U) +
           16 * count(0xFFFF0000FFFF0000U) + 32 * count(0xFFFFFFFF00000000U);
  }
};

}  // namespace voxspan
