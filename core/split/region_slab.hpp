#pragma once

#include "core/model/analysis.hpp"
#include "core/split/frontier.hpp"

namespace voxspan::split {

/// Labels the ids of regions, which are 0 in the background, by value. Each piece's value is its
/// id, or its entry in `names` unless that is null.
Slab label_regions(const Grid& grid, const Id* ids, Connectivity connectivity, const Key* names);
void name_pieces(Slab& slab, const Key* names);

/// Each once, ascending.
Buffer<Key> distinct_keys(const Buffer<Key>& keys);

/// The slab again, after the names in its pieces' values have followed `later`.
Slab renamed(Slab slab, const Names& later, Connectivity connectivity);

/// The same, much faster, but all pieces with one name become one, whether they touch or not. That
/// will do where they are known to join, and in the same period.
Slab joined_by_name(Slab slab, const Names& later);

/// Its work on the spans, given each piece's new number.
void join_spans(Slab& slab, const Id* new_pieces);

Slab copy_of(const Slab& slab);

/// For a spill or a checkpoint.
Bytes packed(const Slab& slab, const Names& names);
std::pair<Slab, Names> unpacked(ByteSpan bytes);

}  // namespace voxspan::split
