#pragma once

#include "core/skeleton/branches.hpp"
#include "core/skeleton/paths.hpp"

namespace voxspan::skeleton {

/// The nodes of this rank's objects, and the paths that are branches between them.
struct Graph {
  struct Node {
    Index number;
    /// From the first voxel's centre, along the array's axes.
    Vector place;
    Index degree;
    double diameter;
  };

  struct Edge {
    Id path;
    std::array<Id, 2> nodes;
  };

  /// Both in the raster order of their first points.
  Buffer<Node> nodes;
  Buffer<Edge> edges;
  /// For each path.
  Buffer<Role> roles;
};

/// `joints` are in raster order, and `paths` in any.
Graph graph_of(const Frame& frame, const Buffer<Joint>& joints, const Buffer<Path>& paths);

}  // namespace voxspan::skeleton
