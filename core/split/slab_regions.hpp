#pragma once

#include "core/split/face_peaks.hpp"
#include "core/split/frontier.hpp"

namespace voxspan::split {

/// A slab's basins and the regions that they form. They stay in the kernels' memory: the host sees
/// only those near a seam.
class SlabRegions {
 public:
  /// Follows the paths, and those that leave the slab on to their peaks. `basins.of_voxel` then
  /// counts in the order of the peaks' keys. It uses up the ends and their heights.
  SlabRegions(const Relief& relief, Basins& basins, const Faces& faces);

  /// Joins what the slab can decide on its own, and returns the rest.
  Frontier settle(DeviceArray<Saddle> saddles, const NeckRule& rule);

  /// Takes over the names that have been given to that frontier since.
  void follow(const Names& later);

  /// Labels the slab by region, with their names as the pieces' values. It changes `basins`, which
  /// are those of its voxels.
  [[nodiscard]] Slab label(const Grid& grid, Id* basins, Connectivity connectivity) const;

 private:
  bool has_seam_;
  /// For each basin. Empty without a seam or seeds, where a region's root does for a name.
  DeviceArray<Key> keys_;
  Regions regions_;
  /// The basins that the frontier was made from, and their names.
  DeviceArray<Id> shown_;
  Names names_;
};

}  // namespace voxspan::split
