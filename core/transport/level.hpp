#pragma once

// What the levels of the multigrid are made of. device/multigrid.hpp says how they work together.

#include <array>
#include <vector>

#include "core/model/ranks.hpp"
#include "core/transport/graph.hpp"

namespace voxspan::transport {

/// A voxel's three indices in one word, or those of an aggregate's first voxel.
using Site = std::uint64_t;

/// Which bits of a Site hold which index.
struct SiteCode {
  int lowest_bit[3];
  Site masks[3];

  explicit SiteCode(const PerAxis<Index>& lengths);

  [[nodiscard]] VOXSPAN_INLINE Site of(int z, int y, int x) const {
    return static_cast<Site>(z) << lowest_bit[0] | static_cast<Site>(y) << lowest_bit[1] |
           static_cast<Site>(x);
  }

  [[nodiscard]] VOXSPAN_INLINE Index along(int axis, Site site) const {
    return static_cast<Index>(site >> lowest_bit[axis] & masks[axis]);
  }
};

/// Aggregates stay within cells of 2^shift voxels along each axis, which grow from level to level.
struct Cells {
  PerAxis<Index> lengths;
  PerAxis<double> voxel_size;
  PerAxis<int> shifts{};

  /// Doubles them along the axes where they are shortest, since smoothing works along those alone.
  void grow();
  /// The bits in which the sites of one cell agree.
  [[nodiscard]] Site common_bits() const;
};

/// Where a rank's nodes meet those of the rank below or above.
struct Border {
  int rank = Ranks::nobody;
  /// The nodes that are ghosts there, ascending.
  DeviceArray<Id> shown{};
  Index ghosts = 0;
};

/// One rank's share of a graph. Its own nodes come first, then the ghosts of those below, then of
/// those above.
struct Nodes {
  Index count = 0;
  /// The ranks that have a share, from the bottom up.
  std::vector<int> members;
  bool in_a_ring = false;
  std::array<Border, 2> borders;
  /// Only until the next level has been made.
  DeviceArray<Site> sites;
  /// The values of the shown nodes on their way out. It is kept for the next time.
  mutable DeviceArray<std::byte> outbox{};

  [[nodiscard]] Index with_ghosts() const { return count + borders[0].ghosts + borders[1].ghosts; }

  /// With both neighbours. Gives the ghosts the values of their nodes, of 1, 4, 8 or 16 bytes.
  void fill_ghosts(Ranks& ranks, void* values, std::size_t bytes) const;
  template <class T>
  void fill_ghosts(Ranks& ranks, const DeviceArray<T>& values) const {
    fill_ghosts(ranks, values.data(), sizeof(T));
  }
};

/// Which nodes of a level make which of the next, on one rank.
struct Aggregates {
  Index count = 0;
  /// For each node and ghost. Those that are held by their ground have no_node.
  DeviceArray<Id> of_node;
  DeviceArray<Id> first_child;
  DeviceArray<Id> children;
};

/// With both neighbours. The nodes that the aggregates make, from each node's parent in a Forest
/// and the numbers that the roots have in `of_node`. It completes `found`, and uses up both arrays.
Nodes nodes_of_aggregates(Ranks& ranks, const Nodes& fine, Id* parents, Id* scratch,
                          Aggregates& found);

template <int n>
struct CoarseLevel {
  Nodes nodes;
  DeviceArray<Row<n>> rows;
  DeviceArray<Edge<n>> further;

  [[nodiscard]] AggregateGraph<n> graph() const { return {rows.data(), further.data()}; }
};

/// Moves a level to fewer ranks, so that aggregates can grow across their borders, and a small
/// level needs no messages. A rank's own nodes keep their numbers, and those that it takes come
/// after.
class Pooling {
 public:
  /// Every second member hands its share to the one below.
  template <int n>
  void halve(Ranks& ranks, CoarseLevel<n>& level);

  /// Moves values of so many bytes, in place, to where their nodes are now, or back.
  void collect(Ranks& ranks, void* values, std::size_t bytes) const;
  void hand_out(Ranks& ranks, void* values, std::size_t bytes) const;

  /// That this rank has held at any time, if it took part.
  [[nodiscard]] Index most_nodes() const { return moves_.empty() ? 0 : moves_.back().nodes.end; }

 private:
  struct Move {
    int rank;
    Range nodes;
  };

  static void send_or_receive(Ranks& ranks, const Move& move, void* values, std::size_t bytes,
                              bool sends);

  std::vector<Move> moves_;
};

/// The coarsest level has no more nodes, and lies on one rank.
inline constexpr Index most_coarsest_nodes = 100;

/// The dense inverse of each lane's matrix. Where a lane has no ground, one of its nodes is held at
/// 0.
template <int n>
DeviceArray<double> invert(const CoarseLevel<n>& level);

}  // namespace voxspan::transport
