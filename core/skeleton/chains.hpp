#pragma once

// Walks along the cloud's lines. One that comes to a ghost is handed to that rank, with all its
// steps so far, so a chain ends up whole on the rank that holds its last point.

#include "core/skeleton/cloud.hpp"

namespace voxspan::skeleton {

struct Chain {
  struct End {
    /// As in its Step.
    Voxel at;
    /// The direction from it into the chain.
    std::uint8_t way;
    std::uint8_t links;
    bool is_anchor;
    /// The largest of its own and its neighbours', since a junction may lie one off the ridge.
    Index widest_square;
  };

  Index number;
  /// Among those of its Chains. It has at least two.
  Range steps;
  End ends[2];
  /// That of the second end. On the way, this is the ghost that it has come to.
  Id last;
};

struct Chains {
  DeviceArray<Chain> chains;
  DeviceArray<Step> steps;
};

/// What a walk keeps to.
struct Walk {
  enum Kind : std::uint8_t {
    /// It ends at the first point that has a mark in `stops`, or has not just two ways.
    to_a_stop,
    /// The same, for chains that are walked from both ends. Only that from the earlier is kept.
    between_stops,
    /// Round a ring. It is kept only if it has begun at the ring's first point.
    round_a_ring
  };

  Kind kind;
  const Around* ways;
  const std::uint8_t* stops;
  /// If there are any, gets a mark for each point on the way.
  std::uint8_t* passed = nullptr;
};

/// Collective. Sets out from each of the points that have a mark, in each of its `directions`.
/// Returns the chains that end on this rank. Their order depends on the ranks.
Chains trace(const Cloud& cloud, const Walk& walk, const std::uint8_t* marks,
             const Around* directions);

/// The first `count` steps of a chain, but for one of them.
struct Erasure {
  Index count = 0;
  Index spared = -1;
};

/// Collective. Sets Cloud::is_gone to 1 for the points of each chain's erasure, wherever they lie.
void erase(const Cloud& cloud, const Chains& chains, const Erasure* erasures);

}  // namespace voxspan::skeleton
