#pragma once

#include "core/kernels/slab.hpp"

namespace voxspan {

VOXSPAN_INLINE Index product(int a, int b) { return Index{a} * b; }

/// The positions in a word that have this binary digit set.
VOXSPAN_INLINE constexpr Word positions_with_digit(int digit) {
  return ~(all_bits / ((Word{1} << (1 << digit)) + 1));
}

inline constexpr int position_digits = 6;

/// Of the set bits, one binary digit at a time.
template <class Bits>
VOXSPAN_INLINE auto sum_of_positions(const Bits& mask) {
  auto sum = count_bits(mask & static_cast<Bits>(positions_with_digit(0)));
  VOXSPAN_UNROLL
  for (int digit = 1; digit < position_digits; ++digit) {
    sum += count_bits(mask & static_cast<Bits>(positions_with_digit(digit))) << digit;
  }
  return sum;
}

/// What can be asked of one patch, and of eight at once.
template <class Where, class Bits>
struct PatchOf {
  Where place;
  Bits mask;

  [[nodiscard]] VOXSPAN_INLINE auto voxels() const { return count_bits(mask); }
  [[nodiscard]] VOXSPAN_INLINE auto count(const Bits& among) const {
    return count_bits(mask & among);
  }
  [[nodiscard]] VOXSPAN_INLINE auto sum_of_bits() const { return sum_of_positions(mask); }
};

/// Some voxels of one piece in one word: what a measurement adds to a record at a time.
/// The sums must not depend on how a piece is cut into patches.
struct Patch : PatchOf<Place, Word> {
  using Count = int;
  using Number = Index;

  Id piece;

  [[nodiscard]] VOXSPAN_INLINE int sum_of_squared_bits() const {
    const auto six_squares_below = [](int n) { return (n - 1) * n * (2 * n - 1); };
    int six_squares = 0;
    Word begins = mask & ~(mask << 1U);
    for (Word ends = mask & ~(mask >> 1U); ends != 0; ends = without_lowest_bit(ends)) {
      six_squares +=
          six_squares_below(lowest_bit(ends) + 1) - six_squares_below(lowest_bit(begins));
      begins = without_lowest_bit(begins);
    }
    return six_squares / 6;
  }
};

/// What some patches add to a record, as integers: `summed` that add up, then `raised` of 32 bits
/// of which the highest counts. A measurement that is written in these can take eight patches at
/// once.
template <class Number, int summed, int raised = 0>
struct Terms {
  static constexpr int sums = summed;
  static constexpr int size = summed + raised;

  Number at[size];
};

}  // namespace voxspan
