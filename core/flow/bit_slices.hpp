#pragma once

// Kernels on a small number for each voxel that is kept as bit slices: one bit array for each of
// its binary digits. Comparing the numbers of 64 voxels with their neighbours' then takes a few
// word operations for each digit.

#include "core/label/slab.hpp"
#include "core/model/frame.hpp"
#include "core/squares/squares.hpp"

namespace voxspan::flow {

/// Of one slab, the most significant first.
struct Digits {
  static constexpr int most = 32;

  const Word* words[most] = {};
  int count = 0;
};

/// A slab whose bit arrays go on for a plane at each end, where the volume does.
struct Neighbourhood {
  Grid grid;
  bool has_below = false;
  bool has_above = false;
  bool wraps_y = false;
  bool wraps_x = false;
};

/// The voxels of a slab whose index along `axis` is among `planes`.
BitArray bits_between(const Grid& grid, Index first_plane, std::size_t axis, Range planes);

/// Those of `sample` that have a face outside it, across an axis that is longer than 1.
BitArray border_of(const Neighbourhood& slab, const Shape& shape, const Word* sample);

/// Each square's place among the ascending `levels`, as `digits` bit arrays one after another.
DeviceArray<Word> slice_levels(const Grid& grid, Dense squares, const DeviceArray<Index>& levels,
                               int digits);

/// Replaces each square by the level that `digits` spell. Returns the largest of
/// those in `watched`.
Index spell_levels(const Grid& grid, const Digits& digits, const DeviceArray<Index>& levels,
                   const Word* watched, Squares squares);

/// The `candidates` that have a neighbour with a higher number.
BitArray below_a_neighbour(const Neighbourhood& slab, Connectivity connectivity,
                           const Digits& digits, const Word* candidates);

/// Sets the bits of `more`.
void add_bits(const Grid& grid, const Word* more, Word* bits);

/// For each piece of the slab, an Id that is 1 if it has a voxel among `marks`.
Bytes marked_pieces(const Slab& slab, const Word* marks);

}  // namespace voxspan::flow
