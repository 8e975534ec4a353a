#pragma once

// What a run of planes leaves undecided: the regions that go on beyond its seams, and the saddles
// that they may yet cross. Two neighbouring frontiers join into one that is no larger, first from
// slab to slab and then up a tree of ranks. The regions' final names come back the same way.

#include "core/split/settle.hpp"
#include "core/volume/context.hpp"

namespace voxspan::split {

/// For some basins, the one that stands for the region of each.
struct Names {
  /// Ascending.
  Buffer<Key> keys;
  Buffer<Key> names;

  /// Takes over the names that a later join has given to these names.
  void follow(const Names& later);

  void write(ByteWriter& writer) const;
  static Names read(ByteReader& reader);
};

/// `Regions` on the host, with the basins' keys, which ascend from the background's.
struct Frontier {
  Buffer<Key> keys;
  Buffer<Id> roots;
  Buffer<Height> heights;
  Buffer<State> states;
  Buffer<Saddle> saddles;

  /// Leaves only what is undecided. Returns the names of all basins that it had.
  Names prune(const NeckRule& rule);

  /// The same, after it has settled the regions.
  Names settle(const NeckRule& rule);

  /// Puts `above` on top, so that the regions at the seam between them can decide.
  void stack(const Frontier& above);

  void write(ByteWriter& writer) const;
  static Frontier read(ByteReader& reader);
};

/// Collective. Joins the frontiers of all ranks, and returns the final names for this rank's.
Names settle_over_ranks(RankContext& context, Frontier own, const NeckRule& rule);

}  // namespace voxspan::split
