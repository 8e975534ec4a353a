#pragma once

#include "core/base/analysis.hpp"
#include "core/kernels/pack.hpp"
#include "core/kernels/slab.hpp"

namespace voxspan {

/// Finds the spans and pieces of a slab. No axis wraps here: see crossings.hpp.
Slab label_bits(const Grid& grid, BitArray bits, Connectivity connectivity);

/// The same, where neighbours join only if their values are equal.
Slab label_values(const Grid& grid, ValueBits packed, Dense values, Connectivity connectivity);

/// Fills `slab.values`.
void find_piece_values(Slab& slab, Dense values);

/// Fills `slab.first` from the bits and starts, and returns the number of spans.
Index number_spans(Slab& slab);

}  // namespace voxspan
