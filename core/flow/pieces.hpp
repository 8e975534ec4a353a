#pragma once

// Which pieces of a labelled slab some marks reach.

#include "core/flow/bit_slices.hpp"

namespace voxspan::flow {

/// The voxels of a slab's pieces.
struct SortedPieces {
  /// Of those that have a voxel among the marks.
  BitArray reached;
  /// Of the others that may go on in another slab, or round a periodic axis.
  BitArray open;
  BitArray cut_off;
};

SortedPieces sort_pieces(const Slab& slab, const Neighbourhood& beside, const Word* marks);

}  // namespace voxspan::flow
