#pragma once

// Every point without exactly two links is a joint, as is the first of each ring. Paths run from
// joint to joint, but not within a shell.

#include "core/skeleton/chains.hpp"

namespace voxspan::skeleton {

struct Joint {
  Voxel at;
  /// Its links that belong to a cavity's shell.
  Around in_shell;
  Index number;
  Index square;
};

/// What the graph needs of a chain.
struct Path {
  Index number;
  /// The second does not wrap.
  Voxel ends[2];
  /// From the first.
  int way;
  /// Infinite unless it is short enough to make its two junctions one.
  double bridge_length;
};

/// Those of one rank.
struct Paths {
  /// In raster order.
  Buffer<Joint> joints;
  /// One for each chain.
  Buffer<Path> paths;
  Chains chains;
};

/// Collective.
Paths trace_paths(const Cloud& cloud);

}  // namespace voxspan::skeleton
