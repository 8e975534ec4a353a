#pragma once

#include "core/objects/selection.hpp"
#include "core/skeleton/graph.hpp"

namespace voxspan::skeleton {

/// The measured skeletons of this rank's objects.
struct Network {
  struct Edge {
    Index number;
    /// Among this rank's.
    std::array<Id, 2> nodes;
    /// Its place in `measured`, and that of its first sample.
    Id branch;
    Id first_sample;
  };

  /// Both in the order of their objects.
  Buffer<Graph::Node> nodes;
  Buffer<Edge> edges;
  Branches measured;

  [[nodiscard]] const Branch& operator[](const Edge& edge) const {
    return measured.branches[edge.branch];
  }
};

/// Collective. Lone lines that turn out to be blobs are shrunk to one point of the cloud.
Network measure_network(const Cloud& cloud, const Selection& kept, SlabSource& numbers,
                        double prune);

}  // namespace voxspan::skeleton
