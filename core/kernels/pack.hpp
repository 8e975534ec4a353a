#pragma once

#include "core/base/value_set.hpp"
#include "core/kernels/slab.hpp"

namespace voxspan {

/// A bit for each value that is in `set`.
BitArray pack_members(const Grid& grid, Dense values, const ValueSet& set);

/// The foreground, and which of its voxels have a foreground neighbour of the same value.
struct ValueBits {
  BitArray bits;
  /// Those without such a neighbour at x - 1.
  BitArray starts;
  /// Those with one at y - 1, and at z - 1.
  BitArray same_up;
  BitArray same_back;
};

/// `sample` may be null.
ValueBits pack_values(const Grid& grid, Dense values, const ValueSet& set, const Word* sample);

/// Clears the bits outside `sample`, unless that is null.
void keep_inside(const Grid& grid, const Word* sample, Word* bits);

/// The sample's voxels that are not in `bits`. A null `sample` is the whole slab.
BitArray background_of(const Grid& grid, const Word* sample, const Word* bits);

/// Sets the bits of each piece of `slab` whose entry in the host array `chosen` is not 0.
void add_pieces(const Slab& slab, const Buffer<std::uint8_t>& chosen, Word* bits);

}  // namespace voxspan
