#pragma once

#include "core/split/relief.hpp"

namespace voxspan::split {

/// Where the paths of a relief end: at a peak, or at a voxel of the halo. The ends are numbered
/// from 1 in raster order, and 0 stands for the background.
struct Basins {
  /// A kernel may load, and must ignore, this many voxels past the last.
  static constexpr Index padding = Index{2} * word_bits;

  DeviceArray<Step> steps;
  DeviceArray<Id> of_voxel;
  /// For each end: its voxel, and its height.
  DeviceArray<Id> ends;
  DeviceArray<Height> heights;
  /// The ends that lie outside the halo.
  Range peaks;
};

/// Leaves in `of_voxel` each end's number, and for every other voxel one that lies on its way.
Basins find_ends(const Relief& relief);

/// Then gives each voxel what `of_voxel` holds for its end.
void follow_to_ends(const Relief& relief, Basins& basins);

/// Replaces each of `count` ids by its entry in `table`, whose first must be 0.
void translate(Id* ids, Index count, const Id* table);

}  // namespace voxspan::split
